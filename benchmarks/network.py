"""A network of the benchmark's own, with nothing but loopback in it, a slow resolver and a certificate authority."""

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

RESOLVER, SERVER = "127.0.0.53", "127.0.0.80"
LOOK_UP = 0.08  # seconds
NAMES_A_CERTIFICATE = 20


def enter_own_network(folder: Path) -> None:
    """Starts this program again inside it. That takes root."""
    if [name for _, name in socket.if_nameindex()] != ["lo"] or "BENCHMARK_NETWORK" not in os.environ:
        if os.environ.get("BENCHMARK_NETWORK"):
            sys.exit("The new network holds more than loopback.")
        folder.rmdir()
        os.execvpe("unshare", ["unshare", "--net", "--mount", *sys.orig_argv], {**os.environ, "BENCHMARK_NETWORK": "1"})
    (folder / "resolv.conf").write_text(f"nameserver {RESOLVER}\n")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    subprocess.run(["mount", "--bind", folder / "resolv.conf", "/etc/resolv.conf"], check=True)


def trust(authority: trustme.CA, folder: Path) -> None:
    """Beside the system's authorities, which a real client has to load too."""
    system = Path(ssl.get_default_verify_paths().cafile or os.devnull).read_bytes()
    (folder / "authorities.pem").write_bytes(system + authority.cert_pem.bytes())
    os.environ["SSL_CERT_FILE"] = str(folder / "authorities.pem")


def tls_for(authority: trustme.CA, hosts: list[str]) -> ssl.SSLContext:
    contexts: dict[str, ssl.SSLContext] = {}
    for start in range(0, len(hosts), NAMES_A_CERTIFICATE):
        names, context = hosts[start : start + NAMES_A_CERTIFICATE], ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert(*names).configure_cert(context)
        contexts |= dict.fromkeys(names, context)
    front = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    front.sni_callback = lambda connection, name, _: setattr(connection, "context", contexts[str(name)])
    return front


class Resolver(asyncio.DatagramProtocol):
    """`exists` says of a name whether it does, or None where its servers never answer."""

    def __init__(self, exists: Callable[[str], bool | None]) -> None:
        self.exists = exists

    def connection_made(self, transport: Any) -> None:
        self.transport = transport
        transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4_000_000)

    def datagram_received(self, data: bytes, sender: Any) -> None:
        labels, end = [], 12
        while length := data[end]:
            labels.append(data[end + 1 : end + 1 + length].decode("latin-1").lower())
            end += length + 1
        if (exists := self.exists(".".join(labels))) is None:
            return
        has_address = exists and data[end + 1 : end + 3] == b"\0\1"
        head = data[:2] + struct.pack(">5H", 0x8180 if exists else 0x8183, 1, has_address, 0, 0)
        record = struct.pack(">3HIH", 0xC00C, 1, 1, 60, 4) + socket.inet_aton(SERVER) if has_address else b""
        asyncio.get_running_loop().call_later(
            LOOK_UP, self.transport.sendto, head + data[12 : end + 5] + record, sender
        )
