"""A row that is loaded without `__init__` is the row that Django would have made."""

import pytest
from django.db import models

from aggregator.models import Blog, Post
from aggregator.models.base import QuickModel
from tests.support.sites import item


def contents(row):
    related = {name: contents(other) for name, other in row._state.fields_cache.items()}
    return vars(row) | {"_state": vars(row._state) | {"fields_cache": related}}


@pytest.mark.parametrize(
    "rows",
    [
        Blog.objects.all(),
        Post.objects.all(),
        Post.objects.defer(*Post.TEXTS),
        Post.objects.select_related("blog").only("tags", "title", "blog__name"),
    ],
    ids=["a blog", "a post", "deferred columns", "a post with its blog"],
)
def test_rows_equal_those_that_django_makes(blog, monkeypatch, rows):
    blog.publish(item("One", tags=["Tea"]))
    quick = rows.get()
    monkeypatch.setattr(QuickModel, "from_db", vars(models.Model)["from_db"])
    assert contents(quick) == contents(rows.get())
