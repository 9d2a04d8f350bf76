"""What a server's answer amounts to: a document to store, or the end of the poll."""

from dataclasses import replace
from datetime import timedelta

from django.utils import timezone

from aggregator.blogs.addresses import address_key
from aggregator.blogs.editing import absorb, amend, known_blog
from aggregator.feeds.discovery import declared_feeds
from aggregator.feeds.entries import FeedError, NotAFeed
from aggregator.feeds.links import web_url
from aggregator.feeds.reading import read_feed
from aggregator.keys import key_of
from aggregator.models import Address, Blog, Poll
from aggregator.outbound import Response
from aggregator.polling import claiming, manners
from aggregator.polling.releasing import Outcome
from aggregator.polling.storing import Document
from aggregator.sync.changes import recording

USUAL_REST = 10 * 60
LONGEST_REST = 6 * 3600  # one blog's Retry-After holds for that blog in full, but not for its whole platform


def interpret(blog: Blog, response: Response) -> Document | Outcome:
    body, headers, now = response.read(), response.headers, timezone.now()
    fresh_for = manners.fresh_for(headers, now)
    moved_to = response.permanent_url if response.permanent_url != blog.feed_url else ""
    validators = {
        "etag": manners.validator(headers, "etag"),
        "last_modified": manners.validator(headers, "last-modified"),
        "body_digest": key_of(body),
    }
    mine = Blog.objects.filter(pk=blog.pk, lease=blog.lease)

    if response.status == 304 and blog.last_read_at:
        if again := bool(moved_to and (blog.etag or blog.last_modified) and blog.status != Blog.Status.HELD):
            mine.update(etag="", last_modified="")  # only the document itself can prove that the target is this feed
        return Outcome(Poll.Result.UNCHANGED, fresh_for=fresh_for, again=again)
    if not response.ok:
        wait = manners.retry_after(headers, now)
        if response.status == 429:
            claiming.rest(blog.platform, now + timedelta(seconds=min(wait or USUAL_REST, LONGEST_REST)))
        problem = manners.status_in_words(response.status)
        return Outcome(Poll.Result.FAILED, problem, retry_after=wait, gone=response.status == 410)
    if body and validators["body_digest"] == blog.body_digest and not moved_to:
        if (validators["etag"], validators["last_modified"]) != (blog.etag, blog.last_modified):
            mine.update(**validators)
        return Outcome(Poll.Result.UNCHANGED, fresh_for=fresh_for)

    known = set() if moved_to else {digest for digest, _ in blog.last_entries}
    try:
        feed = read_feed(body, url=response.url, content_type=response.content_type, known=known)
    except FeedError as error:
        if isinstance(error, NotAFeed) and not blog.last_read_at:
            for feed_url in declared_feeds(body, url=response.url, content_type=response.content_type):
                if not Address.objects.filter(key=address_key(feed_url), blog=blog).exists():
                    return _follow_home_page(blog, feed_url)
        return Outcome(Poll.Result.FAILED, str(error))
    if hub := web_url(response.links.get("hub", "")):  # WebSub puts the headers before the document
        feed = replace(feed, hub_url=hub, self_url=web_url(response.links.get("self", "")) or feed.self_url)
    return Document(feed, validators, moved_to, fresh_for)


def _follow_home_page(claimed: Blog, feed_url: str) -> Outcome:
    """Lists and submissions are taken without fetching, so a first poll may find a page that names the feed."""
    with recording() as log:
        for blog in Blog.objects.select_for_update().filter(pk=claimed.pk, lease=claimed.lease):
            if owner := known_blog(feed_url):
                absorb(blog, owner, log)
            elif blog.addresses.count() < 4:  # pages that name pages must not lead us on for ever
                amend(blog, log, feed_url=feed_url, url=blog.url or blog.feed_url)
                return Outcome(Poll.Result.FAILED, "This is a web page. The feed that it names is next.", again=True)
    return Outcome(Poll.Result.FAILED, "This is a web page, and it names no working feed.")
