"""Declares the errors that the client raises."""


class BlogwireError(Exception):
    """`code` is the API's stable name for the error. It is None if the API gave no answer of its own."""

    def __init__(self, detail: str, code: str | None = None) -> None:
        super().__init__(detail)
        self.code = code


class Refused(BlogwireError):
    """The server refused the request, and asking again would not help."""

    def __init__(self, status: int, detail: str, parameter: str | None = None, code: str | None = None) -> None:
        super().__init__(detail, code)
        self.status = status
        self.parameter = parameter


class Expired(Refused):
    """The server no longer keeps the cursor (410). Start over, from a snapshot, a first page or no cursor."""


class Stale(Refused):
    """The list has changed since it was read (412). Read it again."""


class Unavailable(BlogwireError):
    """The server is out of reach, failing or busy. `retry_after` is the wait that it asked for, in seconds."""

    def __init__(self, reason: str, retry_after: float = 0, code: str | None = None) -> None:
        super().__init__(reason, code)
        self.retry_after = retry_after
