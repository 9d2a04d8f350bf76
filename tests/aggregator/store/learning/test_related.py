from aggregator.store.blogs import editing
from tests.support.prose import SUBJECTS, prose
from tests.support.sites import ago, item

FOOD = SUBJECTS["food"][:8]


def about(seed, subject):
    """Returns a text that repeats its subject's words, as real posts do."""
    return f"{prose(seed, subject)} {' '.join(subject)}"


def test_related_posts_are_alike_public_of_other_blogs_and_never_a_copy(member, api, learn):
    text = about("curry", FOOD)
    curry = item("Curry", "https://own.example/curry", text=text, date=ago(days=2))
    own = member(site="https://own.example/").publish(curry, item("More curry", text=about(1, FOOD), date=ago(days=3)))
    member().publish(curry, item("Curry", "https://reposts.example/1", text=f"{text} Shared.", date=ago(days=1)))
    close = item("Dhal", "https://close.example/1", text=about(2, FOOD), date=ago(days=40))
    member().publish(close, item("Supper", text=about(3, FOOD[:3]), date=ago(days=41)))
    member().publish(close)
    member().publish(*(item(f"Other {n}", text=prose(n, SUBJECTS["sport"]), date=ago(days=n)) for n in range(5, 25)))
    hidden = member().publish(item("Hidden", text=about(4, FOOD), date=ago(days=2)))
    learn()
    editing.edit(hidden.id, status="hidden")

    post_id = own.post("Curry").pk
    assert [post["title"] for post in api.get(f"posts/{post_id}/related/")["results"]] == ["Dhal", "Supper"]
    answer = api.graphql(f"{{ related(post: {post_id}, limit: 1) {{ title contentHtml blog {{ tier }} }} }}")
    (found,) = answer["related"]
    assert found["title"] == "Dhal"
    assert found["contentHtml"] == f"<p>{about(2, FOOD)}</p>"
    api.get(f"posts/{hidden.post('Hidden').pk}/related/", 404)


def test_a_post_with_no_words_has_none(blog, api):
    assert api.get(f"posts/{blog.publish(item('…')).posts[0].pk}/related/")["results"] == []
