"""Django's settings. docs/configuration.md describes each variable that is read here."""

import os
from email.utils import quote
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
from django.conf import global_settings
from django.utils.functional import SimpleLazyObject
from django.utils.module_loading import import_string
from platformdirs import user_data_dir

from backend import __version__, logs
from backend import environment as env

django_stubs_ext.monkeypatch()

VERSION = __version__
DATA_DIR = env.setting("BLOGWIRE_DATA_DIR", env.folder, user_data_dir("blogwire"))
PUBLIC_URL = env.setting("BLOGWIRE_PUBLIC_URL", env.own_origin)
PUBLIC_HOST = urlsplit(PUBLIC_URL).hostname or ""
SITE_NAME = env.setting("BLOGWIRE_SITE_NAME", env.line, "Blogwire")
SITE_URL = env.setting("BLOGWIRE_SITE_URL", env.web_folder)
FACES_URL = env.setting("BLOGWIRE_FACES_URL", env.web_folder)
UPSTREAM = env.setting("BLOGWIRE_UPSTREAM", env.origin)
PRIVATE_NETWORKS = env.setting("BLOGWIRE_PRIVATE_NETWORKS", env.networks)
TRUSTED_PROXIES = env.setting("BLOGWIRE_TRUSTED_PROXIES", env.networks, "127.0.0.1,::1")
POLL_BUDGET = env.setting("BLOGWIRE_POLL_BUDGET", env.number(1, 144), "16")
RATE_LIMIT = env.setting("BLOGWIRE_RATE_LIMIT", env.rate, "600/minute")
THUMBNAILS = env.setting("BLOGWIRE_THUMBNAILS", env.switch, "on")
THUMBNAIL_BYTES = int(env.setting("BLOGWIRE_THUMBNAIL_MB", env.number(1, 10_000_000), "500") * 1_000_000)
KEEP_POSTS_DAYS = env.setting("BLOGWIRE_KEEP_POSTS_DAYS", env.number(0, 36_500), "0")
DIGEST_TO = env.setting("BLOGWIRE_DIGEST_TO", env.emails)
STORAGE = env.setting("BLOGWIRE_STORAGE_URL", env.bucket)
REDIS_URL = env.setting("REDIS_URL", env.redis)

DEBUG = env.setting("BLOGWIRE_DEBUG", env.switch, "off")
SECRET_KEY = os.environ.get("BLOGWIRE_SECRET_KEY") or (
    SimpleLazyObject(lambda: import_string("aggregator.store.credentials.shared_secret_key")())
    if STORAGE
    else env.kept_secret(DATA_DIR / "secret-key")
)

# Without a public address, links are built from each request's host and cached apart, so any host will do.
# With one, api/gateway/bridge.py puts it in the place of any host that is not listed here.
ALLOWED_HOSTS = [PUBLIC_HOST, "localhost", "127.0.0.1", "[::1]"] if PUBLIC_URL else ["*"]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
if PUBLIC_URL.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_REDIRECT = True
    SECURE_REDIRECT_EXEMPT = [r"^(?!admin/)"]  # health checks and front ends on the same network speak plain HTTP
    SECURE_HSTS_SECONDS = 365 * 86400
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

database: dict[str, Any] = env.setting("DATABASE_URL", env.postgresql)
if database:
    database["ENGINE"] = "backend.postgresql"
    options = database.setdefault("OPTIONS", {})
    options.setdefault("connect_timeout", 5)
    options.setdefault("tcp_user_timeout", 30_000)  # a server that vanishes must not hold a thread for ever
    options.setdefault("keepalives_idle", 10)  # nor one whose answer was lost while this machine was cut off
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
                # A commit that a power cut undid would give out again the change numbers that clients have seen.
                "PRAGMA synchronous=FULL; PRAGMA fullfsync=ON; "
                # Each of some forty threads has a cache of its own, which any other's write empties.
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

globals().update(env.setting("BLOGWIRE_SMTP_URL", env.smtp, "smtp://localhost"))
EMAIL_TIMEOUT = 30
EMAIL_BACKEND = "backend.mail.EmailBackend"
default_sender = f'"{quote(SITE_NAME)}" <blogwire@{PUBLIC_HOST or "localhost"}>'
DEFAULT_FROM_EMAIL = env.setting("BLOGWIRE_MAIL_FROM", env.sender) or default_sender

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
