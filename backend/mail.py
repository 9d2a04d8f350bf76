"""Sends mail under the site's name.

Django greets the mail server, and makes each Message-ID, with this machine's name. In a container that is a random
word, which mail servers refuse or count as a sign of spam.
"""

import ipaddress
from collections.abc import Sequence
from email.utils import make_msgid
from typing import Any

from django.conf import settings
from django.core.mail import EmailMessage
from django.core.mail.backends import smtp
from django.core.mail.message import sanitize_address


class EmailBackend(smtp.EmailBackend):
    @property
    def connection_class(self) -> Any:
        connect = super().connection_class  # type: ignore[misc]

        def connect_under_own_name(host: str, port: int, **options: Any) -> Any:
            options["local_hostname"] = _own_name()
            return connect(host, port, **options)

        return connect_under_own_name

    def send_messages(self, email_messages: Sequence[EmailMessage]) -> int:
        for message in email_messages:
            message.extra_headers.setdefault("Message-ID", make_msgid(domain=_own_name()))
        return super().send_messages(email_messages)


def _own_name() -> str:
    """Returns the public host, or else the sender's domain. SMTP writes an IP address in brackets."""
    host = settings.PUBLIC_HOST or _senders_domain()
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host
    return f"[IPv6:{address}]" if address.version == 6 else f"[{address}]"


def _senders_domain() -> str:
    sender = sanitize_address(settings.DEFAULT_FROM_EMAIL, "utf-8")
    return sender.rpartition("@")[2].rstrip(">")
