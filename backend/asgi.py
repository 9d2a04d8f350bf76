"""The server's entry."""

import gc
import multiprocessing
import os

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "backend.settings")
django.setup()

import backend.urls  # noqa: E402, F401  So that the first request does not pay for importing both APIs.
from aggregator.core.stopping import end_with_parent  # noqa: E402
from api.gateway.app import Gateway  # noqa: E402

if (server := multiprocessing.parent_process()) and server.pid:
    end_with_parent(server.pid)
application = Gateway()
gc.freeze()  # or each full collection would stop every request while it searched all that was imported
