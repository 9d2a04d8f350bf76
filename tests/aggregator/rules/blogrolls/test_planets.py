"""The lists that planets keep are read, in each of their formats."""

import json
from codecs import BOM_UTF8
from dataclasses import replace

import pytest

from aggregator.rules.blogrolls.documents import write_yaml
from aggregator.rules.blogrolls.opml import write_opml
from aggregator.rules.blogrolls.parsing import read_list
from aggregator.rules.blogrolls.results import Fault, ListedBlog, ListError

FACES = "https://planet.example/faces/"
ANN = ListedBlog(
    "https://a.example/feed",
    "Ann, අනා",
    "https://a.example/",
    ("Food", "Tea"),
    "",
    "no",
    FACES + "ann@2x.png",
    "ann",
    "7",
)
BO = ListedBlog("https://b.example/rss", "Bo", key="bo", paused=True)
FORMATS = {
    "pluto": """title = Ours
[7]
  title = Ann, අනා   # since 2009
  feed = https://a.example/feed
   link = https://a.example/
  location = no
  avatar = ann@2x.png
  author = member irc:ann
  tags = Food, Tea
  email = ann@mail.example
[bo]
  name: Bo
  feed_url: https://b.example/rss
  disabled: yes""",
    "json": json.dumps(
        [
            {"id": 7, "name": ANN.name, "feed": ANN.feed_url, "url": ANN.url, "logo": "ann@2x.png", "twitter": "ann"}
            | {
                "tags": ["Food", "Tea"],
                "languages": {"available": ["no_no"], "main": "no_no"},
                "email": "ann@mail.example",
            },
            {"shortname": "bo", "title": "Bo", "url": BO.feed_url, "is_active": False, "logo": ""},
        ]
    ),
    "yaml": """# ours
- id: 7
  name: Ann, අනා
  url: https://a.example/feed
  website: https://a.example/
  lang: no
  face: ann@2x.png
  nick: ann
  groups: [Food, Tea]
  email: ann@mail.example
- {id: bo, name: Bo, url: "https://b.example/rss", disabled: true, face: ~}""",
    "yaml by key": """planet: {url: "https://planet.example/"}
feeds:
  7:
    name: Ann, අනා
    rss: https://a.example/feed
    link: https://a.example/
    language: no
    avatar: ann@2x.png
    github: ann
    category: Food; Tea
    email: ann@mail.example
  bo: {title: Bo, rss: "https://b.example/rss", enabled: off}""",
    "toml": """title = "Ours"
[[blogs]]
key = "7"
name = "Ann, අනා"
feedUrl = "https://a.example/feed"
homepage = "https://a.example/"
language = "no"
image = "ann@2x.png"
handle = "ann"
tags = ["Food", "Tea"]
email = "ann@mail.example"
[[blogs]]
key = "bo"
name = "Bo"
feedUrl = "https://b.example/rss"
active = false""",
    "csv": """Our members
ID, Blog name, RSS feed, Address, Language, Face, Nick, Tags, Status, Email
7, "Ann, අනා", https://a.example/feed, https://a.example/, no, ann@2x.png, ann, Food; Tea, , ann@mail.example

bo, Bo, , https://b.example/rss, , , , , paused""",
    "semicolons": """sep=;
id;name;feed_url;link;language;face;nick;tags;paused;email;
7;Ann, අනා;https://a.example/feed;https://a.example/;no;ann@2x.png;ann;Food, Tea;;ann@mail.example;
;;;;;;;;;;
bo;Bo;https://b.example/rss;;;;;;TRUE;;""",
}


def read(text):
    return read_list(text.encode(), FACES)


