"""Draws the words, tags, blogs, posts and days that the requests of `feature_requests.py` ask for."""

from datetime import UTC, datetime, timedelta
from random import Random

from benchmarks.made_up_words import in_sinhala, word_of_rank

# Each kind of word is drawn from between these ranks. README.md says how many posts have such a word.
WORD_RANKS = {"common": (3, 60), "usual": (200, 1500), "middling": (5000, 30_000), "rare": (150_000, 600_000)}


class Inputs(dict[str, object]):
    """Gives `str.format_map` a new random value for each name."""

    def __init__(self, seed: int, posts: int, **fixed: object) -> None:
        super().__init__(fixed)
        self.dice = Random(seed)
        self.posts = posts

    def __missing__(self, name: str) -> object:
        if name in WORD_RANKS:
            return self.word(*WORD_RANKS[name])
        return getattr(self, name)()

    def word(self, least_rank: int, most_rank: int) -> str:
        """Each order of magnitude of rank is as likely as the next."""
        return word_of_rank(int(least_rank * (most_rank / least_rank) ** self.dice.random()))

    def sinhala(self) -> str:
        return in_sinhala(self.word(*WORD_RANKS["usual"]))

    def start(self) -> str:
        return self.word(100, 100_000)[:4]

    def letter(self) -> str:
        return self.word(100, 100_000)[0]

    def slip(self) -> str:
        word = self.word(*WORD_RANKS["middling"])
        place = self.dice.randrange(1, len(word) - 1)
        return word[:place] + word[place + 1] + word[place] + word[place + 2 :]

    def common_tag(self) -> str:
        return self.word(1, 10)

    def tag(self) -> str:
        return self.word(100, 1000)

    def blog(self) -> int:
        return self.dice.randint(100, 2000)

    def large_blog(self) -> int:
        return self.dice.randint(1, 3)

    def post(self) -> int:
        return self.dice.randint(1, self.posts)

    def new_post(self) -> int:
        return self.posts - self.dice.randrange(1000)

    def mentioned_post(self) -> int:
        return self.dice.randrange(1, self.posts - 1100, 100)

    def day(self) -> str:
        """Returns a day on which there were posts."""
        return f"{datetime.now(UTC) - timedelta(days=self.dice.uniform(1, self.posts / 1000 - 1)):%Y-%m-%d}"

    def month(self) -> str:
        return self.day()[:7]

    def an_hour_ago(self) -> int:
        return int(datetime.now(UTC).timestamp()) - 3600
