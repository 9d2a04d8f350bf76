from dataclasses import fields

import pytest
from graphql import get_introspection_query
from strawberry.utils.str_converters import to_camel_case

from aggregator.queries.listings.filters import BlogFilter, PostFilter
from aggregator.store.posts.clicks import count_click
from api.graphql import listings
from api.graphql.deriving import ARGUMENT_NAMES
from api.graphql.internals import object_types
from api.graphql.schema import schema
from tests.support.api import Api
from tests.support.sites import ago, item

FILM = '<enclosure url="https://blog.example/a.mp4" type="video/mp4" length="5000000000"/>'
SINHALA = "අද උදේ අපි ගමට ගියා. ගමන හරිම ලස්සනයි."


@pytest.fixture
def community(member):
    blogs = [member(name=f"Blog {n}", groups=["Hills"] * n) for n in range(2)]
    for n, blog in enumerate(blogs):
        blog.publish(
            *(
                item(
                    f"Post {n} {k}",
                    tags=["cricket"] * (k % 2),
                    text=SINHALA * n,
                    date=ago(hours=9 * k + n + 1),
                    more=FILM * (k % 2),
                )
                for k in range(5)
            )
        )
        count_click(blog.posts[3], "a visitor", "Firefox")
    return blogs


def selection(document):
    """Returns the GraphQL selection of the fields that a REST document has."""
    inner = {name: value[0] if value and isinstance(value, list) else value for name, value in document.items()}
    inner["thumbnails"] = {"small": ""} if "thumbnails" in inner else inner.pop("thumbnails", None)
    inner["attachments"] = dict.fromkeys(["url", "type", "size", "duration", "title"])
    inner["names"] = None  # This is JSON, which has no fields to select.
    names = [
        to_camel_case(name) + (selection(inner[name]) if isinstance(inner[name], dict) else "") for name in document
    ]
    return "{" + " ".join(names) + "}"


def camel(value):
    if isinstance(value, dict):
        return {to_camel_case(name): camel(inner) for name, inner in value.items()}
    return list(map(camel, value)) if isinstance(value, list) else value


def every_node(api, field, arguments, nodes):
    query = f"""query($after: String) {{ {field}(first: 3, after: $after, {arguments}) {{
        edges {{ node {nodes} }} pageInfo {{ hasNextPage endCursor }} }} }}"""
    found = []
    after = None
    while True:
        page = api.graphql(query, after=after)[field]
        found += [edge["node"] for edge in page["edges"]]
        if not page["pageInfo"]["hasNextPage"]:
            return found
        after = page["pageInfo"]["endCursor"]


@pytest.mark.parametrize(
    ("field", "query", "arguments"),
    [
        ("posts", "include=content", ""),
        ("posts", "sort=popular&window=week", "sort: POPULAR, window: WEEK"),
        ("posts", "sort=trending&language=si,ta", 'sort: TRENDING, language: ["si", "ta"]'),
        (
            "posts",
            "category=sport&tag=cricket&group=hills&q=post",
            'category: ["sport"], tag: "cricket", group: "hills", q: "post"',
        ),
        ("blogs", "", ""),
        ("blogs", "sort=popular&q=blog&status=active", 'sort: POPULAR, q: "blog", status: "active"'),
    ],
)
def test_both_apis_list_the_same(community, reader, field, query, arguments):
    rest = reader.everything(f"{field}/?{query}")
    assert rest
    assert every_node(reader, field, arguments, selection(rest[0])) == camel(rest)


@pytest.mark.parametrize(
    ("path", "field"),
    [("stats/", "stats"), ("categories/", "categories"), ("languages/", "languages"), ("groups/", "groups")],
)
def test_both_apis_count_the_same(community, api, path, field):
    rest = api.get(path)
    rest = rest.get("results", rest)
    assert api.graphql(f"{{ {field} {selection(rest[0] if isinstance(rest, list) else rest)} }}")[field] == camel(rest)


def test_both_apis_give_the_same_polls_series_and_changes(api, member):
    cursor = api.get("changes/")["cursor"]
    blog = member().publish(item("One"))
    polls = api.everything(f"blogs/{blog.id}/polls/")
    series = api.get("stats/timeseries/?days=2")["series"]
    found = api.graphql(
        f"""{{ blog(id: {blog.id}) {{ polls {selection(polls[0])} }}
        timeseries(days: 2) {{ series {selection(series[0])} }}
        changes(since: "{cursor}") {{ results {{ type id post {{ title }} }} }} }}"""
    )
    assert found["blog"]["polls"] == camel(polls)
    assert found["timeseries"]["series"] == camel(series)
    assert found["changes"]["results"][-1] == {"type": "post.created", "id": blog.posts[0].pk, "post": {"title": "One"}}


