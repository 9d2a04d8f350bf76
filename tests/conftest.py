import os
import socket
import threading
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from socketserver import TCPServer

import pytest
from django.conf import settings
from django.db import connection
from django.db.models.signals import post_migrate
from django.dispatch import receiver
from django_redis import get_redis_connection
from hypothesis import HealthCheck
from hypothesis import settings as property_settings

from aggregator.models import Category, ChangeLog, StaffToken
from aggregator.store.credentials import issue, new_reader
from api import limits
from backend.postgresql import base as postgresql
from tests.support.api import Api
from tests.support.blogs import Member
from tests.support.gateway import GatewayClient
from tests.support.instances import Instance, new_database
from tests.support.mail import Smtp
from tests.support.servers import Redis
from tests.support.sites import Site

property_settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
property_settings.load_profile("seeded")

PRODUCTION = "TEST_DATABASE_URL" in os.environ
USE_A_STACK = {"db", "transactional_db", "django_db", "instance", "settings", "production"}
OF_THE_BROWSER_ALONE = {
    "test_web.py",
    "test_landing_pages_in_a_browser.py",
    "test_content_in_a_page.py",
    "test_clicks_in_a_browser.py",
}
postgresql.LONGEST_IDLE = 0  # a test's own transaction idles while it waits for a server


@receiver(post_migrate)
def keep_the_change_logs_row(**kwargs):
    """A migration adds it, and the flush after each transactional test would take it away."""
    ChangeLog.objects.get_or_create(pk=1)


def pytest_collection_modifyitems(items):
    if PRODUCTION:  # the rest come out the same on both stacks
        items[:] = [it for it in items if USE_A_STACK & {*it.fixturenames, *(mark.name for mark in it.iter_markers())}]
        items[:] = [it for it in items if it.path.name not in OF_THE_BROWSER_ALONE]
    for test in items:
        if not PRODUCTION and test.get_closest_marker("production"):
            test.add_marker(pytest.mark.skip(reason="needs PostgreSQL and Redis: make test-production"))


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def no_tries_yet(monkeypatch):
    """Of a device's code, which are limited whatever the settings say."""
    monkeypatch.setattr(limits, "limiter", limits.Limiter())
    for key in get_redis_connection().keys("blogwire:limit:*") if PRODUCTION else ():
        get_redis_connection().delete(key)


@pytest.fixture
def site(cleanup):
    cleanup.callback((server := Site()).close)
    return server


@pytest.fixture
def other_site(cleanup):
    """Makes a site on a loopback address of its own, which is a platform of its own."""
    numbers = count(2)

    def make():
        try:
            server = Site(f"127.0.0.{next(numbers)}")
        except OSError:
            pytest.skip("this system has only one loopback address")
        cleanup.callback(server.close)
        return server

    return make


@pytest.fixture
def names(monkeypatch):
    """The .example names that exist: each with its address, or with a wait after which its look-up fails."""
    known, system = {}, socket.getaddrinfo

    def look_up(host, *args, **options):
        name = host.decode() if isinstance(host, bytes) else host
        if callable(known.get(name)):
            known[name]()
            raise socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution")
        if name.endswith(".example") and name not in known:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return system(known.get(name, name), *args, **options)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    return known


@pytest.fixture
def member(db, site):
    """Makes a blog that has not been polled yet."""
    numbers = count(1)
    return lambda on=site, path=None, **options: Member(on, path or f"/feed-{next(numbers)}", **options)


@pytest.fixture
def blog(member):
    return member()


@pytest.fixture
def travel(db):
    """An earlier test that commits may have emptied the table of categories."""
    return Category.objects.get_or_create(slug="travel", defaults={"name": "Travel", "rules": "travel"})[0]


@pytest.fixture
def client():
    return GatewayClient()


@pytest.fixture
def api(db):
    return Api()


@pytest.fixture
def staff(db):
    return Api(issue(StaffToken(name="tests")))


@pytest.fixture
def reader(db):
    return Api(new_reader())


@pytest.fixture
def instance(tmp_path, cleanup):
    """Makes a Blogwire with a database and a queue of its own, on the stack under test. Nothing is started."""
    numbers = count(1)

    def make(**environment):
        if PRODUCTION:
            database = new_database(os.environ["TEST_DATABASE_URL"])
            environment = {"DATABASE_URL": database, "REDIS_URL": cleanup.enter_context(Redis()).url, **environment}
        return cleanup.enter_context(Instance(tmp_path / f"instance-{next(numbers)}", **environment))

    return make


@pytest.fixture
def serve(transactional_db, tmp_path, cleanup):
    """Starts a real web process on the test's own database, files and cache."""

    def start(*args, **environment):
        name = connection.settings_dict["NAME"]
        shared = {"BLOGWIRE_DATA_DIR": str(settings.DATA_DIR)}
        if PRODUCTION:
            database = f"{os.environ['TEST_DATABASE_URL'].rpartition('/')[0]}/{name}"
            shared |= {"DATABASE_URL": database, "REDIS_URL": settings.REDIS_URL}
        elif not (link := settings.DATA_DIR / "blogwire.sqlite3").is_symlink():
            link.unlink(missing_ok=True)
            link.symlink_to(Path(name))
        web = cleanup.enter_context(Instance(tmp_path / "web", **shared | environment))
        web.start("web", *args)
        return web

    return start


@pytest.fixture
def smtp(db, settings):
    with TCPServer(("127.0.0.1", 0), Smtp) as server:
        server.mails, server.busy, server.has_no_mailbox = [], False, False
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = server.server_address
        settings.DIGEST_TO = ["keeper@example.org"]
        yield server
        server.shutdown()
