import io
import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import feedparser
import pytest

from aggregator.feeds.reading import read_feed
from aggregator.feeds.results import FeedError, NotAFeed, PollingHints

ONE = "<item><title>One</title><link>/1</link></item>"
TWO = "<item><title>Two</title><description><![CDATA[<p>Ends in </item></rss> here</p>]]></description></item>"


def titles(feed):
    return [entry.title for entry in feed.entries]


def test_a_channel_describes_its_blog(rss, read):
    feed = read(
        rss(
            channel="""<image><title>Logo</title><url>/logo.png</url><link>https://cdn.example/</link></image>
            <title>Tea &amp;amp; rain</title><link>https://hill.example/</link><language>si-LK</language>
            <description>&lt;b&gt;Notes&lt;/b&gt; from the hills</description>
            <atom:link rel="self" href="https://hill.example/rss"/><atom:link rel="hub" href="https://hub.example/"/>"""
        ),
        url="https://hill.example/rss",
    )
    assert feed.title == "Tea & rain"
    assert feed.description == "Notes from the hills"
    assert feed.language == "si"
    assert feed.site_url == "https://hill.example/"
    assert feed.icon_url == "https://hill.example/logo.png"
    assert feed.self_url == "https://hill.example/rss"
    assert feed.hub_url == "https://hub.example/"
    assert feed.entries == ()
    assert feed.cut_off is False


@pytest.mark.parametrize(
    ("channel", "hints"),
    [
        ("<ttl>90</ttl>", PollingHints(5400)),
        ("<ttl>soon</ttl>", PollingHints()),
        ("<sy:updatePeriod>\n hourly </sy:updatePeriod><sy:updateFrequency>1</sy:updateFrequency>", PollingHints()),
        ("<sy:updatePeriod>daily</sy:updatePeriod><sy:updateFrequency>2</sy:updateFrequency>", PollingHints(43200)),
        ("<sy:updatePeriod>daily</sy:updatePeriod><sy:updateFrequency>24</sy:updateFrequency>", PollingHints()),
        ("<skipHours><hour>3</hour><hour>24</hour><hour>99</hour></skipHours>", PollingHints(skip_hours=(0, 3))),
        ("<skipDays><day>Sunday</day><day>Monday</day></skipDays>", PollingHints(skip_days=(0, 6))),
    ],
)
def test_a_channel_says_how_often_to_poll(rss, read, channel, hints):
    assert read(rss(channel=channel)).hints == hints


def test_rdf_is_read(read):
    feed = read(
        """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/"
        xmlns:d="http://purl.org/dc/elements/1.1/"><channel><title>Old</title><items><rdf:Seq/></items></channel>
        <item rdf:about="https://old.example/1"><title>One</title><d:date>2004-05-06</d:date></item></rdf:RDF>"""
    )
    (entry,) = feed.entries
    assert feed.title == "Old"
    assert entry.url == "https://old.example/1"
    assert entry.date_is_edit_time is False
    assert entry.published_at == datetime(2004, 5, 6, tzinfo=UTC)


def test_atom_may_have_a_prefix(read):
    feed = '<a:feed xmlns:a="http://www.w3.org/2005/Atom"><a:entry><a:title>One</a:title></a:entry></a:feed>'
    assert titles(read(feed)) == ["One"]


def test_json_feed_is_read_whatever_types_it_holds(read):
    items = [
        {"id": 7, "url": "/7", "content_text": "1 < 2\ud800\0", "authors": {"name": "Mala"}, "tags": ["a", None]},
        {"id": "https://j.example/8", "title": ["?"], "image": "8.png", "date_modified": "2022-01-02T03:04:05Z"},
        "stray",
    ]
    head = {"version": "https://jsonfeed.org/version/1.1", "home_page_url": "https://j.example/"}
    first, second = read("<b>Notice</b>" + json.dumps({**head, "author": {"name": "Ravi"}, "items": items})).entries
    assert first.guid == "7"
    assert first.url == "https://j.example/7"
    assert first.author == "Mala"
    assert first.tags == ("a",)
    assert first.title == "1 < 2"
    assert first.content_html == "<p>1 &lt; 2</p>"
    assert second.author == "Ravi"
    assert second.image_url == "https://j.example/8.png"
    assert second.date_is_edit_time is True


