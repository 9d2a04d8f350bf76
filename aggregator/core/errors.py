"""Defines the refusals, which are the errors whose messages are fit to show to whoever asked."""

from aggregator.core.error_codes import Code


class Refusal(Exception):
    """The request will not be carried out, and the message says why.

    Each class has a general `code`. Give a specific one wherever an app should be able to tell a person what happened.
    """

    code = Code.BAD_REQUEST

    def __init__(self, message: str = "", code: Code | None = None) -> None:
        super().__init__(message)
        if code:
            self.code = code


class Invalid(Refusal):
    """A parameter is wrong."""

    code = Code.INVALID_PARAMETER

    def __init__(self, parameter: str, reason: str, code: Code | None = None) -> None:
        super().__init__(f"{parameter}: {reason}", code)
        self.parameter = parameter
        self.reason = reason


class Unidentified(Refusal):
    """The request needs a token, or its token is unknown."""

    code = Code.TOKEN_REQUIRED


class Forbidden(Refusal):
    """The caller may not do this."""

    code = Code.FORBIDDEN


class Missing(Refusal):
    """What the request names does not exist, or is not public."""

    code = Code.NOT_FOUND


class Conflict(Refusal):
    """The request is well formed, but the present state does not allow it."""

    code = Code.CONFLICT


class Stale(Refusal):
    """What the caller means to change has been changed since they read it."""

    code = Code.CHANGED_MEANWHILE


class Expired(Refusal):
    """A cursor names something that is no longer kept."""

    code = Code.CURSOR_EXPIRED


class TooSoon(Refusal):
    """The caller may try again after `seconds`."""

    code = Code.RATE_LIMITED

    def __init__(self, message: str, seconds: float, code: Code | None = None) -> None:
        super().__init__(message, code)
        self.seconds = int(seconds) + 1
