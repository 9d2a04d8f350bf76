"""Lists the requests that `features.py` times: one or more for each feature, through each interface.

Each `{name}` in a request is filled by `feature_inputs.py`, with another value every time.
"""

from typing import NamedTuple

from benchmarks.first_sync import STATE

READ_TARGET = 100  # ms
SEARCH_TARGET = 150


class Requests(NamedTuple):
    """Holds requests that one kind of caller makes through one interface."""

    interface: str
    caller: str
    reads: list[str]
    searches: list[str]


def lines(text: str) -> list[str]:
    return [line.strip() for line in text.strip().splitlines()]


REST = Requests(
    "REST",
    "a new reader",
    reads=lines("""
        posts/
        posts/?include=content
        posts/?include=count
        posts/?limit=100
        posts/?sort=oldest
        posts/?before={day}
        posts/?language=si&include=count
        posts/?language=dv
        posts/?language=ta,dv
        posts/?category=travel
        posts/?category=poetry&language=ta
        posts/?tag={common_tag}&include=count
        posts/?tag={tag},{tag}&include=count
        posts/?tag={common_tag}&category=poetry
        posts/?author=author {blog}
        posts/?blog={blog}
        posts/?blog={large_blog}&tag={tag}
        posts/?exclude_blog=1,2&include=count
        posts/?group=hills&include=count
        posts/?url=blog{blog}.example/{post}
        posts/?mentioning_blog={large_blog}
        posts/?unread=true&include=count
        posts/?sort=popular
        posts/?sort=popular&window=day
        posts/?sort=popular&window=month&language=si
        posts/?sort=popular&tag={tag}
        posts/?sort=popular&blog={blog}
        posts/?sort=trending
        posts/?sort=trending&language=dv
        posts/?sort=discussed
        posts/?sort=discussed&window=month
        posts/{post}/
        posts/{new_post}/related/
        posts/{post}/related/
        posts/{mentioned_post}/mentions/
        posts/random/
        posts/random/?tag={common_tag}
        posts.atom
        posts.json?tag={tag}
        digest/
        digest/?every=day
        digest.atom?language=en
        stories/
        stories/?window=month&language=en
        blogs/
        blogs/?sort=popular&window=month
        blogs/?sort=last_post&include=count
        blogs/?language=si
        blogs/{blog}/
        blogs.opml
        categories/
        languages/
        groups/
        tags/
        tags/?language=si,ta
        tags/?blog={large_blog}
        archive/
        archive/?blog={large_blog}
        stats/
        stats/topics/
        stats/timeseries/?days=366
        stats/timeseries/?by=language&days=90
        stats/timeseries/?by=blog&days=90
        stats/timeseries/?by=blog&days=366
        stats/timeseries/?by=category&interval=hour&days=14
        changes/?since={cursor}
        me/sync/
        me/unread/
        me/unread/?language=en
        me/unread/?category=travel
        me/unread/?tag={tag},{tag}
        me/unread/?group=hills
        me/unread/?window=week
    """),
    searches=lines("""
        posts/?q={common}
        posts/?q={usual}
        posts/?q={middling}
        posts/?q={rare}
        posts/?q={sinhala}
        posts/?q={usual} {usual}
        posts/?q={common} {middling}&include=count
        posts/?q={common} {usual} {usual} {middling}
        posts/?q={middling} OR {rare}
        posts/?q={middling} -{common}
        posts/?q="{common} {common}"
        posts/?q="{common} {common} {common} {common}"
        posts/?q="{usual} {middling}"
        posts/?q={start}*
        posts/?q={start}* {start}* {start}* {start}*
        posts/?q={slip}
        posts/?q={usual} {slip} {slip}
        posts/?q={common}&language=dv
        posts/?q={common}&tag={tag}
        posts/?q={middling}&tag={common_tag}
        posts/?q={usual}&blog={blog}
        posts/?q={usual}&before={day}
        posts/?q={middling}&sort=oldest
        posts/?q={common}&sort=popular
        posts/?q={middling}&sort=popular
        posts/?q={common}&sort=relevance
        posts/?q={usual}&sort=relevance
        posts/?q={rare}&sort=relevance
        posts/?q={usual} {middling}&sort=relevance&include=count
        posts/?q={common} {common} {common} {usual} {middling}&sort=relevance
        posts/random/?q={middling}
        digest.atom?q={middling}
        me/unread/?q={middling}
        blogs/?q={start}
        suggestions/?q={letter}
        suggestions/?q={start}
        suggestions/?q={middling} {letter}
    """),
)
AT_EVERY_LIMIT = Requests(
    "REST",
    "a reader at every limit",
    reads=lines("""
        posts/
        posts/?sort=saved
        posts/?following=true&unread=true
        posts/?list={list}
        me/unread/
        me/unread/?following=true
        stories/
        tags/
        archive/
        languages/
    """),
    searches=["posts/?q={usual}&saved=true", "posts/?q={middling}&following=true"],
)
AFTER_YEARS = Requests(
    "REST",
    "a reader of many years",
    reads=["posts/?unread=true", "me/unread/", "me/unread/?language=en"],
    searches=[],
)
POSTS = "edges { node { id title excerpt url blog { name } } }"
GRAPHQL = Requests(
    "GraphQL",
    "a new reader",
    reads=[
        f"posts {{ {POSTS} count }}",
        f"posts(sort: POPULAR, window: WEEK) {{ {POSTS} }}",
        "post(id: {post}) { title contentHtml }",
        "related(post: {new_post}) { title }",
        "blogs { edges { node { name posts(first: 3) { edges { node { title } } } } } }",
        "digests { edges { node { title items { post { title } } } } }",
        "stats { posts blogs } tags { name } categories { slug }",
        'unread(filter: { language: "en" }) { total }',
    ],
    searches=[
        f'posts(q: "{{usual}} {{slip}}") {{ {POSTS} suggestion }}',
        f'posts(q: "{{middling}}", sort: RELEVANCE) {{ {POSTS} }}',
    ],
)
APP_READS = lines(f"""
    subscription/list
    unread-count
    stream/items/ids?n=1000&s={STATE}reading-list&xt={STATE}read
    stream/items/ids?n=1000&ot={{an_hour_ago}}
    stream/items/ids?n=10000&s={STATE}starred
    stream/contents/feed/{{large_blog}}
    stream/contents?n=100
""")
SITE = Requests(
    "The site",
    "a visitor",
    reads=lines("""
        /site/
        /site/?post={post}
        /site/?blog={blog}
        /site/?tag={tag}
        /site/?month={month}
        /site/?view=blogs
        /site/?view=archive
        /site/?view=digest
        /sitemap.xml
    """),
    searches=["/site/?q={usual} {middling}"],
)
ADMIN = Requests(
    "Admin",
    "staff",
    reads=lines("""
        /admin/
        /admin/aggregator/blog/
        /admin/aggregator/blog/{large_blog}/change/
        /admin/aggregator/post/
        /admin/aggregator/post/{post}/change/
        /admin/aggregator/category/
        /admin/aggregator/reportedpost/
        /admin/aggregator/excludedsite/
    """),
    searches=["/admin/aggregator/blog/?q={start}", "/admin/aggregator/post/?q={middling}"],
)
ALL_REQUESTS = (
    REST,
    AT_EVERY_LIMIT,
    AFTER_YEARS,
    GRAPHQL,
    Requests("Google Reader", "a new reader", APP_READS, []),
    Requests("Google Reader", "a reader of many years", APP_READS, []),
    SITE,
    ADMIN,
)
