import gzip
import json

import pytest

from aggregator.core.errors import Invalid
from aggregator.feeds.topic_filters import FilterInput, TopicFilter, TopicRules, checked_rule
from aggregator.models import Blog, Post
from aggregator.operations.moderation import erasing
from aggregator.outputs.sync import snapshots
from aggregator.store.blogs import editing
from aggregator.store.changelog.recording import recording
from aggregator.store.posts import blog_work, topic_filtering
from tests.support.commands import command
from tests.support.sites import item, rss

HTML = '<p>A <a href="https://lisp.example/">link</a>, <img alt="a parrot" src="x"> &amp; <b>(</b><i>defn</i>\n f)</p>'
POST = FilterInput("Café notes", "Ann", ["Hill-Country"], "A summary", HTML)
ITEMS = (item("On tea", tags=["Drinks"]), item("On cats"), item("On green tea"))
LONG = "<p>" + "An opening that anyone may read. " * 12 + "</p><p>The murderer is the gardener.</p>"


@pytest.mark.parametrize(
    ("rules", "verdict"),
    [
        *(
            (TopicRules(pattern), "")
            for pattern in ("Cafe\u0301", "Ann", "Hill-C", "summary", "parrot", r"& \(defn f", "(?i)CAFÉ")
        ),
        *((TopicRules(pattern), "blog filter") for pattern in ("café", "lisp", "href", "notes\nnothing")),
        (TopicRules("notes\nlink"), ""),
        (TopicRules("notes", "nothing\nparrot"), "blog exclude"),
        (TopicRules(only_tags=("tea", "hill country")), ""),
        (TopicRules(only_tags=("hill",)), "blog only_tags"),
    ],
)
def test_rules_have_venuss_meaning(rules, verdict):
    assert TopicFilter(rules).verdict(POST) == verdict


def test_a_pattern_that_would_backtrack_for_ever_ends():
    rules = TopicRules(checked_rule("filter", "(a+)+b"))
    assert TopicFilter(rules).verdict(POST._replace(html="a" * 100_000)) == "blog filter"


@pytest.mark.parametrize("pattern", ["(", r"(a)\1", "(?!a)", "a.{1000}b", r"\pL{100}", "a" * 1001, "\btea\b"])
def test_a_bad_pattern_is_refused_by_name(pattern, blog, staff):
    with pytest.raises(Invalid):
        checked_rule("filter", pattern)
    assert (
        staff.expect(400, "PATCH", f"blogs/{blog.id}/", {"name": "New", "exclude": pattern})["parameter"] == "exclude"
    )
    assert blog.row.name != "New"


def test_a_poll_keeps_posts_out_and_its_log_says_by_which_rule(blog, api):
    editing.edit(blog.id, filter="tea", exclude="green")
    since = api.get("changes/")["cursor"]
    blog.publish(*ITEMS)
    assert api.titles() == ["On tea"]
    assert blog.row.post_count == 1
    assert [change["type"] for change in api.get(f"changes/?since={since}")["results"]].count("post.created") == 1
    entries = api.everything(f"blogs/{blog.id}/polls/")[0]["entries"]
    assert {entry["title"]: entry["why"] for entry in entries if entry["action"] == "filtered"} == {
        "On cats": "It does not match the blog's filter: tea",
        "On green tea": "It matches the blog's exclude: green",
    }


def test_changing_a_rule_takes_effect_on_posts_that_have_left_the_feed(blog, staff, api):
    blog.publish(*ITEMS).publish(item("Later", "https://blog.example/later"), *ITEMS[:1])
    staff.expect(200, "PATCH", f"posts/{blog.post('On cats').pk}/", {"hidden": True})
    for rules, titles in [
        ({"filter": "tea|cats"}, ["On tea", "On green tea"]),
        ({"only_tags": ["drinks"]}, ["On tea"]),
        ({"filter": None, "only_tags": []}, ["Later", "On tea", "On green tea"]),
    ]:
        assert staff.expect(200, "PATCH", f"blogs/{blog.id}/", rules)["post_count"] == len(titles)
        assert api.titles() == titles


