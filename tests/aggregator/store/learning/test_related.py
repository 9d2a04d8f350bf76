from aggregator.store.blogs import editing
from tests.support.prose import SUBJECTS, prose
from tests.support.sites import ago, item

FOOD = SUBJECTS["food"][:8]


def test_related_posts_are_alike_public_of_other_blogs_and_never_a_copy(member, api, learn):
    text = prose("curry", FOOD, own=3)
    curry = item("Curry", "https://own.example/curry", text=text, date=ago(days=2))
    own = member(site="https://own.example/").publish(
        curry, item("More curry", text=prose(1, FOOD, own=3), date=ago(days=3))
    )
    member().publish(curry, item("Curry", "https://reposts.example/1", text=f"{text} Shared.", date=ago(days=1)))
    close = item("Dhal", "https://close.example/1", text=prose(2, FOOD, own=3), date=ago(days=40))
    member().publish(close, item("Rice", text=prose(3, FOOD[:3]), date=ago(days=41)))
    member().publish(close)
    member().publish(*(item(f"Other {n}", text=prose(n, SUBJECTS["sport"]), date=ago(days=n)) for n in range(5, 25)))
    hidden = member().publish(item("Hidden", text=prose(4, FOOD, own=3), date=ago(days=2)))
    learn()
    editing.edit(hidden.id, status="hidden")

    post_id = own.post("Curry").pk
    assert [post["title"] for post in api.get(f"posts/{post_id}/related/")["results"]] == ["Dhal"]
    answer = api.graphql(f"{{ related(post: {post_id}, limit: 1) {{ title contentHtml blog {{ tier }} }} }}")
    (found,) = answer["related"]
    assert found["title"] == "Dhal"
    assert found["contentHtml"] == f"<p>{prose(2, FOOD, own=3)}</p>"
    api.get(f"posts/{hidden.post('Hidden').pk}/related/", 404)


def test_a_post_with_no_words_has_none(blog, api):
    assert api.get(f"posts/{blog.publish(item('…')).posts[0].pk}/related/")["results"] == []
