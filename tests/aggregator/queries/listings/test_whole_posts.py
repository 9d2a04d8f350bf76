import tracemalloc

import pytest

from aggregator.models import Post
from aggregator.queries.listings import posts
from aggregator.queries.listings.public_fields import to_json
from api.graphql.request_parsing import canonicalise
from tests.support.sites import item


def test_whole_posts_come_in_the_order_given_and_are_loaded_a_page_of_bytes_at_a_time(blog, monkeypatch):
    texts = {title: f"<p>{title} තේ කොළ</p>" for title in "ABCD"}
    blog.publish(*(item(title, text=text) for title, text in texts.items()))
    ids = [blog.post(title).pk for title in "CADB"]
    monkeypatch.setattr(posts, "MAX_PAGE_CHARACTERS", 2 * len(texts["A"].encode()))
    found = posts.whole_posts([*ids, 10**9], None, posts.load_public_fields)
    first = next(found)
    Post.objects.update(content_html="Edited")
    sent = [(post.title, post.content_html) for post in (first, *found)]
    assert sent == [("C", texts["C"]), ("A", texts["A"]), ("D", "Edited"), ("B", "Edited")]


@pytest.mark.parametrize(
    "write", [to_json, lambda value: canonicalise("", to_json(value))[1]], ids=["an answer", "a GraphQL cache key"]
)
def test_json_takes_no_more_memory_than_its_length_since_the_caches_and_the_buffers_go_by_that(write):
    value = {"query": "tea " * 25_000}
    tracemalloc.start()
    try:
        written = write(value)
        held_bytes, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert held_bytes < 1.5 * len(written)
