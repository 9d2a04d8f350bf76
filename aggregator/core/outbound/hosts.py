"""Looks hosts up, and decides which of their addresses we may connect to."""

import asyncio
import ipaddress
import socket
import threading
from concurrent.futures import Future
from typing import Any

from django.conf import settings

from aggregator.core.outbound.messages import FetchError, NoAnswer
from aggregator.core.problem_codes import ProblemCode

NAT64 = ipaddress.ip_network("64:ff9b::/96")
NOT_PUBLIC = "The address is not on the public internet (see BLOGWIRE_PRIVATE_NETWORKS)."
# A missing name and a private one get the same message. Otherwise redirects could probe for our network's names.
NOT_FOUND = "The host name could not be found on the public internet (see BLOGWIRE_PRIVATE_NETWORKS)."
NO_LOOK_UP = "The host name could not be looked up: its name servers failed, or did not answer."


def may_reach(host: str) -> bool:
    """Says whether an IP address is public or in BLOGWIRE_PRIVATE_NETWORKS. Raises ValueError for a name."""
    address = ipaddress.ip_address(host)
    if isinstance(address, ipaddress.IPv6Address):
        address = _embedded_ipv4(address) or address
    is_public = address.is_global and not (address.is_multicast or address.is_reserved)
    if isinstance(address, ipaddress.IPv6Address) and address.is_site_local:
        is_public = False
    return is_public or any(address in network for network in settings.PRIVATE_NETWORKS)


def _embedded_ipv4(address: ipaddress.IPv6Address) -> ipaddress.IPv4Address | None:
    """Returns the IPv4 address that a NAT64, mapped or 6to4 address leads to."""
    if address in NAT64:
        return ipaddress.IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour


async def look_up(host: str) -> list[str]:
    """Returns those of a name's addresses that we may reach, and raises FetchError if there are none.

    A host that is itself such an address needs no look-up, and the list is then empty.
    """
    if _is_ip_address(host):
        if not may_reach(host):
            raise FetchError(NOT_PUBLIC, ProblemCode.UNREACHABLE)
        return []
    try:
        answers = await asyncio.wrap_future(_ask_the_system(host))
    except socket.gaierror as error:
        raise NoAnswer(NO_LOOK_UP if error.errno == socket.EAI_AGAIN else NOT_FOUND) from error
    found = dict.fromkeys(str(socket_address[0]) for *_, socket_address in answers)
    reachable = [address for address in found if may_reach(address)]
    if not reachable:
        raise NoAnswer(NOT_FOUND) from PermissionError(f"{host} is at {', '.join(found)}, which is not public")
    return reachable


def _is_ip_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


def _ask_the_system(host: str) -> Future[list[Any]]:
    """Calls getaddrinfo on a new thread. In uvloop's pool or libcurl's, a few dead domains would starve the rest."""
    future: Future[list[Any]] = Future()
    future.set_running_or_notify_cancel()

    def ask() -> None:
        try:
            future.set_result(socket.getaddrinfo(host.encode(), None, type=socket.SOCK_STREAM))
        except (OSError, ValueError) as error:
            future.set_exception(error)

    threading.Thread(target=ask, name="look-up", daemon=True).start()
    return future