@pytest.mark.parametrize(("field", "kind"), [("posts", PostFilter), ("blogs", BlogFilter)])
def test_every_filter_is_in_both_schemas(api, field, kind):
    names = {declared.name for declared in fields(kind)}
    described = {
        parameter["name"] for parameter in api.get("schema/")["paths"][f"/api/v1/{field}/"]["get"]["parameters"]
    }
    assert described - {"limit", "cursor", "include"} == names
    arguments = set(object_types(schema)["Query"].fields[field].args) - {"first", "after", "last", "before"}
    assert arguments == {to_camel_case(ARGUMENT_NAMES.get(name, name)) for name in names}


def test_a_connection_pages_backwards(community, api):
    edges = api.graphql("{ posts { edges { cursor node { id } } } }")["posts"]["edges"]
    back = api.graphql(
        "query($c: String) { posts(last: 2, before: $c) { edges { cursor node { id } } } }", c=edges[5]["cursor"]
    )
    assert back["posts"]["edges"] == edges[3:5]


@pytest.mark.parametrize(
    ("field", "arguments"),
    [
        *(("posts", f"sort: {sort}") for sort in ("LATEST", "OLDEST", "POPULAR")),
        *(("posts", given) for given in ('q: "post", sort: RELEVANCE', 'q: "post"', 'tag: "cricket"', "blog: 0")),
        *(("blogs", f"sort: {sort}") for sort in ("NAME", "NEWEST", "ACTIVITY")),
    ],
)
def test_last_alone_gives_the_end_of_a_listing_and_pages_back_from_it(community, member, api, field, arguments):
    undated = "<item><title>Undated post</title><guid>u</guid></item>"
    member().publish(undated, *(item(f"Flood post {n}", date=ago(minutes=n + 1)) for n in range(22)))
    found = []
    before = None
    more = True
    while more:
        query = f"""query($before: String) {{ {field}(last: 7, before: $before, {arguments}) {{
            edges {{ node {{ id }} }} pageInfo {{ hasPreviousPage hasNextPage startCursor }} }} }}"""
        page = api.graphql(query, before=before)[field]
        assert page["pageInfo"]["hasNextPage"] == bool(before)
        found = [edge["node"] for edge in page["edges"]] + found
        before = page["pageInfo"]["startCursor"]
        more = page["pageInfo"]["hasPreviousPage"]
    assert found == every_node(api, field, arguments, "{ id }")


def test_a_blog_has_its_own_posts(community, api):
    posts = 'posts(first: 1, tag: "cricket") { edges { node { title blog { name } } } pageInfo { endCursor } }'
    found = [
        edge["node"]["posts"]
        for edge in api.graphql(f"{{ blogs {{ edges {{ node {{ {posts} }} }} }} }}")["blogs"]["edges"]
    ]
    assert [page["edges"] for page in found] == [
        [{"node": {"title": f"Post {n} 1", "blog": {"name": f"Blog {n}"}}}] for n in range(2)
    ]
    query = """query($id: Int!, $after: String) {
        blog(id: $id) { posts(tag: "cricket", after: $after) { edges { node { title contentHtml } } } } }"""
    (edge,) = api.graphql(query, id=community[1].id, after=found[1]["pageInfo"]["endCursor"])["blog"]["posts"]["edges"]
    assert edge["node"]["title"] == "Post 1 3"
    assert SINHALA in edge["node"]["contentHtml"]


def test_blogs_of_posts_cost_no_query_for_each_row(community, api, django_assert_num_queries):
    with django_assert_num_queries(2):
        api.graphql("{ posts { edges { node { title contentHtml blog { id name url } } } } }")
    with django_assert_num_queries(2):
        api.graphql("{ posts { edges { node { blog { ...all } } } } } fragment all on Blog { groups tier iconUrl }")


def test_a_posts_blog_is_not_loaded_whole_for_what_rest_shows_of_it(blog, api, monkeypatch):
    monkeypatch.setattr(listings, "_load_whole_blogs", lambda posts: pytest.fail("Whole blogs were loaded."))
    cursor = api.get("changes/")["cursor"]
    blog.publish(item("Rain"))
    query = f'{{ changes(since: "{cursor}") {{ results {{ post {{ blog {{ iconUrl excerptOnly }} }} }} }} }}'
    posts = [change["post"] for change in api.graphql(query)["changes"]["results"] if change["post"]]
    assert [post["blog"]["excerptOnly"] for post in posts] == [False]


def test_a_listing_loads_only_what_is_selected(community, api, django_assert_num_queries):
    with django_assert_num_queries(1) as asked:
        api.graphql("{ posts { edges { node { title thumbnails { small } } } } }")
    assert not any(unwanted in asked[0]["sql"] for unwanted in ("excerpt", "content_html", "JOIN"))


