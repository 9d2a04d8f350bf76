import runpy
import sqlite3

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError, call_command

from backend.environment import Variable
from backend.variables import declared_variables
from tests.support.instances import ROOT, Instance
from tests.support.servers import free_port

WRONG = [
    ("BLOGWIRE_DATA_DIR", f"{__file__}/folder"),
    ("BLOGWIRE_PUBLIC_URL", "blogs.example.org"),
    ("BLOGWIRE_PUBLIC_URL", "https://example.org/blogs"),
    ("BLOGWIRE_PUBLIC_URL", "https://bücher.example"),
    ("BLOGWIRE_PUBLIC_URL", "http://blogwire_web_1:8000"),
    ("BLOGWIRE_SITE_NAME", "Caf\udce9"),
    ("BLOGWIRE_SITE_NAME", "Two\nlines"),
    ("BLOGWIRE_MAIL_FROM", "Our Blogs"),
    ("BLOGWIRE_MAIL_FROM", "Tea, Rain <blogs@example.org>"),
    ("BLOGWIRE_DIGEST_TO", "ann@example.org;bo"),
    ("BLOGWIRE_SMTP_URL", "smtp://user:hunter2@host?tls=true"),
    ("BLOGWIRE_UPSTREAM", "https://user:hunter2@example.org"),
    ("BLOGWIRE_PRIVATE_NETWORKS", "10.0.0.0/99"),
    ("BLOGWIRE_TRUSTED_PROXIES", "nginx"),
    ("BLOGWIRE_POLL_BUDGET", "0"),
    ("BLOGWIRE_RATE_LIMIT", "600/fortnight"),
    ("BLOGWIRE_THUMBNAILS", "yes"),
    ("BLOGWIRE_THUMBNAIL_MB", "1GB"),
    ("BLOGWIRE_KEEP_POSTS_DAYS", "-1"),
    ("BLOGWIRE_DIGEST_TO", "keeper"),
    ("BLOGWIRE_DEBUG", "1"),
    ("BLOGWIRE_SMTP_URL", "smtp://user:hunter2/x@host"),
    ("BLOGWIRE_STORAGE_URL", "https://bucket.example/prefix"),
    ("BLOGWIRE_STORAGE_URL", "s3://key:hunter2@bucket/prefix"),
    ("BLOGWIRE_STORAGE_URL", "s3:///prefix"),
    ("REDIS_URL", "redis://:hunter2#x@host"),
    ("REDIS_URL", "redis://:hunter2@host/first"),
    ("REDIS_URL", "redis://:hunter2@host/0?ssl_cert_reqs=required"),
    ("REDIS_URL", "rediss://host/0?password=hunter2"),
    ("REDIS_URL", "rediss://:hunter2@host/0?ssl_cert_reqs=yes"),
    ("REDIS_URL", "rediss://:hunter2@host/0?ssl_check_hostname=0"),
    ("REDIS_URL", f"rediss://:hunter2@host/0?ssl_ca_certs={__file__}.absent"),
    ("REDIS_URL", f"rediss://:hunter2@host/0?ssl_certfile={__file__}"),
    ("DATABASE_URL", "mysql://user:hunter2@host/blogwire"),
    ("DATABASE_URL", "postgresql://user:hunter2/x@host/blogwire"),
    ("DATABASE_URL", "postgresql://user:12/hunter2@host/blogwire"),
    ("DATABASE_URL", "postgresql://user:[hunter2]@host/blogwire"),
    ("DATABASE_URL", "postgresql://user:hunter2@host"),
]


@pytest.mark.parametrize(("name", "value"), WRONG)
def test_a_wrong_setting_is_named_and_no_password_is_quoted(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(ImproperlyConfigured, match=f"^{name} is wrong") as refusal:
        runpy.run_path(str(ROOT / "backend/settings.py"))
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("scheme", ["mysql", "postgresql"])
def test_start_up_stops_with_no_traceback_when_the_database_is_wrong_or_absent(tmp_path, scheme):
    address = f"{scheme}://user:hunter2@127.0.0.1:{free_port()}/blogwire"
    done = Instance(tmp_path, DATABASE_URL=address).run("worker", check=False)
    assert done.returncode == 1
    assert "DATABASE_URL" in done.stderr
    assert "hunter2" not in done.stderr
    assert "Traceback" not in done.stderr


def test_the_deployment_check_is_clean_with_an_https_address(tmp_path):
    done = Instance(tmp_path, BLOGWIRE_PUBLIC_URL="https://blogs.example.org").run("check", "--deploy")
    assert "no issues" in done.stdout
    assert not done.stderr


def test_the_settings_read_every_variable_that_is_declared(monkeypatch):
    read = Variable.read
    names = set()

    def noting_read(variable, **options):
        names.add(variable.name)
        return read(variable, **options)

    monkeypatch.setattr(Variable, "read", noting_read)
    runpy.run_path(str(ROOT / "backend/settings.py"))
    assert names == {variable.name for variable in declared_variables()}


def test_a_secret_key_is_taken_exactly_as_it_is_given(monkeypatch):
    monkeypatch.setenv("BLOGWIRE_SECRET_KEY", " spaced ")
    assert runpy.run_path(str(ROOT / "backend/settings.py"))["SECRET_KEY"] == " spaced "


@pytest.mark.embedded
def test_an_sqlite_that_is_too_old_is_named_at_start_up(db, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(CommandError, match=r"needs 3\.35 or later"):
        call_command("token", "any")
