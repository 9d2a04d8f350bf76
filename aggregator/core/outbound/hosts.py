"""Looking hosts up, and which of their addresses we may connect to."""

import asyncio
import ipaddress
import socket
import threading
from concurrent.futures import Future
from typing import Any

from django.conf import settings

from aggregator.core.outbound.messages import FetchError, NoAnswer

NAT64 = ipaddress.ip_network("64:ff9b::/96")
NOT_PUBLIC = "The address is not on the public internet (see BLOGWIRE_PRIVATE_NETWORKS)."
# One message for a name that is missing and one that is private, or a redirect could list the names of our network.
NOT_FOUND = "The host name could not be found on the public internet (see BLOGWIRE_PRIVATE_NETWORKS)."
NO_LOOK_UP = "The host name could not be looked up: its name servers failed, or did not answer."


def may_reach(host: str) -> bool:
    address = ipaddress.ip_address(host)
    if isinstance(address, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(int(address) & 0xFFFFFFFF) if address in NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    public = address.is_global and not (address.is_multicast or address.is_reserved)
    if isinstance(address, ipaddress.IPv6Address) and address.is_site_local:
        public = False
    return public or any(address in network for network in settings.PRIVATE_NETWORKS)


async def look_up(host: str) -> list[str]:
    """The addresses of a name that we may reach; none for a host that is itself such an address."""
    try:
        if may_reach(host):
            return []
        raise FetchError(NOT_PUBLIC)
    except ValueError:
        pass
    try:
        found = dict.fromkeys(str(address[0]) for *_, address in await asyncio.wrap_future(_ask_the_system(host)))
    except socket.gaierror as error:
        raise NoAnswer(NO_LOOK_UP if error.errno == socket.EAI_AGAIN else NOT_FOUND) from error
    if not (reachable := list(filter(may_reach, found))):
        raise NoAnswer(NOT_FOUND) from PermissionError(f"{host} is at {', '.join(found)}, which is not public")
    return reachable


def _ask_the_system(host: str) -> Future[list[Any]]:
    """On a thread of its own. In any pool, be it uvloop's or libcurl's, a few dead domains would starve the rest."""
    future: Future[list[Any]] = Future()
    future.set_running_or_notify_cancel()

    def ask() -> None:
        try:
            future.set_result(socket.getaddrinfo(host.encode(), None, type=socket.SOCK_STREAM))
        except (OSError, ValueError) as error:
            future.set_exception(error)

    threading.Thread(target=ask, name="look-up", daemon=True).start()
    return future
