class BlogwireError(Exception):
    pass


class Refused(BlogwireError):
    """Asking again would not help."""

    def __init__(self, status: int, detail: str, parameter: str | None = None) -> None:
        super().__init__(detail)
        self.status, self.parameter = status, parameter


class Expired(Refused):
    """410: the cursor is no longer kept. Start over, from a snapshot or from the listing's first page."""


class Stale(Refused):
    """412: the list has changed since it was read. Read it again."""


class Unavailable(BlogwireError):
    """The server is out of reach, failing or busy. `retry_after` is the wait that it asked for, in seconds."""

    def __init__(self, reason: str, retry_after: float = 0) -> None:
        super().__init__(reason)
        self.retry_after = retry_after
