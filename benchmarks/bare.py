"""Sends one fixed page with nothing but granian, which is the most that any cache of ours could achieve."""

import os
from pathlib import Path
from typing import Any

BODY = Path(os.environ["PAGE"]).read_bytes()
HEADERS = [(b"content-type", b"application/json"), (b"content-encoding", b"gzip")]


async def application(scope: Any, receive: Any, send: Any) -> None:
    await send({"type": "http.response.start", "status": 200, "headers": HEADERS})
    await send({"type": "http.response.body", "body": BODY})
