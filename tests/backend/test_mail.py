"""The names under which mail goes out."""

import pytest

from tests.support.instances import Instance

SEND = "from django.core.mail import send_mail; send_mail('Hello', 'Text', None, ['ann@example.org'])"


@pytest.mark.parametrize(
    ("environment", "sender", "host"),
    [
        (
            {"BLOGWIRE_PUBLIC_URL": "https://blogs.example.org", "BLOGWIRE_SITE_NAME": 'කොත්තු, "Tea"'},
            ('කොත්තු, "Tea"', "blogwire@blogs.example.org"),
            "blogs.example.org",
        ),
        (
            {"BLOGWIRE_MAIL_FROM": "Keeper <keeper@mail.example>"},
            ("Keeper", "keeper@mail.example"),
            "mail.example",
        ),
        (
            {"BLOGWIRE_PUBLIC_URL": "http://127.0.0.1:8000", "BLOGWIRE_MAIL_FROM": "keeper@mail.example"},
            ("", "keeper@mail.example"),
            "[127.0.0.1]",
        ),
    ],
)
def test_mail_bears_the_sites_name_and_not_the_machines(smtp, tmp_path, environment, sender, host):
    server = f"smtp://127.0.0.1:{smtp.server_address[1]}"
    Instance(tmp_path, BLOGWIRE_SMTP_URL=server, **environment).run("shell", "-c", SEND)
    (mail,) = smtp.mails
    (address,) = mail["From"].addresses
    assert (address.display_name, address.addr_spec) == sender
    assert mail["Message-ID"].endswith(f"@{host}>")
    assert smtp.greeted_as == host
