from html import escape

from hypothesis import given, settings
from hypothesis import strategies as st

from aggregator.feeds import xml_feeds
from aggregator.feeds.plain_items import read_plain

texts = st.lists(
    st.sampled_from([*"a <>&\"'\n(@.é’ර", "Ã©", "<b>", "</b>", "&amp;", "&copy", "me@hill.example"]), max_size=6
).map("".join)
addresses = st.lists(st.sampled_from([*"/?#&=.a;", "%20", "&copy=2"]), max_size=4).map(
    lambda parts: "http://hill.example" + "".join(parts)
)
elements = st.one_of(
    st.tuples(st.sampled_from(["title", "category", "description", "content:encoded", "dc:creator", "guid"]), texts),
    st.tuples(st.sampled_from(["link", "guid", 'guid isPermaLink="false"']), addresses),
    st.just(("pubDate", "Mon, 02 Mar 2020 08:00:00 GMT")),
)


def test_an_ordinary_item_is_plain_and_an_unusual_one_is_not():
    ordinary = "<title>Rain</title><link>https://hill.example/1</link><description>body-0</description>"
    assert read_plain(ordinary)["title_detail"]["value"] == "Rain"
    assert read_plain(ordinary + '<enclosure url="https://hill.example/1.jpg"></enclosure>') is None


@settings(max_examples=600)
@given(st.lists(elements, max_size=5))
def test_the_quick_path_agrees_with_feedparser(rss, read, monkeypatch, fields):
    source = "".join(f"<{tag}>{escape(value)}</{tag.split()[0]}>" for tag, value in fields)
    source += "<link>https://hill.example/1</link>" if "<link>" not in source else ""
    source += "<title>Rain</title>" if "<title>" not in source else ""
    quick = read(rss(f"<item>{source}</item>"))
    with monkeypatch.context() as patch:
        patch.setattr(xml_feeds, "read_plain", lambda mended: None)
        assert quick == read(rss(f"<item>{source}</item>"))
