"""Holding a blog's posts to its topic filter and its `excerpt_only`.

A post that is off topic is stored all the same, and a text that is withheld is kept, so any change can be undone.
"""

from collections.abc import Iterable, Mapping
from dataclasses import asdict

from django.db import transaction
from django.utils import timezone

from aggregator.changelog.recording import Recorder, recording
from aggregator.core.bulk_rows import save_fields
from aggregator.core.prepared import exists, prepared
from aggregator.core.steps import Steps, run
from aggregator.core.stopping import stopping
from aggregator.feeds.entries import Entry, paragraphs
from aggregator.feeds.topic_filters import Rules, Subject, TopicFilter, judge
from aggregator.models import Blog, Post, SiteFilter
from aggregator.posts import batches, indexing, resanitising, visibility
from aggregator.sandbox import lanes

COLUMNS = ("title", "author", "tags", "excerpt", "withheld_html", "kept_out_by")

_site_filters = prepared(SiteFilter.objects.all)


def site_rules() -> Rules:
    return next(map(Rules.of, _site_filters()), Rules())


def filter_of(blog: Blog) -> TopicFilter:
    return TopicFilter(Rules.of(blog), site_rules())


def set_site_rules(rules: Rules) -> None:
    """A job then goes through the stored posts."""
    with recording():
        list(Blog.objects.select_for_update().order_by("pk").values_list("pk"))  # in order, as everyone locks them
        SiteFilter.objects.update_or_create(pk=1, defaults=asdict(rules))
        Blog.objects.update(is_unsifted=True)


def subject_of(post: Post | Entry, html: str) -> Subject:
    return Subject(post.title, post.author, list(post.tags), post.excerpt, html)


def verdicts(topic_filter: TopicFilter, subjects: Mapping[int, Subject]) -> Steps[dict[int, str]]:
    """In the sandbox, since a blog's owner may choose both the pattern and the text."""
    if not (topic_filter and subjects):
        return dict.fromkeys(subjects, "")
    return (yield from lanes.call(lanes.Cost(), judge, topic_filter, subjects))


def verdicts_on(posts: Iterable[Post], topic_filter: TopicFilter) -> dict[int, str]:
    return run(verdicts(topic_filter, {post.pk: subject_of(post, post.full_html) for post in posts}))


def text_fields(blog: Blog, html: str, excerpt: str) -> dict[str, str]:
    """Every output reads `content_html`, so none can give away what is withheld."""
    if blog.excerpt_only and html:
        return {"content_html": paragraphs(excerpt), "withheld_html": html}
    return {"content_html": html, "withheld_html": ""}


def any_waiting() -> bool:
    return exists(Blog, is_unsifted=True)


def sift_waiting() -> None:
    for blog_id in Blog.objects.filter(is_unsifted=True).order_by("pk").values_list("pk", flat=True):
        sift(blog_id)


def sift(blog_id: int) -> None:
    """Brings a blog's stored posts into line, if its rules have changed since they last were."""
    blogs = Blog.objects.filter(pk=blog_id, is_unsifted=True)
    while not stopping.is_set() and (blog := blogs.first()):
        topic_filter = filter_of(blog)
        for posts in batches.with_content(blog.posts.exclude(state=Post.State.ERASED), *COLUMNS):
            if stopping.is_set() or not _sift_some(blog, topic_filter, posts):
                break
        else:
            with transaction.atomic():
                if _locked_if_unchanged(blog, topic_filter):
                    blogs.update(is_unsifted=False)


def _sift_some(seen: Blog, topic_filter: TopicFilter, posts: list[Post]) -> bool:
    """False where the rules have changed again."""
    judged = verdicts_on(posts, topic_filter)
    texts = {post.pk: post.full_html for post in posts}
    if returning := [post.pk for post in posts if post.withheld_html and not seen.excerpt_only]:
        # The sanitiser may have become stricter since they were put away.
        texts |= zip(returning, resanitising.sanitised([texts[pk] for pk in returning]), strict=True)
    wanted = {it.pk: text_fields(seen, texts[it.pk], it.excerpt) | {"kept_out_by": judged[it.pk]} for it in posts}
    stale = {it.pk: it for it in posts if any(getattr(it, name) != value for name, value in wanted[it.pk].items())}
    if not stale:
        return True
    with recording() as log:
        if not (blog := _locked_if_unchanged(seen, topic_filter)):
            return False
        for post in blog.posts.filter(pk__in=stale).exclude(state=Post.State.ERASED).order_by("pk"):
            # One that a poll has rewritten meanwhile was sifted as it was stored.
            if subject_of(post, post.full_html) == subject_of(stale[post.pk], stale[post.pk].full_html):
                _save(post, wanted[post.pk], log)
        visibility.publish(blog, log)
    return True


def _save(post: Post, fields: dict[str, str], log: Recorder) -> None:
    if "content_html" in save_fields(post, **fields):
        save_fields(post, updated_at=timezone.now())
        indexing.reindex([(post, indexing.words_of(post))])
        log.post_updated(post)
        log.withdraws_text |= post.visible and bool(post.withheld_html)


def _locked_if_unchanged(seen: Blog, topic_filter: TopicFilter) -> Blog | None:
    blog = Blog.objects.select_for_update().filter(pk=seen.pk, excerpt_only=seen.excerpt_only).first()
    return blog if blog and filter_of(blog) == topic_filter else None
