"""Writes each log record as a line of JSON, with secrets cut out."""

import logging
import re
from datetime import UTC, datetime

import orjson
from cachetools import TTLCache

# This matches a token, a key, or the secret in a list's feed, a submission, a hub's callback or an owner's email link.
SECRET = re.compile(r"(bw_|whsec_|/(?:lists|submissions|websub|email)/)[\w+/=-]{16,}")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "backend.logs.JsonFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "aggregator": {"level": "INFO"},
        "django": {"handlers": [], "level": "ERROR"},
        # These quote what a client sent.
        "django.security": {"level": "CRITICAL"},
        "strawberry.execution": {"level": "CRITICAL"},
    },
}

logging.captureWarnings(True)  # Otherwise libraries would write their warnings as plain text.


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": _without_surrogates(record.getMessage()),
            **getattr(record, "facts", {}),
        }
        if record.exc_info:
            line["exception"] = _without_surrogates(self.formatException(record.exc_info))
        return SECRET.sub(r"\1…", orjson.dumps(line, option=orjson.OPT_UTC_Z).decode())


def _without_surrogates(text: str) -> str:
    """Replaces lone surrogates, which JSON cannot hold."""
    return text.encode(errors="replace").decode()


class OnceAMinute(logging.Filter):
    """Drops a message whose template has passed in the last minute."""

    def __init__(self) -> None:
        super().__init__()
        self._passed: TTLCache[str, bool] = TTLCache(maxsize=100, ttl=60)

    def filter(self, record: logging.LogRecord) -> bool:
        if str(record.msg) in self._passed:
            return False
        self._passed[str(record.msg)] = True
        return True
