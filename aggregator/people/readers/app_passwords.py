"""Issues and checks the passwords with which feed reader apps sign in.

An app trades its username and password for a token, and does so again whenever it likes. The token is a hash of the
two, so signing in stores nothing. The database holds only a hash of that token.
"""

from dataclasses import dataclass
from datetime import date, datetime

from django.db import transaction
from django.db.models import QuerySet

from aggregator.core.db.prepared import prepared
from aggregator.core.errors import Unidentified
from aggregator.models import AppPassword, Reader
from aggregator.people.readers import typed_secrets
from aggregator.people.readers.syncing import locked_reader
from aggregator.store.credentials import hash_of, note_use, note_visit


@dataclass(frozen=True)
class NewAppPassword:
    """Holds the three things to type into an app. The address is the site's own, which suits every kind of account."""

    url: str
    username: str
    password: str


@dataclass(frozen=True)
class AppSignIn:
    """Describes a password that is in use. The password itself cannot be shown again."""

    url: str
    username: str
    created_at: datetime
    seen_on: date | None


@transaction.atomic
def issue(reader: Reader, origin: str) -> NewAppPassword:
    """Gives the reader a new password, and ends any earlier one."""
    end(locked_reader(reader))
    username = username_of(reader)
    # These 100 bits are beyond guessing, so signing in needs no limit that a sync could run into.
    password = typed_secrets.new_secret(groups=4, group_length=5).lower()
    reader.app_passwords.create(username=username, secret_hash=hash_of(_token_for(username, password)))
    return NewAppPassword(origin, username, password)


def current(reader: Reader, origin: str) -> AppSignIn | None:
    """Describes the reader's password. Two readers that were merged keep both of theirs, and this is the newer."""
    newest = reader.app_passwords.order_by("pk").last()
    if newest is None:
        return None
    return AppSignIn(origin, newest.username, newest.created_at, newest.seen_on)


def end(reader: Reader) -> None:
    reader.app_passwords.all().delete()


def username_of(reader: Reader) -> str:
    return f"reader{reader.pk}"


def sign_in(username: str, password: str) -> str:
    """Returns the token for a username and password. Raises `Unidentified` if they are wrong."""
    token = _token_for(username, password)
    reader_with(token)
    return token


def reader_with(token: str) -> Reader:
    """Returns the reader whose app holds this token. Raises `Unidentified` if there is none."""
    matches = _passwords_with(hash_of(token))
    if not matches:
        raise Unidentified("This username and app password are not known. Make a new password on the site.")
    (found,) = matches
    note_visit(found.reader)
    note_use(AppPassword, found.pk, found.seen_on)
    return found.reader


@prepared
def _passwords_with(secret_hash: str) -> QuerySet[AppPassword]:
    """Every request of a sync runs this."""
    return AppPassword.objects.select_related("reader").filter(secret_hash=secret_hash)


def _token_for(username: str, password: str) -> str:
    """Forgives what a phone's keyboard adds, such as a first capital or a last space."""
    return hash_of(f"{username.strip().lower()} {typed_secrets.normalised(password)}")
