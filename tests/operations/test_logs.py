import json
import socket

import psutil
import pytest

from tests.support.servers import eventually

VISITOR = "192.0.2.77"


@pytest.mark.deployment
def test_every_process_logs_json_lines_that_hold_no_token_or_visitors_address(instance, site):
    # The upstream answers 404, and so gives the worker something to say.
    blogwire = instance(migrated=False, BLOGWIRE_UPSTREAM=site.url)
    worker, beat, web = (blogwire.start(command) for command in ("worker", "beat", "web"))
    headers = {"X-Forwarded-For": VISITOR}
    token = blogwire.call("readers/", {}, headers=headers).json()["token"]
    for path, body in (
        ("posts/?limit=x", None),
        ("/absent", None),
        ("/graphql/", {"query": token}),
        ("/admin/login/", {}),
    ):
        assert blogwire.call(path, body, token=token, headers=headers).status < 500
    with socket.create_connection(("127.0.0.1", blogwire.port)) as client:
        client.sendall(f"GET /{token} nonsense\r\n\r\n".encode())
    eventually(lambda: "Following upstream" in blogwire.log.read_text())

    for child in psutil.Process(web.pid).children():
        child.kill()
    eventually(lambda: "granian" in blogwire.log.read_text())
    for process in (worker, beat):
        process.terminate()
    assert [process.wait(30) for process in (worker, beat)] == [0, 0]

    text = blogwire.log.read_text()
    assert all(json.loads(line).keys() >= {"time", "level", "logger", "message"} for line in text.splitlines()), text
    assert token[3:] not in text
    assert VISITOR not in text