@pytest.mark.parametrize(
    "page",
    [
        "<!DOCTYPE html><html><body>Checking your browser</body></html>",
        '<?xml version="1.0"?><html><body><rdf:RDF><item>trackback</item></rdf:RDF></body></html>',
        '<html><textarea><?xml version="1.0"?><rss><channel></channel></rss></textarea></html>',
        "<h1>Moved</h1>",
    ],
)
def test_a_web_page_is_told_apart(read, page):
    with pytest.raises(NotAFeed):
        read(page)


@pytest.mark.parametrize("body", ["", "OK", '{"error": 1}', '{"a":' * 9000, '<?xml version="1.0"?><urlset/>'])
def test_other_bodies_are_plain_errors(read, body):
    with pytest.raises(FeedError) as raised:
        read(body)
    assert not isinstance(raised.value, NotAFeed)


@pytest.mark.parametrize(("encoding", "title"), [("koi8-r", "Утро"), ("shift_jis", "朝"), ("utf-16", "උදේ")])
def test_the_declared_encoding_is_used(rss, read, encoding, title):
    document = "\n" + rss(f"<item><title>{title}</title></item>").replace("utf-8", encoding)
    assert titles(read(document.encode(encoding))) == [title]


def test_warnings_and_a_stray_byte_leave_the_text_intact(rss, read):
    body = rss("<item><title>අද වැසි</title><description>@</description></item>").encode().replace(b"@", b"\xe0")
    assert titles(read(b"<b>Notice</b>: line 4<br>" + body + b"<b>Warning</b>")) == ["අද වැසි"]


def test_a_document_cut_anywhere_gives_only_whole_items(rss, read):
    document = rss(ONE + TWO)
    whole = read(document).entries
    for length in range(document.index("<item>"), len(document)):
        feed = read(document[:length])
        assert feed.cut_off
        assert feed.entries == whole[: (ONE in document[:length]) + (TWO in document[:length])]


def test_cut_off_json_gives_only_whole_items(read):
    feed = read('{"version": "https://jsonfeed.org/version/1", "items": [{"title": "One"}, {"title": "Tw')
    assert titles(feed) == ["One"]
    assert feed.cut_off is True


def test_a_stray_comma_does_not_cut_json_off(read):
    feed = read('{"version": "https://jsonfeed.org/version/1", "items": [{"title": "One"},]}')
    assert titles(feed) == ["One"]
    assert feed.cut_off is False


def test_a_missing_end_tag_loses_no_other_item(rss, read):
    feed = read(rss("<item><title>Open</title><br><link>/0" + ONE + "<!-- <item><title>No</title></item> -->"))
    assert titles(feed) == ["Open", "One"]
    assert feed.cut_off is False


@pytest.mark.parametrize("name", ["summary", "content"])
@pytest.mark.parametrize(
    "nested",
    ["<{0}>a</{0}>", "<{0}><{0}>a</{0}></{0}><{0} id='b'>b</{0}>", "<{0}/>", "<!-- <{0}> -->", "<![CDATA[<{0}>]]>"],
)
def test_an_element_inside_one_of_its_name_does_not_end_it(entry, name, nested):
    text = f'<div xmlns="http://www.w3.org/1999/xhtml">{nested.format(name)}<p>The ending.</p></div>'
    found = entry(f'<{name} type="xhtml">{text}</{name}><title>Folded</title>')
    assert "The ending." in found.content_html
    assert found.title == "Folded"


def test_a_title_inside_a_title_does_not_end_it(entry):
    found = entry('<title type="xhtml"><div>Tea <svg><title>Cup</title></svg> at four</div></title>')
    assert found.title.endswith("at four")


def test_a_tag_that_is_never_closed_does_not_keep_its_element_open(item):
    found = item("<description>On the <description> tag</description><title>Tags</title><link>/tags</link>")
    assert found.title == "Tags"
    assert found.url == "https://hill.example/tags"


def test_a_half_item_stays_out_though_the_document_is_closed(rss, read):
    feed = read(rss(ONE + "<item><title>Ha"))
    assert titles(feed) == ["One"]
    assert feed.cut_off is True


