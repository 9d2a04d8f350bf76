"""Defines a request, its response, and the ways in which it can fail."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import IO

from aggregator.core.problem_codes import ProblemCode

MAX_BYTES = 20_000_000
MAX_SECONDS = 30
MAX_REDIRECTS = 5
BROKEN = "The server's answer was broken or ended early"


class FetchError(Exception):
    """No whole answer came. The message says why in plain words, and may be made public; its cause may not."""

    code = ProblemCode.SERVER_ERROR

    def __init__(self, message: str = "", code: ProblemCode | None = None) -> None:
        super().__init__(message)
        self.code = code or self.code


class NoAnswer(FetchError):
    """No server said anything, so the fault may lie in our own network."""

    code = ProblemCode.UNREACHABLE


class OverLimit(FetchError):
    """The response is too large, or there were too many redirects."""

    code = ProblemCode.OTHER


class OurFault(FetchError):
    """This machine ran out of something, such as sockets or disk space."""

    code = ProblemCode.OUR_FAULT


@dataclass(frozen=True)
class Request:
    url: str
    headers: Mapping[str, str] = field(default_factory=dict)
    body: bytes | None = None  # A request with a body is a POST.
    max_bytes: int = MAX_BYTES
    max_seconds: float = MAX_SECONDS
    max_redirects: int = MAX_REDIRECTS  # With 0, a redirect is returned as the response.


@dataclass(frozen=True)
class Response:
    status: int
    headers: Mapping[str, str]  # The names are in lower case.
    url: str  # This is where the last redirect led.
    permanent_url: str  # This is where the permanent redirects led, up to the first that was not permanent.
    file: IO[bytes]
    may_be_cut_off: bool = False  # Nothing marked the body's end, so only its content can show that it is whole.

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def content_type(self) -> str:
        return self.headers.get("content-type", "")

    def read(self) -> bytes:
        """Returns the body and closes its file, so it can be called only once."""
        with self.file:
            return self.file.read()
