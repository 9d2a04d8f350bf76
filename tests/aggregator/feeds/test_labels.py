"""A feed states its own encoding, language, base and address, and may be wrong about each."""

import pytest

from tests.support import sites

TITLE = "Зимняя рыбалка"


def document(label, more=""):
    declaration = f'<?xml version="1.0" encoding="{label}"?>' if label else ""
    return f"{declaration}<rss><item><title>{TITLE}</title><description>{more}</description></item></rss>"


@pytest.mark.parametrize(
    ("written", "declared", "served"),
    [
        ("utf-8", "UTF-8", "ISO-8859-1"),
        ("cp1251", "windows-1251", "utf-8"),
        ("koi8-r", "", "KOI8-R"),
        ("koi8-r", "no-such", "KOI8-R"),
        ("cp1251", "utf-16", "windows-1251"),
        ("utf-16", "UTF-8", "ISO-8859-1"),
        ("utf-8", "", ""),
    ],
)
def test_the_mark_outranks_the_declaration_and_that_the_header(read, written, declared, served):
    body = document(declared, '<![CDATA[<meta charset="iso-8859-2">]]>').encode(written)
    feed = read(body, content_type=f"text/xml; charset={served}")
    assert feed.entries[0].title == TITLE
    assert feed.undecoded == ""


@pytest.mark.parametrize(("written", "label"), [("utf-8", ""), ("utf-8", "UTF-8"), ("shift_jis", "Shift_JIS")])
def test_one_bad_byte_harms_no_other_text_and_the_poll_log_names_the_label(blog, api, written, label):
    blog.answer(document(label, "a@...").encode(written).replace(b"@", b"\xe0"))
    (poll,) = api.get(f"blogs/{blog.id}/polls/")["results"]
    assert blog.titles == [TITLE]
    assert blog.posts[0].excerpt == "a\ufffd..."
    assert blog.row.health.last_error == ""
    assert poll["entries"][0]["action"] == "undecoded"
    assert f"as {label or 'UTF-8'}," in poll["entries"][0]["why"]


def test_a_replacement_character_that_the_feed_wrote_is_no_fault_of_decoding(read):
    assert not read(document("UTF-8", "\ufffd")).undecoded


def test_short_titles_take_their_blogs_language(blog):
    titles = ["Prawn curry", "Prawn curry and pol sambol", "What we cooked when the power was off"]
    blog.publish(*(sites.item(title, text=title) for title in titles))
    assert {post.language for post in blog.posts} == {"en"}


@pytest.mark.parametrize(("declared", "language"), [("ms-MY", "ms"), ("en-US", "id")])
def test_a_declared_language_decides_between_lookalike_languages(read, rss, declared, language):
    text = "Hari ini saya masak nasi goreng untuk keluarga. Bahan yang digunakan sangat mudah dan semua orang suka."
    assert (
        read(rss(f"<language>{declared}</language><item><title>{text}</title></item>")).entries[0].language == language
    )


@pytest.mark.parametrize(("declared", "hour"), [("zh-CN", 10), ("en-US", 0)])
def test_a_declared_language_decides_what_a_zones_name_means(read, rss, declared, hour):
    feed = rss(f"<language>{declared}</language><item><title>T</title><pubDate>2 Mar 2020 18:00 CST</pubDate></item>")
    assert read(feed).entries[0].published_at.hour == hour


def test_an_entry_may_state_its_language_and_name_its_author_at_its_source(read, atom):
    source = "<source><title>Other</title><author><name>Ann</name></author></source>"
    (entry,) = read(atom(f'<entry xml:lang="fr-CA"><title>Thé</title>{source}</entry>', 'xml:lang="en"')).entries
    assert entry.title == "Thé"
    assert entry.language == "fr"
    assert entry.author == "Ann"


def test_a_channel_may_state_the_base(read):
    feed = '<rss><channel xml:base="https://b.example/x/"><item><link>1</link></item></channel></rss>'
    assert read(feed).entries[0].url == "https://b.example/x/1"


@pytest.mark.parametrize("local", ["http://localhost:4000", "http://0.0.0.0:1313", "http://ann.local"])
def test_a_build_with_the_development_servers_address_spoils_no_link(blog, local):
    def build(origin, *titles):
        text = f'<img src="{origin}/a.jpg"> Open http://localhost:4000/ to see it.'
        return [sites.item(title, f"{origin}/{title}", guid=f"{origin}/{title}", text=text) for title in titles]

    before = blog.publish(*build("https://blog.example", "old")).posts[0]
    new, old = blog.publish(*build(local, "new", "old"), site=f"{local}/").posts
    assert old.pk == before.pk
    assert old.updated_at == before.updated_at
    assert blog.row.url == "https://blog.example/"
    assert new.url == "https://blog.example/new"
    assert new.image_url == "https://blog.example/a.jpg"
    assert new.excerpt == "Open http://localhost:4000/ to see it."
