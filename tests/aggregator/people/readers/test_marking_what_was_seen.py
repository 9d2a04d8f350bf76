"""Marking many posts reaches those that the reader was looking at, and no others."""

from urllib.parse import urlencode

import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from aggregator.models import Mark, Ownership, Post, Reader
from aggregator.people.readers import mark_folding, mark_planning, marks
from tests.support.sites import ago, item

SINHALA = "අද උදේ අපි ගමට ගියා. ගමන හරිම ලස්සනයි."


@pytest.fixture
def blogs(member, reader):
    """The reader follows Tea and Loud, has muted Loud, and has bookmarked a post of Rain."""
    tea, rain, loud = (
        member(name=name).publish(
            item(f"{name} new", date=ago(hours=1)),
            item(f"{name} tagged", date=ago(hours=2), tags=["hills"], text=f"A footbridge, says {name}."),
            item(f"{name} ගමන", date=ago(days=3), text=f"{SINHALA} {name}"),
            item(f"{name} old", date=ago(days=4)),
        )
        for name in ("Tea", "Rain", "Loud")
    )
    for path in (f"following/{tea.id}", f"following/{loud.id}", f"muted/{loud.id}", f"saved/{rain.posts[1].pk}"):
        reader.expect(204, "PUT", f"me/{path}/")
    return tea, rain, loud


@pytest.fixture
def three(blog):
    return blog.publish(*(item(title, date=ago(hours=n + 1)) for n, title in enumerate(["New", "Middle", "Old"])))


def add_posts(blog, shown):
    """Adds a public post for each true value and a filtered post for each false one, in order."""
    now = ago()
    Post.objects.bulk_create(
        Post(
            blog_id=blog.id, listed_at=now, updated_at=now, visible=public, kept_out_by="" if public else "blog filter"
        )
        for public in shown
    )


@pytest.mark.parametrize(
    "wanted",
    [
        {},
        {"following": True},
        {"following": True, "unread": True},
        {"tag": "hills"},
        {"language": "si"},
        {"q": "footbridge"},
        {"q": "-footbridge"},
        {"saved": True},
        {"window": "day"},
    ],
    ids=str,
)
def test_a_filter_marks_what_its_listing_holds_and_the_same_body_undoes_it(blogs, reader, read_by, copy_on, wanted):
    listed = set(reader.titles(urlencode(wanted)))
    body = {"all": True, "filter": wanted}
    assert 0 < len(listed) < 12
    reader.post("me/read/", body, 204)
    assert read_by(reader) == listed
    assert copy_on(reader).read() == listed
    reader.expect(204, "DELETE", "me/read/", body)
    assert read_by(reader) == set()


def test_a_saved_list_is_marked_by_its_id(blogs, reader, read_by):
    saved = reader.post("lists/", {"name": "Hills", "filter": {"tag": "hills"}})
    reader.post("me/read/", {"all": True, "filter": {"list": saved["id"], "following": True}}, 204)
    assert read_by(reader) == {"Tea tagged"}


def test_graphql_takes_the_same_filter(blogs, reader, read_by):
    reader.graphql("mutation { markRead(all: true, filter: {following: true}) }")
    reader.graphql('mutation { markUnread(all: true, filter: {tag: "hills"}) }')
    assert read_by(reader) == {"Tea new", "Tea ගමන", "Tea old"}


def test_a_muted_blog_is_marked_only_by_name(blogs, reader, read_by):
    tea, rain, loud = blogs
    reader.post("me/read/", {"all": True}, 204)
    assert read_by(reader) == {*tea.titles, *rain.titles}
    reader.post("me/read/", {"blog": loud.id}, 204)
    assert read_by(reader) == {*tea.titles, *rain.titles, *loud.titles}


def test_an_article_is_marked_in_each_blog_that_the_filter_matches(member, reader):
    carriers = [member().publish(item("Shared", text="The very same words.")) for _ in range(3)]
    reader.post("me/read/", {"all": True, "filter": {"exclude_blog": carriers[2].id}}, 204)
    assert [reader.titles(f"unread=true&blog={blog.id}") for blog in carriers] == [[], [], ["Shared"]]


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ({"all": True, "filter": {"folowing": True}}, "folowing"),
        ({"all": True, "filter": {"list": 999}}, "list"),
        ({"all": True, "filter": "following"}, "filter"),
        ({"all": True, "filter": None}, "filter"),
        ({"posts": [1], "filter": {}}, "filter"),
        ({"blog": 1, "filter": {"tag": "hills"}}, "filter"),
    ],
)
def test_a_wrong_filter_is_refused_by_name_and_marks_nothing(three, reader, body, named):
    assert reader.post("me/read/", body, 400)["parameter"] == named
    assert not Mark.objects.exists()


def test_a_filter_that_needs_too_many_marks_is_refused_whole(blogs, reader, monkeypatch):
    monkeypatch.setattr(mark_planning, "MAX_MARKS_FOR_A_LISTING", 1)
    assert "may take 1 marks" in reader.post("me/read/", {"all": True, "filter": {"tag": "hills"}}, 409)["detail"]
    assert not Mark.objects.exists()


@pytest.fixture(params=["filtered", "hidden by staff", "hidden by its owner"])
def show_middle(request, three, reader, staff):
    """Takes the post Middle out of view, or brings it back."""
    Ownership.objects.create(reader=Reader.objects.get(), blog_id=three.id, verified_at=ago())

    def show(is_shown):
        if request.param == "filtered":
            staff.expect(200, "PATCH", f"blogs/{three.id}/", {"exclude": "" if is_shown else "Middle"})
        else:
            caller = staff if request.param == "hidden by staff" else reader
            caller.expect(200, "PATCH", f"posts/{three.post('Middle').pk}/", {"hidden": not is_shown})

    return show


