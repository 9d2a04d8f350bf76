"""Defines the refusals, which are the errors whose messages are fit to show to whoever asked."""


class Refusal(Exception):
    """The request will not be carried out, and the message says why."""


class Invalid(Refusal):
    """A parameter is wrong."""

    def __init__(self, parameter: str, reason: str) -> None:
        super().__init__(f"{parameter}: {reason}")
        self.parameter = parameter
        self.reason = reason


class Unidentified(Refusal):
    """The request needs a token, or its token is unknown."""


class Forbidden(Refusal):
    """The caller may not do this."""


class Missing(Refusal):
    """What the request names does not exist, or is not public."""


class Conflict(Refusal):
    """The request is well formed, but the present state does not allow it."""


class Stale(Refusal):
    """What the caller means to change has been changed since they read it."""


class Expired(Refusal):
    """A cursor names something that is no longer kept."""


class TooSoon(Refusal):
    """The caller may try again after `seconds`."""

    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message)
        self.seconds = int(seconds) + 1
