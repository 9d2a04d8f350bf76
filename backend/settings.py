"""Django's settings. `variables.py` declares the environment variables that are read here."""

from email.utils import quote
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
from django.conf import global_settings
from django.utils.functional import SimpleLazyObject
from django.utils.module_loading import import_string

from backend import __version__, logs, variables
from backend.environment import catalogue_in, kept_secret

django_stubs_ext.monkeypatch()

VERSION = __version__
DATA_DIR = variables.DATA_DIR.read()
PUBLIC_URL = variables.PUBLIC_URL.read()
PUBLIC_HOST = urlsplit(PUBLIC_URL).hostname or ""
SITE_NAME = variables.SITE_NAME.read()
SITE_DESCRIPTION = variables.SITE_DESCRIPTION.read()
SITE_TIME_ZONE = variables.TIME_ZONE.read()
SITE_FOLDER = Path(__file__).parents[1] / "clients" / "web"
CATALOGUE_FOLDERS = [SITE_FOLDER / "languages", DATA_DIR / "languages"]
SITE_LANGUAGE = variables.LANGUAGE.read(then=catalogue_in(CATALOGUE_FOLDERS))
SITE_URL = variables.SITE_URL.read()
FACES_URL = variables.FACES_URL.read()
UPSTREAM = variables.UPSTREAM.read()
PRIVATE_NETWORKS = variables.PRIVATE_NETWORKS.read()
TRUSTED_PROXIES = variables.TRUSTED_PROXIES.read()
POLL_BUDGET = variables.POLL_BUDGET.read()
RATE_LIMIT = variables.RATE_LIMIT.read()
READ_PAGES = variables.READ_PAGES.read()
THUMBNAILS = variables.THUMBNAILS.read()
THUMBNAIL_BYTES = int(variables.THUMBNAIL_MB.read() * 1_000_000)
KEEP_POSTS_DAYS = variables.KEEP_POSTS_DAYS.read()
DIGEST_TO = variables.DIGEST_TO.read()
STORAGE = variables.STORAGE_URL.read()
REDIS_URL = variables.REDIS_URL.read()

DEBUG = variables.DEBUG.read()
SECRET_KEY: Any = variables.SECRET_KEY.read()
if not SECRET_KEY and STORAGE:
    # Machines that share a bucket share no folder, so the key is kept in the database and read at its first use.
    SECRET_KEY = SimpleLazyObject(lambda: import_string("aggregator.store.credentials.shared_secret_key")())
elif not SECRET_KEY:
    SECRET_KEY = kept_secret(DATA_DIR / "secret-key")

# Without a public address, links are built from each request's host and cached by host, so any host is allowed.
# With one, api/gateway/bridge.py replaces any host that is not listed here with the public host.
ALLOWED_HOSTS = [PUBLIC_HOST, "localhost", "127.0.0.1", "[::1]"] if PUBLIC_URL else ["*"]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
# A blog's statistics must show that a visit came from this site, even if the blog has no TLS. They must never see a
# path or a query, some of which are secret.
SECURE_REFERRER_POLICY = "origin"
if PUBLIC_URL.startswith("https:"):
    SESSION_COOKIE_SECURE = True
    CSRF_COOKIE_SECURE = True
    SECURE_SSL_REDIRECT = True
    SECURE_REDIRECT_EXEMPT = [r"^(?!admin/)"]  # health checks and front ends on the same network speak plain HTTP
    SECURE_HSTS_SECONDS = 365 * 24 * 60 * 60
    # Whether sibling hosts have TLS, and whether to enter browsers' preload lists, is for the domain's owner to say.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

INSTALLED_APPS = [
    "backend",
    "aggregator",
    "api",
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.humanize",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "api.problems.ProblemMiddleware",
]
ROOT_URLCONF = "backend.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
TIME_ZONE = "UTC"
USE_I18N = False
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True  # so that no collectstatic step is needed
MEDIA_ROOT = DATA_DIR / "files"
storage = {"BACKEND": "backend.s3.Storage" if STORAGE else "backend.local_files.Storage", "OPTIONS": STORAGE}
STORAGES = {**global_settings.STORAGES, "default": storage}

database: dict[str, Any] = variables.DATABASE_URL.read()
if database:
    database["ENGINE"] = "backend.postgresql"
    options = database.setdefault("OPTIONS", {})
    options.setdefault("connect_timeout", 5)
    # A thread must not wait for ever on a server that has vanished, or for an answer that the network lost.
    options.setdefault("tcp_user_timeout", 30_000)
    options.setdefault("keepalives_idle", 10)
    options.setdefault("keepalives_interval", 5)
else:
    database = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": DATA_DIR / "blogwire.sqlite3",
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",  # a deferred transaction fails at once when it meets another writer
            "timeout": 30,
            "init_command": (
                "PRAGMA journal_mode=WAL; PRAGMA journal_size_limit=67108864; "
                # If a power cut undid a commit, change numbers that clients have seen would be given out again.
                "PRAGMA synchronous=FULL; PRAGMA fullfsync=ON; "
                # The cache is small because each of some forty threads has its own, which any other's write empties.
                "PRAGMA cache_size=-800"
            ),
        },
    }
DATABASES = {"default": {**database, "CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}}

if REDIS_URL:
    cache: dict[str, Any] = {
        "BACKEND": "django_redis.cache.RedisCache",
        "LOCATION": REDIS_URL,
        "OPTIONS": {"IGNORE_EXCEPTIONS": True, "SOCKET_CONNECT_TIMEOUT": 0.25, "SOCKET_TIMEOUT": 0.25},
    }
else:
    cache = {
        "BACKEND": "django.core.cache.backends.filebased.FileBasedCache",
        "LOCATION": DATA_DIR / "cache",
        "OPTIONS": {"MAX_ENTRIES": 1000},
    }
# The cache holds pickles, which another version might not be able to read.
CACHES = {"default": {**cache, "KEY_PREFIX": f"blogwire:{VERSION}"}}

globals().update(variables.SMTP_URL.read())
EMAIL_TIMEOUT = 30
EMAIL_BACKEND = "backend.mail.EmailBackend"
default_sender = f'"{quote(SITE_NAME)}" <blogwire@{PUBLIC_HOST or "localhost"}>'
DEFAULT_FROM_EMAIL = variables.MAIL_FROM.read() or default_sender

LOGGING = logs.LOGGING

REST_FRAMEWORK: dict[str, Any] = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["api.rest.access.BearerAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["api.rest.access.IsStaff"],  # a view is closed until it says otherwise
    "DEFAULT_RENDERER_CLASSES": ["api.rest.formats.JsonRenderer"],
    "DEFAULT_PARSER_CLASSES": ["api.rest.formats.JsonParser"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "api.rest.formats.OneFormat",
    "EXCEPTION_HANDLER": "api.rest.formats.handle_exception",
    "DEFAULT_SCHEMA_CLASS": "api.rest.openapi.AutoSchema",
    "UNAUTHENTICATED_USER": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Blogwire",
    "DESCRIPTION": "The posts of a community's blogs. Reading needs no key. `POST readers/` gives a reader's token.",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": ["api.rest.openapi.close_request_bodies"],
    "APPEND_COMPONENTS": {
        "securitySchemes": {
            "token": {"type": "http", "scheme": "bearer", "description": "A reader's token, or a staff token"},
            "clientKey": {"type": "apiKey", "in": "header", "name": "X-API-Key"},
        }
    },
}
