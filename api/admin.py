"""Attaches to each of the admin's URLs the policy by which the gateway serves it."""

from collections.abc import Sequence
from typing import Any

from django.urls import URLPattern, URLResolver

from aggregator import admin
from api.gateway.error_formats import problem_as_page
from api.policies import Policy, Rate, always_slow, served_with

MAX_UPLOAD_BYTES = 11 * 1024 * 1024  # A list of blogs may be uploaded.
PAGE_POLICY = Policy(work=always_slow, max_body_bytes=MAX_UPLOAD_BYTES, write_problem=problem_as_page)
LOGIN_POLICY = Policy(work=always_slow, rate=Rate.LOGIN, write_problem=problem_as_page)


def admin_urls() -> Any:
    patterns, app_name, namespace = admin.site.urls
    _set_policies(patterns)
    return patterns, app_name, namespace


def _set_policies(patterns: Sequence[URLPattern | URLResolver]) -> None:
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            _set_policies(pattern.url_patterns)
        else:
            policy = LOGIN_POLICY if pattern.name == "login" else PAGE_POLICY
            pattern.callback = served_with(policy)(pattern.callback)
