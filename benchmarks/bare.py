"""The least that granian can do to send a page: the limit for any cache in front of it."""

import os
from pathlib import Path
from typing import Any

BODY = Path(os.environ["PAGE"]).read_bytes()
HEADERS = [(b"content-type", b"application/json"), (b"content-encoding", b"gzip")]


async def application(scope: Any, receive: Any, send: Any) -> None:
    await send({"type": "http.response.start", "status": 200, "headers": HEADERS})
    await send({"type": "http.response.body", "body": BODY})
