"""A list's format is detected by its structure, whatever its values say."""

import csv
import json
from dataclasses import replace
from io import StringIO

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from aggregator.core.errors import Invalid
from aggregator.core.text import clean_line, without_emails
from aggregator.models import Blog
from aggregator.rules.blogrolls.documents import write_yaml
from aggregator.rules.blogrolls.opml import write_opml
from aggregator.rules.blogrolls.parsing import read_list
from aggregator.rules.blogrolls.results import BlogList, ListedBlog, ListError
from aggregator.store.blogs import editing
from tests.support.commands import command

A = "https://a.example/feed"
B = "https://b.example/feed"
LOOKALIKES = [
    '<outline xmlUrl="https://spam.example/feed"/></opml>',
    "[https://spam.example/feed]",
    "https://spam.example/feed",
    "- feed: https://spam.example/feed",
    "feed = https://spam.example/feed",
    "[[feeds]]",
    "[planet]",
    "feeds = ['x']",
    "name,feed",
    '<meta charset="koi8-r">',
    '<?xml version="1.0" encoding="koi8-r"?>',
]
PIECES = [
    *LOOKALIKES,
    *("<!--", "-->", "<![CDATA[", "]]>", "<b>", "</b>", "&amp;", "&#10;", "&lt;", "---", "...", "null", "no", "<<"),
    *"\n\r\t \"'\\#;,|:=~&*!%@`{}<>é\x1a\x85\xa0\u2028\ufeff\ufffd😀",
]
WRITERS = {"yaml": lambda blogs: write_yaml(blogs).encode(), "opml": lambda blogs: write_opml(blogs, "Ours")}

typed = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=5).map("".join)
prose = typed.map(clean_line).filter(lambda text: without_emails(text) == text)  # A list never brings in emails.


def stored(field, value):
    """Returns what a blog holds once its owner has sent this value, which may be refused."""
    try:
        return editing.checked_fields({field: value})[field]
    except Invalid:
        return ""


@st.composite
def members(draw):
    blogs = []
    for number in range(draw(st.integers(0, 3))):
        site = f"https://{number}.example"
        patterns = st.lists(typed, max_size=3).map("\n".join)
        blog = ListedBlog(
            stored("url", f"{site}/feed/{draw(typed)}") or f"{site}/feed",
            **{field: draw(prose) for field in ("name", "description")},
            **{field: draw(prose)[:100].strip() for field in ("handle", "key")},
            **{field: stored(field, f"{site}/page/{draw(typed)}") for field in ("url", "image_url")},
            **{field: stored(field, draw(patterns)) for field in ("filter", "exclude")},
            **{field: draw(st.sampled_from([None, True])) for field in ("excerpt_only", "paused")},
            language=stored("language", draw(st.sampled_from(["no", "si"]) | typed)),
            only_tags=tuple(stored("only_tags", draw(st.lists(typed.map(clean_line), max_size=2)))),
            groups=tuple(sorted({name[:200].strip() for name in draw(st.lists(prose, max_size=2))} - {""})),
        )
        blogs.append(blog)
    return blogs


def feeds(text):
    return [blog.feed_url for blog in read_list(text.encode()).blogs]


@pytest.mark.parametrize("list_format", WRITERS)
@settings(max_examples=100)
@given(blogs=members())
@example(blogs=[ListedBlog(A, name=LOOKALIKES[0]), ListedBlog(B, exclude=f"a\n{LOOKALIKES[1]}\nb")])
@example(blogs=[ListedBlog(A, name='<meta charset="koi8-r"> é', description="<b>Tea</b> &amp; " * 99 + "rain")])
@example(blogs=[ListedBlog(A, name="\ufffd", exclude="\ufffd")])
def test_an_export_reads_back_the_same_whatever_its_members_have_typed(list_format, blogs):
    found = read_list(WRITERS[list_format](blogs))
    # OPML has the blogs in the order of its folders.
    in_order = [replace(blog, groups=tuple(sorted(blog.groups))) for blog in found.blogs]
    in_order.sort(key=lambda blog: blog.feed_url)
    assert replace(found, blogs=tuple(in_order)) == BlogList(tuple(blogs))


@pytest.mark.parametrize("list_format", WRITERS)
def test_applying_an_export_keeps_the_members_whatever_an_owner_has_typed(member, tmp_path, list_format):
    ann = member()
    bo = member()
    editing.edit(ann.id, name=LOOKALIKES[0], description="<b>Tea</b> &amp; rain")
    editing.edit(bo.id, exclude=f"cats\n{LOOKALIKES[1]}\n\ufffd")
    (tmp_path / "list").write_text(command("export", "--format", list_format))
    assert command("apply", tmp_path / "list") == "0 added, 0 changed, 0 hidden, 2 unchanged\n"
    assert set(Blog.objects.public().values_list("feed_url", flat=True)) == {ann.url, bo.url}


