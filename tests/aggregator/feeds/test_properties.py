import json
import re
from dataclasses import astuple

import orjson
from hypothesis import example, given, settings
from hypothesis import strategies as st

from aggregator.feeds.dates.parsing import read_date
from aggregator.feeds.reading import read_feed
from aggregator.feeds.results import FeedError
from aggregator.rules.blogrolls.parsing import read_list
from aggregator.rules.blogrolls.results import ListError
from tests.support import markup

URL = "https://a.example/rss"
NAMES = "title link guid description content summary author name category pubDate image media:content p a img source"
PIECES = [
    *(template.format(name) for name in NAMES.split() for template in ("<{}>", "</{}>", "<{} ")),
    *("<![CDATA[", "]]>", "<!--", "-->", "&", "&#0;", "&#1;", "&#xDC00;", "&lt;", '"', ">", "/>", "\0", "http://["),
    *('type="xhtml"', 'type="x/y"', 'mode="base64"', 'href="/a"', 'url="b.jpg"', 'xml:base="//["', "2020-01-02"),
]
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)
soup = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=25).map("".join)
fields = st.lists(st.builds("<{0}>{1}</{0}>".format, st.sampled_from(NAMES.split()), soup), max_size=5).map("".join)


@seeded
@given(st.sampled_from([b"", b"<rss>", b"<feed><entry>", b'{"title": "", "items": [', b"\xff\xfe"]), st.binary())
def test_no_bytes_raise_anything_but_a_feed_error(start, rest):
    try:
        assert read_feed(start + rest, url=URL).over_limit == 0
    except FeedError as error:
        assert str(error).endswith(".")


@seeded
@given(st.sampled_from(["<rss><item>{}</item></rss>", "<feed>{0}<entry>{0}</entry></feed>"]), fields)
def test_a_broken_item_never_fails_its_feed_or_gives_control_characters(template, item):
    feed = read_feed(template.format(item).encode(), url=URL)
    strings = [feed.title, *(value for entry in feed.entries for value in astuple(entry) if isinstance(value, str))]
    assert not re.search("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]", "".join(strings))


@seeded
@given(st.lists(fields.filter(lambda item: "<!" not in item), max_size=4), st.randoms())
def test_neither_the_order_of_items_nor_their_neighbours_change_the_entries(items, random):
    def entries(items):
        document = f"<rss><channel>{''.join(f'<item>{item}</item>' for item in items)}</channel></rss>"
        return set(read_feed(document.encode(), url=URL).entries)

    assert (
        entries(items)
        == entries(random.sample(items, len(items)))
        == {entry for item in items for entry in entries([item])}
    )


@seeded
@given(st.text("0123456789 :+-/.,TZmarpm月²", max_size=30))
@example("0001-01-01T00:00:00+14:00")
def test_a_date_is_in_utc_or_none(written):
    moment = read_date(written)
    assert moment is None or moment.tzname() == "UTC"


@seeded
@given(st.sampled_from(["", "<opml><outline xmlUrl=", "[planet]\n["]), soup)
def test_no_list_raises_anything_but_a_list_error(start, rest):
    try:
        assert all(blog.feed_url.startswith("http") for blog in read_list((start + rest).encode()).blogs)
    except ListError as error:
        assert str(error).endswith(".")


@seeded
@given(*[st.lists(st.sampled_from([*markup.PIECES, "\ud800", "\0", "http://["]), max_size=8).map("".join)] * 2)
@example('<a href="#n" id="n">', "\ud800")
def test_no_html_or_attachment_fails_its_feed(html, value):
    attached = dict.fromkeys(("url", "mime_type", "title", "size_in_bytes", "duration_in_seconds"), value)
    item = {"id": value, "url": "/1", "title": "T", "content_html": html, "attachments": [attached]}
    (entry,) = read_feed(json.dumps({"title": ".", "items": [item]}).encode(), url=URL).entries
    assert orjson.dumps([entry.post_fields(), entry.content_html])
