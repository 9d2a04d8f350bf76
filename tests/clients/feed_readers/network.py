"""Carries a stand-in's requests to Blogwire byte for byte, either in the test's own process or over real HTTP."""

from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from http.client import HTTPConnection, HTTPMessage
from urllib.parse import unquote, urlsplit

from tests.support.gateway import exchange
from tests.support.instances import Answer


class InProcess:
    """Calls the gateway on the test's own thread, so requests that an app sends together go one after another."""

    def send(self, method, url, headers, body, seconds):
        parts = urlsplit(url)
        headers = {"Host": parts.netloc, **headers, "Content-Length": str(len(body))}
        scope = {
            "method": method,
            "scheme": parts.scheme,
            "path": unquote(parts.path),
            "query_string": parts.query.encode(),
            "headers": [(name.lower().encode(), value.encode()) for name, value in headers.items()],
            "client": ("127.0.0.1", 1),
        }
        start, *chunks = exchange(scope, body)
        received = HTTPMessage()
        received["Date"] = formatdate(usegmt=True)  # The web server adds this header, outside the gateway.
        for name, value in start["headers"]:
            received[name.decode()] = value.decode("latin-1")
        return Answer(start["status"], received, b"".join(chunk["body"] for chunk in chunks))

    def together(self, at_once, work, inputs):
        return list(map(work, inputs))


class OverHttp:
    def send(self, method, url, headers, body, seconds):
        parts = urlsplit(url)
        connection = HTTPConnection(parts.netloc, timeout=seconds)
        try:
            connection.request(method, url.removeprefix(f"http://{parts.netloc}"), body or None, headers)
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())
        finally:
            connection.close()

    def together(self, at_once, work, inputs):
        with ThreadPoolExecutor(at_once) as threads:
            return list(threads.map(work, inputs))
