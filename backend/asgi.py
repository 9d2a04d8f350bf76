"""Builds the ASGI application that each web process serves."""

import gc
import multiprocessing
import os

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "backend.settings")
django.setup()

import backend.urls  # noqa: E402, F401  The first request then need not wait for both APIs to be imported.
from aggregator.core.stopping import end_with_parent  # noqa: E402
from api.gateway.app import Gateway  # noqa: E402

server = multiprocessing.parent_process()
if server and server.pid:
    end_with_parent(server.pid)
application = Gateway()
gc.freeze()  # Otherwise each full collection would stop every request while it searched all that was imported.