def test_a_reader_does_everything_by_mutation(community, api):
    reader = Api(api.graphql("mutation { createReader }")["createReader"])
    blog = community[0]
    saved = reader.graphql(
        'mutation($f: JSON!) { createList(name: "Mine", filter: $f) { id } }', f={"blog": [blog.id]}
    )["createList"]
    reader.graphql(f"mutation {{ markRead(blog: {blog.id}) markUnread(posts: [{blog.posts[0].pk}]) }}")
    found = reader.graphql(
        f"""{{ posts(list: {saved["id"]}, unread: true) {{ edges {{ node {{ id }} }} }}
        unread {{ total }} lists {{ name }} readMarks {{ results {{ read }} }} }}"""
    )
    assert found == {
        "posts": {"edges": [{"node": {"id": blog.posts[0].pk}}]},
        "unread": {"total": 6},
        "lists": [{"name": "Mine"}],
        "readMarks": {"results": [{"read": True}, {"read": False}]},
    }
    assert reader.graphql(f"mutation {{ deleteList(id: {saved['id']}) deleteReader }}") == {
        "deleteList": True,
        "deleteReader": True,
    }
    assert "token" in reader.graphql("{ lists { name } }", 401)


def test_a_reader_picks_marks_everything_and_joins_a_device_by_mutation(community, reader, api, no_tries_yet):
    first, second = community
    post = first.posts[0].pk
    reader.graphql(f"mutation {{ savePost(id: {post}) followBlog(id: {first.id}) muteBlog(id: {second.id}) }}")
    code = reader.graphql("mutation { createDeviceCode { code } }")["createDeviceCode"]["code"]
    phone = Api(api.graphql("mutation($code: String) { createReader(code: $code) }", code=code)["createReader"])
    kinds = ("saved", "following", "muted")
    query = "{" + " ".join(f"{kind} {{ results {{ id removed }} cursor more }}" for kind in kinds) + "}"
    assert phone.graphql(query) == {kind: reader.get(f"me/{kind}/") for kind in kinds}
    found = phone.graphql("{ posts(saved: true) { edges { node { id saved blog { following muted } } } } }")
    assert found["posts"]["edges"] == [
        {"node": {"id": post, "saved": True, "blog": {"following": True, "muted": False}}}
    ]

    phone.graphql(f"mutation {{ unsavePost(id: {post}) unfollowBlog(id: {first.id}) unmuteBlog(id: {second.id}) }}")
    phone.graphql("mutation { markRead(all: true) deleteOtherDevices }")
    assert not any(picks["results"] for picks in phone.graphql(query).values())
    assert not phone.titles("unread=true")
    reader.graphql(query, 401)

    saved = phone.graphql('mutation { createList(name: "Mine", filter: {}) { id etag } }')["createList"]
    rename = 'mutation($id: Int!, $etag: String) { updateList(id: $id, name: "New", ifMatch: $etag) { name } }'
    assert phone.graphql(rename, **saved)
    assert "has changed" in phone.graphql(rename, 412, **saved)


BOMB = "{ ...f0 } " + " ".join(f"fragment f{n} on Query {{ ...f{n + 1} ...f{n + 1} }}" for n in range(40))


@pytest.mark.parametrize(
    ("query", "named"),
    [
        ("{ posts(first: 101) { edges { cursor } } }", "first"),
        ('{ posts(after: "x") { edges { cursor } } }', "after"),
        ("{" + " ".join(f"a{n}: __typename" for n in range(16)) + "}", "15 aliases"),
        ("{" + "a {" * 9 + "b" + "}" * 10, "8 levels of depth"),
        ("{ blogs(first: 100) { edges { node { polls { at } } } } }", "1000 rows"),
        (
            "query($n: Int = 100) {"
            + " ".join(f"a{n}: posts(first: $n) {{ edges {{ cursor }} }}" for n in range(11))
            + "}",
            "1000 rows",
        ),
        ("{ post(id: 1) { a: contentHtml b: contentHtml c: contentHtml contentHtml } }", "3 uses of contentHtml"),
        ("{ blogs(first: 100) { edges { node { posts(first: 1) { __typename } } } } }", "1000 rows"),
        ("{ blogs(first: 4) { edges { node { posts { edges { node { contentHtml } } } } } } }", "uses of contentHtml"),
        (BOMB, "400 fields"),
        ("{ ...f } fragment f on Query { ...f }", "400 fields"),
        ("{" + "__typename " * 2001 + "}", "2000 tokens"),
        ("{ posts(ids: " + "[" * 900 + "]" * 900 + ") { __typename } }", "nested too deeply"),
        ("{ nothing }", "nothing"),
        ("{", "Syntax Error"),
        ("", "query"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_wrong_or_too_costly_is_refused_by_name_before_any_query(api, django_assert_num_queries, query, named):
    with django_assert_num_queries(0):
        assert named in api.graphql(query, 400)


def test_introspection_is_within_the_limits(api):
    assert api.graphql(get_introspection_query())["__schema"]["queryType"]["name"] == "Query"


def test_get_runs_queries_but_not_mutations(api):
    assert api.get("/graphql/?query={stats{posts}}") == {"data": {"stats": {"posts": 0}}}
    assert "by POST" in api.get("/graphql/?query=mutation{createReader}", 400)["errors"][0]["message"]
