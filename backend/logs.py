"""Log lines as JSON."""

import logging
import re
from datetime import UTC, datetime

import orjson

# The unguessable part of an address: a list's feed, a submission's status, a hub's callback.
SECRET_IN_PATH = re.compile(r"(/(?:lists|submissions|websub)/)[\w-]{16,}")


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage().encode(errors="replace").decode(),
            **getattr(record, "facts", {}),
        }
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info).encode(errors="replace").decode()
        return SECRET_IN_PATH.sub(r"\1…", orjson.dumps(line, option=orjson.OPT_UTC_Z).decode())
