import json
from dataclasses import astuple

import feedparser
import pytest

from aggregator.feeds.reading import read_feed
from tests.support import sites

H = "https://hill.example"
EPISODE = f'<enclosure url="{H}/1.mp3" length="1000" type="audio/mpeg"/><itunes:duration>1:02:03</itunes:duration>'


def picture(name, inner=""):
    return f'<media:content url="{H}/{name}" medium="image">{inner}</media:content>'


@pytest.mark.parametrize(
    ("fields", "attached"),
    [
        (EPISODE, [("/1.mp3", "audio/mpeg", 1000, 3723, None)]),
        (
            '<enclosure url="/1.ogg" length="-1"/><enclosure url="javascript:x"/>',
            [("/1.ogg", "audio/ogg", None, None, None)],
        ),
        (
            '<media:group><media:title>Clip</media:title><media:content url="/a.mp4" duration="9" fileSize="5"/>'
            '<media:content url="/a.webm"/></media:group>',
            [("/a.mp4", "video/mp4", 5, 9, "Clip")],
        ),
        (
            picture("a.jpg")
            + picture("a.jpg?w=300")
            + picture("b.png", "<media:description>A kite</media:description>"),
            [("/b.png", "image/png", None, None, "A kite")],
        ),
        (
            picture("a.jpg")
            + picture("b.jpg")
            + picture("avatar/c.jpg")
            + "<description>&lt;img src='/b-90x60.jpg'></description>",
            [],
        ),
        (
            EPISODE + "<description>&lt;audio src='/1.mp3?_=1'>&lt;/audio></description>",
            [("/1.mp3", "audio/mpeg", 1000, 3723, None)],
        ),
        ("<description>&lt;video>&lt;source src='/v'>&lt;/video></description>", [("/v", "video/*", None, None, None)]),
        ('<media:content url="/v/1" type="application/x-shockwave-flash"/>', []),
    ],
)
def test_audio_video_and_further_pictures_are_attached_once_each(item, fields, attached):
    entry = item(f"<title>T</title><link>{H}/p</link>{fields}")
    assert [astuple(attachment) for attachment in entry.attachments] == [(H + url, *rest) for url, *rest in attached]


@pytest.mark.parametrize("fields", [picture("a.jpg", "{0}") + picture("b.jpg", "{0}"), "{0}" + picture("a.jpg")])
def test_a_picture_that_is_rated_adult_is_left_out(item, fields):
    entry = item("<title>T</title>" + fields.format("<media:rating>adult</media:rating>"))
    assert entry.image_url == ""
    assert entry.attachments == ()


def test_an_episode_with_no_link_leads_to_its_audio_whatever_its_rating(item):
    assert item(f"<title>T</title><media:rating>adult</media:rating>{EPISODE}").url == f"{H}/1.mp3"


@pytest.mark.parametrize("feed_format", ["atom", "rss", "json"])
def test_our_own_feeds_carry_them(blog, client, feed_format):
    title = '<media:title>A "kite" &amp; a &lt;3</media:title>'
    blog.publish(sites.item("T", more=picture("a.jpg") + picture("b.jpg", title) + EPISODE))
    body = client.get(f"/api/v1/posts.{feed_format}").content
    if feed_format == "json":
        first, second = json.loads(body)["items"][0]["attachments"]
        assert first == {"url": f"{H}/b.jpg", "mime_type": "image/jpeg", "title": 'A "kite" & a <3'}
        assert second == {"url": f"{H}/1.mp3", "mime_type": "audio/mpeg", "size_in_bytes": 1000}
    else:
        parsed = feedparser.parse(body)
        assert not parsed.bozo
        assert parsed.entries[0].enclosures[0] == {
            "href": f"{H}/1.mp3",
            "length": "1000",
            "type": "audio/mpeg",
        }
    (again,) = read_feed(body, url=H).entries
    assert {again.image_url, *(file.url for file in again.attachments)} >= {f"{H}/b.jpg", f"{H}/1.mp3"}
