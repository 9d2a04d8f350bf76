"""The server's entry."""

import os

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "backend.settings")
django.setup()

import backend.urls  # noqa: E402, F401  So that the first request does not pay for importing both APIs.
from api.front.app import Front  # noqa: E402

application = Front()
