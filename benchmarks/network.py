"""Sets up a network of the benchmark's own, with only loopback in it, a slow resolver and a certificate authority."""

import asyncio
import os
import socket
import ssl
import struct
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import trustme

RESOLVER = "127.0.0.53"
SERVER = "127.0.0.80"
LOOK_UP_SECONDS = 0.08
# These describe DNS messages, as RFC 1035 lays them out.
HEADER_BYTES = 12
TYPE_A = b"\0\1"
FLAGS_FOUND = 0x8180
FLAGS_NO_SUCH_NAME = 0x8183
POINTER_TO_THE_QUESTION = 0xC00C
NAMES_PER_CERTIFICATE = 20


def enter_own_network(folder: Path) -> None:
    """Starts this program again in a new network namespace, and there sets up the resolver. That takes root."""
    if [name for _, name in socket.if_nameindex()] != ["lo"] or "BENCHMARK_NETWORK" not in os.environ:
        if os.environ.get("BENCHMARK_NETWORK"):
            sys.exit("The new network holds more than loopback.")
        folder.rmdir()
        os.execvpe("unshare", ["unshare", "--net", "--mount", *sys.orig_argv], {**os.environ, "BENCHMARK_NETWORK": "1"})
    (folder / "resolv.conf").write_text(f"nameserver {RESOLVER}\n")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    subprocess.run(["mount", "--bind", folder / "resolv.conf", "/etc/resolv.conf"], check=True)


def trust(authority: trustme.CA, folder: Path) -> None:
    """Makes child processes trust this authority as well as the system's, which a real client has to load too."""
    system = Path(ssl.get_default_verify_paths().cafile or os.devnull).read_bytes()
    (folder / "authorities.pem").write_bytes(system + authority.cert_pem.bytes())
    os.environ["SSL_CERT_FILE"] = str(folder / "authorities.pem")


def tls_for(authority: trustme.CA, hosts: list[str]) -> ssl.SSLContext:
    contexts: dict[str, ssl.SSLContext] = {}
    for start in range(0, len(hosts), NAMES_PER_CERTIFICATE):
        names = hosts[start : start + NAMES_PER_CERTIFICATE]
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert(*names).configure_cert(context)
        contexts |= dict.fromkeys(names, context)
    dispatcher = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    dispatcher.sni_callback = lambda connection, name, _: setattr(connection, "context", contexts[str(name)])
    return dispatcher


class Resolver(asyncio.DatagramProtocol):
    """Answers DNS queries. `exists` says whether a name exists, and returns None for one that gets no answer."""

    def __init__(self, exists: Callable[[str], bool | None]) -> None:
        self.exists = exists

    def connection_made(self, transport: Any) -> None:
        self.transport = transport
        transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4_000_000)

    def datagram_received(self, data: bytes, sender: Any) -> None:
        labels = []
        end = HEADER_BYTES
        while length := data[end]:
            labels.append(data[end + 1 : end + 1 + length].decode("latin-1").lower())
            end += length + 1
        exists = self.exists(".".join(labels))
        if exists is None:
            return
        records = []
        if exists and data[end + 1 : end + 3] == TYPE_A:
            records.append(struct.pack(">3HIH", POINTER_TO_THE_QUESTION, 1, 1, 60, 4) + socket.inet_aton(SERVER))
        flags = FLAGS_FOUND if exists else FLAGS_NO_SUCH_NAME
        header = data[:2] + struct.pack(">5H", flags, 1, len(records), 0, 0)
        question = data[HEADER_BYTES : end + 5]
        answer = header + question + b"".join(records)
        asyncio.get_running_loop().call_later(LOOK_UP_SECONDS, self.transport.sendto, answer, sender)