def test_the_newest_thousand_are_kept_wherever_they_stand(rss, read):
    days = (datetime(2020, 1, 1, tzinfo=UTC) + timedelta(days=n) for n in range(1003))
    items = (f"<item><title>{n}</title><pubDate>{day:%d %b %Y}</pubDate></item>" for n, day in enumerate(days))
    feed = read(rss("".join(items)))
    assert titles(feed) == [str(n) for n in range(3, 1003)]
    assert feed.over_limit == 3


def test_known_items_are_not_cleaned_again(rss, read):
    (one,) = read(rss(ONE)).entries
    later = rss("<lastBuildDate>today</lastBuildDate>" + TWO + ONE)
    feed = read(later, url="https://moved.example/rss", known={one.source_hash})
    assert feed.entries == read(later).entries[:1]
    assert feed.unchanged == (one.source_hash,)


@pytest.mark.parametrize("channel", ["<link>https://new.example/</link>", "<dc:creator>Mala</dc:creator>"])
def test_a_source_hash_follows_what_the_item_takes_from_its_channel(rss, read, channel):
    assert read(rss(ONE, channel="")).entries[0].source_hash != read(rss(ONE, channel=channel)).entries[0].source_hash


def test_a_source_hash_is_the_same_in_another_process(rss, read):
    script = (
        "import sys; from aggregator.feeds.reading import read_feed;"
        "print(read_feed(sys.stdin.buffer.read(), url='https://a.example/').entries[0].source_hash)"
    )
    other = subprocess.run([sys.executable, "-c", script], input=rss(ONE), text=True, capture_output=True, check=True)
    assert int(other.stdout) == read(rss(ONE)).entries[0].source_hash


def test_items_read_apart_agree_with_a_whole_parse(rss, read):
    document = rss(
        """<item><title>A</title><link>https://hill.example/a?x=1&amp;y=2</link><guid isPermaLink="false">a</guid>
        <description><![CDATA[<p>Tea</p>]]></description><source url="https://s.example/">Else</source></item>
        <!-- <item><title>Draft</title></item> -->
        <item
        ><description>&lt;p&gt;Rain&lt;/p&gt;</description>
        <title>B</title><guid>https://hill.example/b</guid></item >"""
    )
    whole = feedparser.parse(io.BytesIO(document.encode())).entries
    assert [(e.title, e.url, e.guid, e.content_html) for e in read(document).entries] == [
        (e.title, e.link, e.id, e.summary) for e in whole
    ]


def test_declared_entities_are_neither_expanded_nor_loaded(read, tmp_path):
    secret = tmp_path / "secret"
    secret.write_text("private")
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    doctype = f'<!DOCTYPE rss [<!ENTITY e0 "ha">{laughs}<!ENTITY file SYSTEM "{secret.as_uri()}">]>'
    document = f"{doctype}<rss><channel><item><title>&e12; &file;</title></item></channel></rss>"
    assert titles(read(document)) == ["&e12; &file;"]


def test_deep_nesting_is_passed_over(item):
    assert item("<author>" * 20_000 + "</author>" * 20_000 + "<title>Deep</title>").title == "Deep"


def test_one_stray_byte_in_a_feed_that_names_no_encoding_spoils_nothing_else():
    body = "<rss><channel><item><title>අද කාලගුණය</title><description>වැසි@</description></item></channel></rss>"
    feed = read_feed(body.encode().replace(b"@", b"\xe0"), url="https://hill.example/feed")
    assert feed.entries[0].title == "අද කාලගුණය"
    assert feed.entries[0].text == "වැසි\ufffd"


def test_dates_are_kept_to_the_second():
    body = b"<rss><channel><item><title>A</title><pubDate>2020-03-02T08:00:00.001Z</pubDate></item></channel></rss>"
    assert read_feed(body, url="https://hill.example/feed").entries[0].published_at == datetime(
        2020, 3, 2, 8, tzinfo=UTC
    )


@pytest.mark.parametrize(
    ("document", "source_hash"),
    [
        (
            "<rss><channel><link>https://hill.example/</link><item><title>A</title></item></channel></rss>",
            6647406246492513343,
        ),
        ('{"title": "Hill notes", "items": [{"title": "A"}]}', 6066401857326814028),
    ],
    ids=["xml", "json"],
)
def test_source_hashes_stay_the_same_from_release_to_release(read, document, source_hash):
    """They are stored, and a post is recognised by its hash when new rules read its feed again."""
    assert read(document).entries[0].source_hash == source_hash
