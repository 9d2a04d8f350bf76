from datetime import timedelta

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from aggregator.core.db.prepared import LazyQuery, prepared
from aggregator.models import Blog, Post
from tests.support.sites import ago, item

TITLES = ["100% 'sure'", "%s", "%(x)s", "ගම", "a\\b"]


def has_post(title):
    return Exists(Post.objects.filter(blog=OuterRef("blog"), title=title))


def test_a_kept_statement_gives_what_the_orm_gives_for_any_values(blog):
    blog.publish(*(item(title, f"https://a.example/{n}", date=ago(days=n + 1)) for n, title in enumerate(TITLES)))
    ids, builds = [post.pk for post in blog.posts], []

    @prepared
    def titles(where):
        builds.append(where)
        return Post.objects.filter(where).exclude(title__contains="%%").order_by("pk").values_list("title", flat=True)

    shapes = [
        lambda n: Q(title=TITLES[n]),
        lambda n: Q(title__in=TITLES[: n + 1]),
        lambda n: ~Q(pk__in=ids[: n + 1]) | Q(blog__in={0}),
        lambda n: Q(listed_at__gte=timezone.now() - timedelta(days=n + 1.5), copy_of=None, visible=True),
        lambda n: Q(LazyQuery(has_post, TITLES[n]), pk=ids[n]),
    ]
    for shape in shapes:
        for n in range(len(TITLES)):
            assert titles(shape(n)) == list(
                Post.objects.filter(shape(n)).order_by("pk").values_list("title", flat=True)
            )
    assert len(builds) == len(shapes)
    assert titles(Q(pk__in=[])) == []
    assert len(titles(~Q(pk__in=[]))) == len(TITLES)
    assert len(titles(Q(blog__in=Blog.objects.all()))) == len(TITLES)  # which has no shape


def test_two_readers_share_a_statement_and_none_of_each_others_marks(blog, reader, api):
    blog.publish(item("One"))
    other = type(reader)(api.post("readers/", {})["token"])
    reader.post("me/read/", {"posts": [blog.posts[0].pk]}, 204)
    reader.expect(204, "PUT", f"me/saved/{blog.posts[0].pk}/")
    seen = [[(it["read"], it["saved"]) for it in each.get("posts/")["results"]] for each in (reader, other, reader)]
    assert seen == [[(True, True)], [(False, False)], [(True, True)]]
    assert (reader.titles("unread=true"), other.titles("unread=true")) == ([], ["One"])


def test_what_a_graphql_query_loads_follows_its_variables(blog, api):
    blog.publish(item("One", text="Some text"))
    fields = "title author @include(if: $all) blog @include(if: $all) { tier }"
    query = f"query($all: Boolean!) {{ posts {{ edges {{ node {{ {fields} }} }} }} }}"
    for wanted in (False, True, False):
        (edge,) = api.graphql(query, all=wanted)["posts"]["edges"]
        assert set(edge["node"]) == ({"title", "author", "blog"} if wanted else {"title"})