def as_csv(value):
    table = StringIO()
    csv.writer(table).writerows([["note", "feed"], [f"One\n{value}\nTwo", A], [value, B]])
    return table.getvalue()


HOLDERS = {
    "csv": as_csv,
    "json": lambda value: json.dumps({"note": value, "blogs": [{"feed": A, "note": value}, {"feed": B}]}),
    "yaml": lambda value: f"note: |\n  {value}\nblogs:\n- feed: {A}\n  note: >\n    {value}\n- feed: {B}",
    "toml": lambda value: f"note = '''\n{value}\n'''\n[a]\nfeed = '{A}'\n[b]\nfeed = '{B}'",
    "venus": lambda value: f"[{A}]\nnote = {value}\n[{B}]",
    "pluto": lambda value: f"title = Ours, {value}\n[a]\n  note = {value}\n  feed = {A}\n[b]\n  feed = {B}",
    "lines": lambda value: f"# {value}\n{A} # {value}\n{B}",
}


@pytest.mark.parametrize("list_format", HOLDERS)
def test_a_value_that_looks_like_another_format_is_only_a_value(list_format):
    assert {value: feeds(HOLDERS[list_format](value)) for value in LOOKALIKES} == {
        value: [A, B] for value in LOOKALIKES
    }


@pytest.mark.parametrize("around", ["<rss><channel><item><![CDATA[{}]]></item></channel></rss>", "<html><pre>{}"])
def test_a_feed_or_a_page_that_quotes_opml_is_no_list(around):
    with pytest.raises(ListError, match="not a list"):
        feeds(around.format(f"<opml>{LOOKALIKES[0]}"))


@pytest.mark.parametrize(
    "text",
    [
        f'- {{name: Ann, feed: "{A}"}}\n- {{name: Bo, feed: "{B}", paused: true}}',
        f'- {A}\n- {{name: Bo, feed: "{B}"}}',
        f"-\n  feed:\n    {A}\n-\n  feed:\n    {B}",
        f"exclude:\n- spam.example\nfeeds:\n- {A}\n- {B}",
        f'feeds: ["{A}", "{B}"]',
        f"Ann: {A}\nBo: {B}",
        f"{A}: Ann\n{B}: Bo",
        f"Our blogs:\n  {A}\n  {B}",
        "Our blogs:\n- a.example/feed\n- b.example/feed",
        f"Note: ours\n{A}\n{B}",
        f"[Friends]\n{A}\n{B}",
        f"<{A}>\n<{B}>",
        f"Members: 2024\n;name;feed\n1;Ann;{A}\n2;Bo;{B}",
        f"title: Ours\nlink: https://planet.example/\n[blog]\nfeed: {A}\n[b]\nfeed: {B}",
    ],
)
def test_formats_that_begin_alike_are_told_apart(text):
    assert feeds(text) == [A, B]


OWN = {"atom": "https://planet.example/atom.xml", "rss": "https://planet.example/rss20.xml"}


@pytest.mark.parametrize(
    "beside",
    [
        {"feeds": OWN},
        {"formats": {"Atom 1.0": OWN["atom"], "RSS 2.0": OWN["rss"]}},
        {"community": {"name": "Ours", "feeds": OWN}},
        {"planet": {"name": "Ours", "feeds": list(OWN.values())}},
        {"site": {"url": "https://planet.example/", "feeds": [{"url": OWN["atom"]}]}},
    ],
    ids=lambda beside: next(iter(beside)),
)
@pytest.mark.parametrize("blogs", [[{"feed": A}, {"feed": B}], {"ann": {"feed": A}, "bo": {"feed": B}}, [A, B]])
def test_a_planets_own_feeds_beside_its_members_are_reported_and_left(beside, blogs):
    found = read_list(json.dumps(beside | {"members": blogs}).encode())
    assert [blog.feed_url for blog in found.blogs] == [A, B]
    assert found.unused


@pytest.mark.parametrize(
    "document",
    [
        {"planet": {"link": "https://planet.example/", "feeds": [A, B]}, "theme": {"colour": "red"}},
        {"self": OWN, "members": {"Ann": A, "Bo": B}},
        {"Tea": [A], "Food": {"bo": {"feed": B}}},
        {"ann": {"feed": A}, "bo": {"feed": B, "languages": {"main": "si"}}, "cy": {"languages": {"main": "si"}}},
    ],
)
def test_members_are_found_among_a_documents_other_objects(document):
    assert feeds(json.dumps(document)) == [A, B]
