"""The admin's addresses, with how the front is to serve them."""

from collections.abc import Sequence
from typing import Any

from django.urls import URLPattern, URLResolver

from aggregator import admin
from api.policies import Policy, Rate, always_slow, served_with

PAGE = Policy(work=always_slow, largest_body=11 * 1024 * 1024, is_page=True)  # a list of blogs may be uploaded
LOGIN = Policy(work=always_slow, rate=Rate.LOGIN, is_page=True)


def admin_urls() -> Any:
    patterns, app_name, namespace = admin.site.urls
    _set_policies(patterns)
    return patterns, app_name, namespace


def _set_policies(patterns: Sequence[URLPattern | URLResolver]) -> None:
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            _set_policies(pattern.url_patterns)
        else:
            pattern.callback = served_with(LOGIN if pattern.name == "login" else PAGE)(pattern.callback)
