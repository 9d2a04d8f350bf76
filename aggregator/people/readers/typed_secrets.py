"""Makes and reads the secrets that a person copies by hand, which are written in Crockford's base 32."""

import secrets
import unicodedata

ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
LOOK_ALIKES = str.maketrans("OIL", "011")


def new_secret(*, groups: int, group_length: int) -> str:
    """Returns random characters in groups, such as `7KQ-M2X-94D`. Each character holds five bits."""
    return "-".join(_random_group(group_length) for _ in range(groups))


def normalised(typed: str) -> str:
    """Returns a secret in its one spelling, whatever case, spaces, hyphens and look-alikes it was typed with."""
    upper_case = unicodedata.normalize("NFKC", typed).upper().translate(LOOK_ALIKES)
    return "".join(character for character in upper_case if character.isalnum())


def _random_group(length: int) -> str:
    return "".join(secrets.choice(ALPHABET) for _ in range(length))