def test_an_edit_moves_a_post_on_and_off_topic(blog):
    editing.edit(blog.id, filter="tea")
    assert [blog.publish(item("Notes", guid="1", text=text)).titles for text in ("cats", "tea", "dogs")] == [
        [],
        ["Notes"],
        [],
    ]


def test_the_sites_rules_hold_besides_a_blogs_own_and_stay_private(member, api):
    old = member().publish(*ITEMS)
    new = member()
    editing.edit(new.id, filter="More")
    blog_work.set_site_rules(TopicRules(exclude="cats"))
    new.publish(item("More cats"), item("More dogs"), item("Less dogs"))
    blog_work.finish()
    assert old.titles == ["On tea", "On green tea"]
    assert new.titles == ["More dogs"]
    assert "It matches the site's exclude." in [
        entry["why"] for entry in api.everything(f"blogs/{new.id}/polls/")[0]["entries"]
    ]
    assert not blog_work.any_waiting()


def test_a_rule_that_changes_during_a_poll_is_the_one_that_holds(blog, monkeypatch):
    verdicts = topic_filtering.verdicts

    def changing_the_rule_first(*args):
        Blog.objects.update(filter="cats")
        return verdicts(*args)

    monkeypatch.setattr(topic_filtering, "verdicts", changing_the_rule_first)
    assert blog.publish(*ITEMS).titles == ["On cats"]


def test_a_job_finishes_what_a_killed_edit_left(blog):
    blog.publish(*ITEMS)
    with recording() as log:
        editing.edit_locked(blog.row, log, filter="cats")
    blog_work.finish()
    assert blog.titles == ["On cats"]


def test_a_copy_shows_where_its_original_is_kept_out(member, api):
    first, second = (member().publish(item("On cats", guid="urn:cats")) for _ in range(2))
    editing.edit(first.id, filter="tea")
    assert [post["blog"]["id"] for post in api.everything("posts/")] == [second.id]


@pytest.mark.parametrize("is_set_first", [True, False])
def test_excerpt_only_keeps_the_text_out_of_every_output_and_can_be_undone(blog, api, tmp_path, is_set_first):
    since = api.get("changes/")["cursor"]
    editing.edit(blog.id, excerpt_only=is_set_first, filter="gardener")
    post = blog.publish(item("Whodunnit", text=LONG)).posts[0]
    snapshots.build()
    editing.edit(blog.id, excerpt_only=True)
    assert is_set_first or snapshots.version_to_send() is None, "the one that holds the text is withdrawn"

    def outputs():
        snapshots.build()
        command("publish", tmp_path)
        paths = [f"posts/{post.pk}/", "posts/?include=content", "posts/?q=murderer", f"changes/?since={since}"]
        snapshot = gzip.decompress(api.call("GET", "snapshot/").content)
        return [
            *(api.call("GET", path).content for path in (*paths, "posts.atom", "posts.rss", "posts.json")),
            json.dumps(api.graphql(f"{{ post(id: {post.pk}) {{ contentHtml }} }}")).encode(),
            snapshot,
            *((tmp_path / name).read_bytes() for name in ("index.html", "undated.html", "atom.xml")),
        ]

    assert [b"is the gardener" in output for output in outputs()] == [False] * 12
    assert api.get(f"posts/{post.pk}/")["content_html"].startswith("<p>An opening")
    blog.answer(rss())
    editing.edit(blog.id, excerpt_only=False)
    assert [b"is the gardener" in output for output in outputs()] == [True] * 12


def test_a_withheld_text_is_sanitised_when_it_returns_and_erased_with_its_post(blog):
    editing.edit(blog.id, excerpt_only=True)
    blog.publish(item("Kept", text=LONG), item("Erased", text=LONG + "!"))
    erased = blog.post("Erased").pk
    erasing.erase(erased)
    assert Post.objects.get(pk=erased).full_html == ""
    Post.objects.filter(title="Kept").update(withheld_html="<p>Old<script>rules()</script></p>")
    editing.edit(blog.id, excerpt_only=False)
    assert blog.post("Kept").content_html == "<p>Old</p>"