@pytest.mark.parametrize("everything", [False, True])
def test_a_post_that_was_out_of_view_arrives_unread(three, reader, show_middle, copy_on, everything):
    show_middle(False)
    reader.post("me/read/", {"all": True} if everything else {"blog": three.id}, 204)
    copy = copy_on(reader)
    copy.sync("read")
    show_middle(True)
    assert reader.titles("unread=true") == ["Middle"]
    assert reader.get("me/unread/")["total"] == 1
    assert copy.read() == {"New", "Old"}


def test_a_held_post_arrives_unread(three, reader):
    middle = Post.objects.filter(title="Middle")
    middle.update(state=Post.State.HELD, visible=False)
    reader.post("me/read/", {"blog": three.id}, 204)
    middle.update(state=Post.State.PUBLIC, visible=True)
    assert reader.titles("unread=true") == ["Middle"]


def test_a_post_that_came_into_view_after_the_page_was_shown_stays_unread(three, reader, show_middle):
    show_middle(False)
    shown = reader.call("GET", "posts/")["Blogwire-Cursor"]
    show_middle(True)
    reader.post("me/read/", {"all": True, "up_to": shown}, 204)
    assert reader.titles("unread=true") == ["Middle"]


def test_a_post_that_was_marked_stays_read_through_being_out_of_view(three, reader, show_middle):
    reader.post("me/read/", {"blog": three.id}, 204)
    show_middle(False)
    three.publish(item("Newer"))
    reader.post("me/read/", {"blog": three.id}, 204)
    show_middle(True)
    assert reader.titles("unread=true") == []


@pytest.mark.parametrize("usual", [False, True], ids=["mostly filtered", "mostly public"])
def test_only_the_exceptions_in_a_large_blog_take_marks(blog, reader, usual):
    add_posts(blog, [usual] * 200 + [not usual] + [usual] * 200 + [not usual, usual, True])
    reader.post("me/read/", {"blog": blog.id}, 204)
    assert Mark.objects.count() == 3
    filtered = Post.objects.not_public().update(visible=True)
    assert reader.get("me/unread/?window=day")["total"] == filtered


def test_posts_out_of_view_do_not_use_up_a_readers_marks(blog, reader, monkeypatch):
    monkeypatch.setattr(mark_planning, "MAX_MARKS_FOR_A_LISTING", 2)
    monkeypatch.setattr(mark_folding, "MAX_EXCEPTIONS", 2)
    monkeypatch.setattr(mark_folding, "MARKS_BETWEEN_FOLDS", 0)
    add_posts(blog, [False, False, True] * 10)
    reader.post("me/read/", {"blog": blog.id}, 204)
    reader.post("me/unread/", {"posts": [blog.posts[0].pk]}, 204)
    Post.objects.update(visible=True)
    assert len(reader.titles("unread=true")) == 21


def test_marks_on_posts_out_of_view_are_bounded_and_the_newest_are_kept(blog, reader, monkeypatch):
    monkeypatch.setattr(mark_folding, "MARKS_BETWEEN_FOLDS", 1)
    monkeypatch.setattr(mark_planning, "MAX_NON_PUBLIC_POSTS", 4)
    for _ in range(2):
        add_posts(blog, [False, True] * 6)
        reader.post("me/read/", {"blog": blog.id}, 204)
    mark_folding.fold_if_due(Reader.objects.get())
    newest = list(Post.objects.not_public().order_by("-pk").values_list("pk", flat=True)[:4])
    assert list(Mark.objects.exclude(post=None).order_by("-post").values_list("post", flat=True)) == newest


def test_what_another_device_marks_while_the_marks_are_worked_out_is_kept(three, reader, read_by, monkeypatch):
    plan = marks.plan_marks
    new = three.post("New").pk

    def overtaken(*args):
        planned = plan(*args)
        monkeypatch.setattr(marks, "plan_marks", plan)
        marks.mark(Reader.objects.get(), read=False, posts=[new])
        return planned

    monkeypatch.setattr(marks, "plan_marks", overtaken)
    reader.post("me/read/", {"all": True}, 204)
    assert read_by(reader) == {"New", "Middle", "Old"}


SOME = st.sets(st.sampled_from("012345"))
STEP = st.tuples(st.sampled_from(["posts", "filter", "blog"]), st.booleans(), SOME, SOME)


@settings(max_examples=25)
@given(st.lists(STEP, min_size=2, max_size=6))
def test_any_marking_changes_just_the_chosen_posts_that_are_in_view(blog, reader, read_by, copy_on, steps):
    with transaction.atomic():
        add_posts(blog, [True] * 6)
        ids = dict(zip("012345", Post.objects.order_by("pk").values_list("pk", flat=True), strict=True))
        for title, post_id in ids.items():
            Post.objects.filter(pk=post_id).update(title=title)
        expected = set()
        copy = copy_on(reader)
        for way, read, titles, out_of_view in steps:
            Post.objects.filter(title__in=out_of_view).update(visible=False)
            chosen = [ids[title] for title in titles]
            bodies = {"posts": {"posts": chosen}, "filter": {"all": True, "filter": {"ids": chosen}}}
            reader.post("me/read/" if read else "me/unread/", bodies.get(way, {"blog": blog.id}), 204)
            reached = (ids.keys() if way == "blog" else titles) - out_of_view
            expected = expected | reached if read else expected - reached
            Post.objects.update(visible=True)
            assert copy.read() == expected
        assert read_by(reader) == expected
        transaction.set_rollback(True)
