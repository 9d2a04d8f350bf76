from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.db.models import Exists, OuterRef, Q, Value
from django.db.transaction import TransactionManagementError
from django.utils import timezone

from aggregator.core.db import statements
from aggregator.core.db.prepared import LazyQuery, prepared
from aggregator.models import Blog, Post
from tests.support.sites import ago, item

TITLES = ["100% 'sure'", "%s", "%(x)s", "ගම", "a\\b"]


def has_post(title):
    return Exists(Post.objects.filter(blog=OuterRef("blog"), title=title))


def titles_query(where):
    return Post.objects.filter(where).exclude(title__contains="%%").order_by("pk").values_list("title", flat=True)


titles = prepared(titles_query)


@pytest.fixture
def posts(blog):
    items = [
        item(title, f"https://a.example/{n}", date=ago(days=n + 1), tags=[f"tag {n}"]) for n, title in enumerate(TITLES)
    ]
    return blog.publish(*items).posts


@pytest.fixture
def statements_run(monkeypatch):
    run = statements.Statement.run
    seen = []

    def run_and_note(statement, values):
        seen.append(statement)
        return run(statement, values)

    monkeypatch.setattr(statements.Statement, "run", run_and_note)
    return seen


def test_plain_comparisons_share_one_statement_for_each_shape(posts, statements_run):
    ids = [post.pk for post in posts]
    shapes = [
        lambda n: Q(title=TITLES[n]),
        lambda n: Q(title__in=TITLES[: n + 1]),
        lambda n: ~Q(pk__in=ids[: n + 1]) | Q(blog__in={0}),
        lambda n: ~Q(copy_of=ids[n]),
        lambda n: Q(listed_at__gte=timezone.now() - timedelta(days=n + 1.5), copy_of=None, visible=True),
        lambda n: Q(LazyQuery(has_post, TITLES[n]), pk=ids[n]),
    ]
    for shape in shapes:
        for n in range(len(TITLES)):
            where = shape(n)
            assert titles(where) == list(titles_query(where))
    assert len(statements_run) == len(shapes) * len(TITLES)
    assert len(set(statements_run)) == len(shapes)


def test_whatever_the_orm_would_convert_goes_to_the_orm(posts, statements_run):
    post = posts[0]
    matching_the_first = [
        Q(title__iexact=post.title.upper()),
        Q(title__startswith="100%"),
        Q(title__contains="% '"),
        Q(listed_at=post.listed_at.isoformat()),
        Q(listed_at__in=[post.listed_at]),
        Q(listed_at__range=(post.listed_at, post.listed_at)),
        Q(listed_at__day=post.listed_at.day),
        Q(tags=post.tags),
        Q(tags__0=post.tags[0]),
        Q(pk=str(post.pk)),
        Q(pk__in=[str(post.pk)]),
        ~Q(pk__in=[None, *(other.pk for other in posts[1:])]),
        Q(pk=post.pk, blog__in=Blog.objects.all()),
        Q(pk=post.pk, heat__lt=1),
    ]
    for where in matching_the_first:
        assert titles(where) == [post.title], where
    assert titles(Q(pk__in=[])) == []
    assert titles(Q(pk=2**70)) == []
    assert statements_run == []


def test_a_value_that_is_used_outside_a_lookup_goes_to_the_orm(posts, statements_run):
    @prepared
    def labelled(label):
        return Post.objects.annotate(label=Value(label)).values_list("label", flat=True)[:1]

    assert labelled("one") == ["one"]
    assert labelled("two") == ["two"]
    assert statements_run == []


@pytest.mark.production
def test_a_lock_outside_a_transaction_is_refused(transactional_db):
    locked = prepared(lambda pk: Blog.objects.select_for_update().filter(pk=pk))
    with transaction.atomic():
        assert locked(1) == []
    assert not connection.in_atomic_block
    with pytest.raises(TransactionManagementError):
        locked(1)


def test_the_suite_notices_a_prepared_query_that_gives_other_rows(posts, prepared_mismatches):
    wanted = [TITLES[0]]
    reads_what_can_change = prepared(lambda: titles_query(Q(title=wanted[0])))
    reads_what_can_change()
    assert prepared_mismatches == []
    wanted[0] = TITLES[1]
    reads_what_can_change()
    assert len(prepared_mismatches) == 1
    prepared_mismatches.clear()


def test_two_readers_share_a_statement_and_none_of_each_others_marks(blog, reader, api):
    blog.publish(item("One"))
    other = type(reader)(api.post("readers/", {})["token"])
    reader.post("me/read/", {"posts": [blog.posts[0].pk]}, 204)
    reader.expect(204, "PUT", f"me/saved/{blog.posts[0].pk}/")
    seen = [
        [(post["read"], post["saved"]) for post in caller.get("posts/")["results"]]
        for caller in (reader, other, reader)
    ]
    assert seen == [[(True, True)], [(False, False)], [(True, True)]]
    assert (reader.titles("unread=true"), other.titles("unread=true")) == ([], ["One"])


def test_what_a_graphql_query_loads_follows_its_variables(blog, api):
    blog.publish(item("One", text="Some text"))
    fields = "title author @include(if: $all) blog @include(if: $all) { tier }"
    query = f"query($all: Boolean!) {{ posts {{ edges {{ node {{ {fields} }} }} }} }}"
    for wanted in (False, True, False):
        (edge,) = api.graphql(query, all=wanted)["posts"]["edges"]
        assert set(edge["node"]) == ({"title", "author", "blog"} if wanted else {"title"})
