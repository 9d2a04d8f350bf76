"""Serves a reader's subscriptions and folders, and takes an app's changes to them."""

from django.conf import settings
from django.db.models import QuerySet
from django.http import HttpResponse

from aggregator.core.db.lookups import among
from aggregator.core.errors import Invalid, Missing
from aggregator.models import Blog, Reader
from aggregator.people.readers import subscriptions
from aggregator.queries.group_names import group_names_of
from aggregator.queries.listings.public_fields import Json
from aggregator.rules.blogrolls.opml import write_opml
from aggregator.rules.blogrolls.parsing import read_list
from aggregator.rules.blogrolls.results import ListedBlog, ListError
from aggregator.store.blogs.lookup import members_with_feeds
from aggregator.store.pictures.links import BLOG_COLUMNS, icon_url
from api.greader import names
from api.greader.base import READS, WRITES, Call, endpoint, json_response, text_response
from api.greader.parameters import whole_number

OUR_FEED_OF_A_BLOG = "/api/v1/posts.atom?blog="
NOT_A_MEMBER = "Only this site's members can be added. A blog can ask to join on the site."


@endpoint(*READS)
def subscription_list(call: Call) -> HttpResponse:
    groups = group_names_of(subscriptions.subscribed_blogs(call.reader))
    origin = call.origin
    listed = [_subscription(blog, groups[blog.pk], origin) for blog in _subscribed_in_order(call.reader)]
    return json_response({"subscriptions": listed})


@endpoint(*READS)
def tag_list(call: Call) -> HttpResponse:
    groups = group_names_of(subscriptions.subscribed_blogs(call.reader))
    group_names = sorted(set().union(*groups.values()))
    folders = [{"id": names.folder_id(name), "type": "folder"} for name in group_names]
    return json_response({"tags": [{"id": names.STARRED}, *folders]})


@endpoint(*READS)
def export(call: Call) -> HttpResponse:
    groups = group_names_of(subscriptions.subscribed_blogs(call.reader))
    listed = [
        ListedBlog(_feed_url(blog, call.origin), blog.name, blog.url, tuple(groups[blog.pk]))
        for blog in _subscribed_in_order(call.reader)
    ]
    return HttpResponse(write_opml(listed, settings.SITE_NAME), "application/xml; charset=utf-8")


@endpoint(*WRITES)
def import_list(call: Call) -> HttpResponse:
    """Subscribes to those blogs of an OPML file that are members."""
    try:
        listed = read_list(call.request.body).blogs
    except ListError as error:
        raise Invalid("body", str(error)) from None
    feed_urls = [blog.feed_url for blog in listed]
    subscriptions.subscribe(
        call.reader, members_with_feeds(feed_urls) + _members_with_our_feeds(feed_urls, call.origin)
    )
    return text_response()


@endpoint(*WRITES)
def quick_add(call: Call) -> HttpResponse:
    address = call.parameters.get("quickadd", "").removeprefix(names.FEED)
    blog = Blog.objects.filter(pk__in=_blog_ids([names.FEED + address], call.origin)).order_by("pk").first()
    if blog is None:
        return json_response({"numResults": 0, "query": address, "error": NOT_A_MEMBER})
    subscriptions.subscribe(call.reader, [blog.pk])
    found = {"streamId": names.feed_id(blog.pk), "streamName": names.as_text(blog.name)}
    return json_response({"numResults": 1, "query": address, **found})


@endpoint(*WRITES)
def edit_subscription(call: Call) -> HttpResponse:
    """Subscribes or unsubscribes. Any other edit is a rename or a move, which `change_nothing` explains."""
    action = call.parameters.get("ac")
    if action == "unsubscribe":
        subscriptions.unsubscribe(call.reader, _blog_ids(call.parameters.getlist("s"), call.origin))
    if action == "subscribe":
        blog_ids = _blog_ids(call.parameters.getlist("s"), call.origin)
        if not blog_ids:
            raise Missing(NOT_A_MEMBER)
        subscriptions.subscribe(call.reader, blog_ids)
    return text_response()


@endpoint(*WRITES)
def change_nothing(call: Call) -> HttpResponse:
    """Accepts a change to names or folders, which are the whole site's. The app has ours back at its next sync.

    A refusal would stop Read You from adding any feed.
    """
    return text_response()


def _blog_ids(feed_names: list[str], origin: str) -> list[int]:
    blog_ids = [blog_id for name in feed_names for blog_id in names.blog_ids_of(name)]
    return blog_ids + _members_with_our_feeds([name.removeprefix(names.FEED) for name in feed_names], origin)


def _members_with_our_feeds(feed_urls: list[str], origin: str) -> list[int]:
    """Returns the ids of the members for which `_feed_url` may have given any of these addresses."""
    start = origin + OUR_FEED_OF_A_BLOG
    ids = [whole_number(url.removeprefix(start)) or 0 for url in feed_urls if url.startswith(start)]
    return list(Blog.objects.public().filter(among(ids)).values_list("pk", flat=True)) if ids else []


def _subscribed_in_order(reader: Reader) -> QuerySet[Blog]:
    blogs = subscriptions.subscribed_blogs(reader)
    return blogs.only("name", *BLOG_COLUMNS, *Blog.FEED_COLUMNS).order_by("sort_name", "pk")


def _subscription(blog: Blog, group_names: list[str], origin: str) -> Json:
    return {
        "id": names.feed_id(blog.pk),
        "title": names.as_text(blog.name),
        "categories": [{"id": names.folder_id(name), "label": names.folder_name(name)} for name in group_names],
        "url": _feed_url(blog, origin),
        "htmlUrl": blog.home_url,
        "iconUrl": icon_url(blog, origin) or "",  # Capy Reader cannot read a null here.
    }


def _feed_url(blog: Blog, origin: str) -> str:
    """Returns our own feed of the blog if its address may hold a secret."""
    return blog.public_feed_url or f"{origin}{OUR_FEED_OF_A_BLOG}{blog.pk}"
