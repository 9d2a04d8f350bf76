"""The models say which fields are internal or counted. These tests hold that to what the API really shows."""

import pytest

from aggregator.models import Blog, Post
from aggregator.queries.listings.public_fields import BLOG_FIELDS

MODEL_FIELDS = {field.name for field in (*Blog._meta.concrete_fields, *Blog._meta.many_to_many)}
PUBLIC_NAMES = {field.name for field in BLOG_FIELDS}
# A mirror copies the fields that the API shows under their own names. It works these out from what else it is shown.
WORKED_OUT_BY_MIRRORS = {"image_is_dead", "reviewed_feed_url", "reviewed_as_secret"}


def fields_that_the_public_sees():
    read_by_values = {column for field in BLOG_FIELDS for column in field.columns}
    return (PUBLIC_NAMES | read_by_values) & MODEL_FIELDS


def test_a_change_is_logged_for_exactly_the_fields_that_the_public_sees():
    logged = {name for name in MODEL_FIELDS if Blog.is_logged(name)}
    assert logged == fields_that_the_public_sees() - Blog.COUNTED_FIELDS


def test_a_mirror_can_copy_every_field_that_the_public_sees():
    assert fields_that_the_public_sees() - PUBLIC_NAMES == WORKED_OUT_BY_MIRRORS


@pytest.mark.parametrize(
    ("model", "declared"), [(Blog, Blog.INTERNAL_FIELDS), (Blog, Blog.COUNTED_FIELDS), (Post, Post.COUNTED_FIELDS)]
)
def test_every_declared_name_is_a_field(model, declared):
    assert declared <= {field.name for field in model._meta.concrete_fields}