@pytest.mark.parametrize("list_format", FORMATS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_format_gives_the_same_members_and_reports_the_email_that_it_leaves(list_format, encoding):
    found = read_list(FORMATS[list_format].replace("\n", "\r\n").encode(encoding), FACES)
    assert found.blogs == (ANN, BO)
    assert found.skipped == ()
    assert "email: 1 time" in map(str.lower, found.unused)
    assert "mail.example" not in repr(found)


@pytest.mark.parametrize("write", [write_yaml, lambda blogs: write_opml(blogs, "Ours").decode()])
def test_what_we_write_reads_back_the_same(write):
    rules = {"filter": ' a"b <c> &amp; \n(?i)d', "exclude": "null", "only_tags": ("C++", "x y"), "excerpt_only": True}
    blogs = (replace(ANN, description="Tea & <things>", **rules), replace(BO, name="no"))
    assert read(write(blogs)).blogs == blogs


def test_venuss_filters_fall_back_from_a_feed_to_the_default_to_the_planet():
    found = read(
        "[Planet]\nname = Ours\nfilter = planet\nexclude = spam ; not this\n[DEFAULT]\nfilter = default\n"
        "facewidth = 9\n"
        "[https://a.example/]\n"
        '[https://b.example/]\nfilter = (lisp|\\(defn-? )\n  [Cc]lojure\n  a: "b"\nexclude =\n'
        "[https://lists.example/all.opml]\ncontent_type = opml\n[excerpt.py]\nwidth = 5\n"
    )
    assert [(blog.filter, blog.exclude) for blog in found.blogs] == [
        ("default", "spam"),
        ('(lisp|\\(defn-? )\n[Cc]lojure\na: "b"', ""),
    ]
    assert found.unused == ("facewidth: 2 times", "the planet's own name: 1 time", "the section [excerpt.py]: 1 time")
    assert [str(skipped) for skipped in found.skipped] == ["line 14: It points to another list, which is not fetched."]


def test_plutos_includes_are_terms_in_any_case_and_its_location_may_be_a_place():
    found = read("[a]\n feed = https://a.example/\n includes = ruby, github pages|gem\n location = UK\n")
    assert found.blogs == (ListedBlog("https://a.example/", key="a", filter="(?i)ruby|github pages|gem"),)
    assert found.unused == ("location (a place, not a language's code): 1 time",)


def test_rules_at_the_top_of_a_document_are_its_records_defaults():
    found = read(
        'filter = "tea"\n[a]\nfeed = "https://a.example/"\n[b]\nfeed = "https://b.example/"\nfilter = ["x", "y"]'
    )
    assert [(blog.key, blog.filter) for blog in found.blogs] == [("a", "tea"), ("b", "x\ny")]


@pytest.mark.parametrize(
    "text",
    [
        '["https://a.example/", "https://b.example/"]',
        '{"Ann": "https://a.example/", "Bo": "https://b.example/"}',
        '{"https://a.example/": {"name": "Ann"}, "https://b.example/": {}}',
        '{"version": 1, "data": {"feeds": [{"url": "https://a.example/"}, "https://b.example/"]}}',
        "---\nfeeds:\n  - https://a.example/\n  - https://b.example/\n",
        'feeds = [\n  "https://a.example/",\n  "https://b.example/",\n]',
        "# name, feed\nblog:\n  - tags: [tea, site, rain]\n    url: https://a.example/\n  - url: https://b.example/",
        "#,name,feed\n1,Ann,https://a.example/\n2,Bo,https://b.example/",
        "[https://a.example/]\nfilter = [\"']tea\n[https://b.example/]",
        "a.example/\n---\nb.example/",
        "url\nhttps://a.example/\nhttps://b.example/",
        "feed\tname\na.example/\tAnn\nb.example/\tBo",
        "Our blogs\nhttps://a.example/\nhttps://b.example/\nNote: https://c.example/ left",
    ],
)
def test_records_are_found_wherever_a_file_keeps_them(text):
    assert [blog.feed_url for blog in read(text).blogs] == ["https://a.example/", "https://b.example/"]


def test_an_email_address_is_stored_under_no_column():
    record = {"name": "Ann <ann@mail.example>", "tags": "a@mail.example, Tea", "about": "Write to:ann@mail.example"}
    record |= dict.fromkeys(("id", "nick", "avatar", "link"), "ann@mail.example")
    (blog,) = read(json.dumps([record | {"feed": "https://a.example/", "mastodon": "@ann@social.example"}])).blogs
    assert blog == ListedBlog("https://a.example/", "Ann", "", ("Tea",), "Write to:", handle="@ann@social.example")


def test_a_value_that_cannot_be_used_is_reported_with_its_cause():
    table = "feed,name,language,face,active\nhttps://a.example/,Zoé,English,zoe.png,perhaps\n"
    found = read_list(BOM_UTF8 + table.encode("cp1252"))
    assert found.blogs == (ListedBlog("https://a.example/"),)
    assert [word in line for word, line in zip(("UTF-8", "code", "FACES_URL", "yes"), found.unused, strict=True)] == [
        1
    ] * 4


def test_a_whole_number_is_the_same_key_with_or_without_a_point():
    assert read('[{"id": 7.0, "feed": "https://a.example/"}]').blogs[0].key == "7"


def test_a_spreadsheets_own_encoding_is_read_and_named():
    found = read_list("feed;name\nhttps://a.example/;Zoé et Chloé\n".encode("cp1252"))
    assert found.blogs[0].name == "Zoé et Chloé"
    assert "cp1252" in found.guess


def test_an_entry_that_cannot_be_read_is_skipped_and_a_bad_pattern_is_named():
    found = read(
        "name,feed,filter\nAnn, of Kandy,https://a.example/,x\nBo,,\nCy,https://c.example/,(?=x)\nDi,d.example,"
    )
    assert [blog.name for blog in found.blogs] == ["Di"]
    assert [(skipped.where, skipped.fault) for skipped in found.skipped] == [
        ("line 2", Fault.ENTRY),
        ("line 3", Fault.ENTRY),
        ("line 4", Fault.LIST),
    ]
    assert all(words in found.skipped[2].reason for words in ("filter", "c.example", "(?=x)", "Look-arounds"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[{"feed": "https://a.example/"},', "JSON is broken"),
        ('{"a": {"feed": "https://a.example/"}, "a": {"feed": "https://b.example/"}}', "“a” twice"),
        ("- name: Ann\n  url: https://a.example/\n  name: Bo\n  url: https://b.example/", "dash missing"),
        ("- url: https://a.example/\n name: Ann", "YAML is broken.*line 2"),
        ("- url: https://a.example/\n  exclude: *spam", "Line 2.*&spam.*quotes"),
        ("- &ann {url: 'https://a.example/', tags: *ann}\n- url: https://b.example/", "Line 1.*&ann"),
        ("- url: https://a.example/\n  name: {{ site }}", "Line 2.*where a name should"),
        ('[[feeds]]\nurl = "https://a.example/', "TOML is broken"),
        ('name,feed\n"Ann,https://a.example/\nBo,https://b.example/', "Line 2.*quote"),
        ("https://a.example/,Ann\nhttps://b.example/,Bo", "header row"),
        ('{"version": "https://jsonfeed.org/version/1", "items": [{"url": "https://a.example/1"}]}', "a feed"),
        ("---\n" + "- " * 100_000, "deeply"),
        ('[{"a":' * 100_000, "deeply"),
        ("name,feed\n", "not a list"),
        ('// Ours\n[\n  {\n    "feed": "https://a.example/"\n  }\n]', "JSON is broken.*line 1"),
        ("name,feed\nA\0nn,https://a.example/", "Line 2.*NUL"),
        ('[planet]\nname = Ours\n[[feeds]]\nurl = "https://a.example/"', "Line 3 is TOML"),
    ],
    ids=lambda value: value[:20],
)
def test_a_broken_file_is_refused_with_its_cause(text, cause):
    with pytest.raises(ListError, match=cause):
        read(text)


def test_yaml_that_repeats_itself_without_end_is_read_once():
    levels = "".join(f"l{n + 1}: &l{n + 1} [{', '.join([f'*l{n}'] * 9)}]\n" for n in range(15))
    found = read(
        f"---\nl0: &l0 [{{url: 'https://a.example/'}}]\n{levels}z: [{{url: 'https://b.example/', tags: *l15}}]"
    )
    assert [blog.feed_url for blog in found.blogs] == ["https://a.example/", "https://b.example/"]
