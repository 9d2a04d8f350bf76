"""What a person chose for a blog outlives polls, and a change of its feed's address can be undone."""

from io import BytesIO

import pytest

from aggregator.intake.joining.adding import add_by_address
from aggregator.intake.joining.sources import import_list, read_upload
from aggregator.intake.polling.loop import poll_due
from aggregator.models import Blog, FeedMemory
from aggregator.store.blogs import moving
from tests.support.sites import ago, item, rss

HEAD = "<description>By the theme</description><image><url>https://theme.example/i.png</url></image>"
POST = item("Roses", date=ago(days=3), text="Cut just above an outward bud, and take out any wood that crosses.")
FEEDS = {
    "name": "A blog",
    "url": "https://theme.example/",
    "description": "By the theme",
    "language": "en",
    "image_url": "https://theme.example/i.png",
}
CHOSEN = {
    "name": "Ann",
    "url": "https://ann.example/",
    "description": "Her garden",
    "language": "si",
    "image_url": "https://ann.example/face.png",
}


def patch(staff, blog, **fields):
    return staff.expect(200, "PATCH", f"blogs/{blog.id}/", fields)


def details(blog):
    return {name: getattr(blog, name) for name in Blog.DETAILS}


@pytest.mark.parametrize("name", Blog.DETAILS)
def test_a_choice_outlives_polls_and_can_be_handed_back_at_once(member, staff, name):
    blog = member(site=FEEDS["url"], head=HEAD).publish(POST)
    assert patch(staff, blog, **{name: CHOSEN[name]})["chosen"] == [name]
    assert details(blog.publish(POST, POST.replace("oses", "akes")).row) == FEEDS | {name: CHOSEN[name]}
    assert patch(staff, blog, **{name: None})["chosen"] == []
    assert details(blog.row) == FEEDS


@pytest.mark.parametrize(
    ("listed", "lacks"),
    [
        (
            "[{feed}]\nname = {name}\nlink = {url}\ndescription = {description}\nlanguage = si-LK\nface = {image_url}",
            "",
        ),
        (
            '<opml><outline xmlUrl="{feed}" text="{name}" htmlUrl="{url}" description="{description}"'
            ' language="si"/></opml>',
            "image_url",
        ),
    ],
)
def test_what_a_list_says_outlives_polls(db, site, listed, lacks):
    site.pages["/f"] = rss(POST, site=FEEDS["url"], head=HEAD)
    import_list(read_upload("list", BytesIO(listed.format(feed=f"{site.url}/f", **CHOSEN).encode())))
    assert poll_due() == 1
    assert details(Blog.objects.get()) == CHOSEN | ({lacks: FEEDS[lacks]} if lacks else {})


def test_a_bad_choice_is_refused_by_name(blog, staff):
    for name, value in (("language", "Sinhalese"), ("image_url", "javascript:alert(1)")):
        assert staff.expect(400, "PATCH", f"blogs/{blog.id}/", {name: value})["parameter"] == name


def test_a_chosen_language_decides_which_of_two_neighbours_a_post_is_in(blog, staff):
    patch(staff, blog, language="ms")
    text = "Hari ini saya masak nasi goreng untuk keluarga. Bahan yang digunakan sangat mudah dan semua orang suka."
    assert [post.language for post in blog.publish(item("Nasi", text=text, date=ago()), POST).posts] == ["ms", "en"]


@pytest.fixture
def mistaken(blog, site, staff):
    """Returns a blog that was given a stranger's feed."""
    site.pages["/stranger"] = rss(
        item("Not mine", date=ago(hours=1)), name="Stranger", site="https://x.example/", head=HEAD
    )
    patch(staff, blog.publish(POST), feed_url=f"{site.url}/stranger")
    assert blog.poll().titles == ["Not mine", "Roses"]
    assert blog.row.name == "Stranger"
    return blog


def test_going_back_undoes_a_change_of_address(mistaken, staff, site):
    patch(staff, mistaken, feed_url=mistaken.url)
    assert mistaken.titles == ["Roses"]
    assert mistaken.row.name == "A blog"
    assert mistaken.row.description == ""
    assert mistaken.poll().row.status == "active"
    assert add_by_address(f"{site.url}/stranger")[1]


def test_going_on_to_the_right_address_corrects_it(mistaken, staff, site):
    site.pages["/right"] = rss(item("Mine", date=ago(hours=2)), name="Ann")
    patch(staff, mistaken, feed_url=f"{site.url}/right")
    assert mistaken.poll().titles == ["Mine", "Roses"]
    assert add_by_address(f"{site.url}/stranger")[1]


def test_going_on_to_another_address_of_the_same_feed_keeps_its_posts(mistaken, staff, site):
    site.pages["/same"] = site.pages["/stranger"]
    before = mistaken.posts
    assert patch(staff, mistaken, feed_url=f"{site.url}/same")
    assert mistaken.poll().posts == before


def test_nothing_is_deleted_after_a_week_or_where_the_feed_was_the_same_blogs(mistaken, member, staff, site):
    earlier = mistaken.row.memory.earlier_feed | {"at": (ago() - moving.UNDO_WITHIN).timestamp()}
    FeedMemory.objects.filter(blog=mistaken.id).update(earlier_feed=earlier)
    assert patch(staff, mistaken, feed_url=mistaken.url)
    assert len(mistaken.poll().titles) == 2

    moved = member().publish(POST)
    site.pages["/moved"] = rss(item("News"), POST)
    assert patch(staff, moved, feed_url=f"{site.url}/moved")
    assert moved.poll()
    assert patch(staff, moved, feed_url=moved.url)
    assert moved.titles == ["News", "Roses"]
