"""Answers the views that list posts: the front page, a blog, a tag, a month and a search."""

from dataclasses import replace
from typing import Any

from aggregator.core.errors import Missing
from aggregator.core.words import fold_label
from aggregator.models import Post
from aggregator.outputs.publishing.contexts import describe_blog
from aggregator.outputs.site import choices
from aggregator.outputs.site.addresses import USUAL_WINDOWS, Address
from aggregator.outputs.site.visits import Answer, Visit, load_for_page
from aggregator.queries.listings.cursors import Cursor
from aggregator.queries.listings.filters import PostFilter, PostSort
from aggregator.queries.listings.paging import DEFAULT_LIMIT, Page
from aggregator.queries.listings.posts import list_posts
from aggregator.queries.stats import browsing


def front_page(visit: Visit) -> Answer:
    address = visit.address
    sort = address.get("sort")
    orders = choices.orders(visit)
    periods = choices.periods(visit)
    categories = choices.categories(visit)
    languages = choices.languages(visit)
    chosen = {"category": categories, "language": languages, "sort": orders, "window": periods}
    title = " · ".join(choices.current_label(among) for name, among in chosen.items() if address.get(name))

    window = address.get("window") or USUAL_WINDOWS.get(sort)
    post_filter = _filter(address, sort=sort, window=window, ranked_only=bool(sort))
    page = _page(address, post_filter)
    context = {
        "choices": [orders, periods] if periods else [orders],
        "filters": [among for among in (categories, languages) if len(among) > 1],
        "is_narrowed": bool(title),
    }
    answer = _answer(visit, post_filter, page, title, context)
    return answer if address.values else replace(answer, is_indexed=True)


def blog(visit: Visit) -> Answer:
    member = visit.blog()
    post_filter = _filter(visit.address)
    answer = _answer(visit, post_filter, _page(visit.address, post_filter), member["name"], {"blog": member})
    return replace(
        answer,
        template="blog_page.html",
        subject=describe_blog(member, visit.words),
        picture=answer.picture or member["image_url"] or "",
    )


def tag(visit: Visit) -> Answer:
    key = visit.address.get("tag")
    member = visit.blog()
    post_filter = _filter(visit.address)
    page = _page(visit.address, post_filter)
    if not page.items:
        raise Missing
    name = next((name for post in page.items for name in post.tags if fold_label(name) == key), key)
    answer = _answer(visit, post_filter, page, visit.words.say("Tagged {tag}", tag=name), {"blog": member})
    return replace(answer, address=replace(visit.address, values={**visit.address.values, "tag": name}))


def month(visit: Visit) -> Answer:
    address = visit.address
    member = visit.blog()
    months = browsing.months(browsing.CountFilter(blog=(member["id"],) if member else None), None)
    found = next((month for month in months if month.month == address.get("month")), None)
    if not found:
        raise Missing
    post_filter = _filter(address, after=found.after.isoformat(), before=found.before.isoformat(), sort=PostSort.OLDEST)
    page = _page(address, post_filter)
    answer = _answer(visit, post_filter, page, visit.words.month_in_words(found.after), {"blog": member})
    return replace(answer, feed_filter=_filter(address))


def search(visit: Visit) -> Answer:
    address = visit.address
    typed = address.get("q")
    post_filter = _filter(address, sort=address.get("sort") or PostSort.RELEVANCE)
    title = visit.words.say("Search: {words}", words=typed)
    answer = _answer(visit, post_filter, _page(address, post_filter), title, {"typed": typed, "is_narrowed": True})
    return replace(answer, is_indexed=False, feed_filter=_filter(address))


def _filter(address: Address, **more: Any) -> PostFilter:
    given = {name: address.get(name) or None for name in ("blog", "tag", "language", "category", "q")}
    return PostFilter.parse(given | more)


def _page(address: Address, post_filter: PostFilter) -> Page[Post]:
    cursor = Cursor.parse(address.get("cursor"))
    return list_posts(post_filter, cursor, DEFAULT_LIMIT, None, False, load_for_page, with_partial_matches=True)


def _answer(visit: Visit, post_filter: PostFilter, page: Page[Post], title: str, context: dict[str, Any]) -> Answer:
    """Only a first page is indexed, because a cursor's address changes with every new post."""
    address = visit.address
    paging = {
        "next": page.next and address.link(cursor=page.next),
        "previous": page.previous and address.link(cursor=page.previous),
        "is_latest_first": not post_filter.sort,
    }
    return Answer(
        template="listing_page.html",
        context={"posts": visit.cards(page.items), **paging, **context},
        title=title,
        picture=visit.picture_of(page.items),
        is_indexed=bool(page.items) and not address.get("cursor"),
        feed_filter=post_filter,
    )
