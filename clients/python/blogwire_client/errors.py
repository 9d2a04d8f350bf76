"""Declares the errors that the client raises."""


class BlogwireError(Exception):
    pass


class Refused(BlogwireError):
    """The server refused the request, and asking again would not help."""

    def __init__(self, status: int, detail: str, parameter: str | None = None) -> None:
        super().__init__(detail)
        self.status = status
        self.parameter = parameter


class Expired(Refused):
    """The server no longer keeps the cursor (410). Start over, from a snapshot or from the listing's first page."""


class Stale(Refused):
    """The list has changed since it was read (412). Read it again."""


class Unavailable(BlogwireError):
    """The server is out of reach, failing or busy. `retry_after` is the wait that it asked for, in seconds."""

    def __init__(self, reason: str, retry_after: float = 0) -> None:
        super().__init__(reason)
        self.retry_after = retry_after
