"""Holding a blog's posts to its topic filter and its `excerpt_only`.

A post that is off topic is stored all the same, and a text that is withheld is kept, so any change can be undone.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime

from django.utils import timezone

from aggregator.core.db.bulk_rows import save_fields
from aggregator.core.db.prepared import prepared
from aggregator.core.steps import Steps, run
from aggregator.feeds.entries import Entry, paragraphs
from aggregator.feeds.topic_filters import Subject, TopicFilter, TopicRules, judge
from aggregator.models import Blog, Post, SiteFilter
from aggregator.sandbox import lanes
from aggregator.store.changelog.recording import Recorder
from aggregator.store.posts import batches, indexing, resanitising, visibility

COLUMNS = ("title", "author", "tags", "excerpt", "withheld_html", "kept_out_by")

_site_filters = prepared(SiteFilter.objects.all)


def site_rules() -> TopicRules:
    return next(map(TopicRules.of, _site_filters()), TopicRules())


def filter_of(blog: Blog) -> TopicFilter:
    return TopicFilter(TopicRules.of(blog), site_rules())


def subject_of(post: Post | Entry, html: str) -> Subject:
    return Subject(post.title, post.author, list(post.tags), post.excerpt, html)


def verdicts(topic_filter: TopicFilter, subjects: Mapping[int, Subject]) -> Steps[dict[int, str]]:
    """In the sandbox, since a blog's owner may choose both the pattern and the text."""
    if not (topic_filter and subjects):
        return dict.fromkeys(subjects, "")
    return (yield from lanes.call(lanes.SandboxUsage(), judge, topic_filter, subjects))


def verdicts_on(posts: Iterable[Post], topic_filter: TopicFilter) -> dict[int, str]:
    return run(verdicts(topic_filter, {post.pk: subject_of(post, post.full_html) for post in posts}))


def text_fields(blog: Blog, html: str, excerpt: str) -> dict[str, str]:
    """Every output reads `content_html`, so none can give away what is withheld."""
    if blog.excerpt_only and html:
        return {"content_html": paragraphs(excerpt), "withheld_html": html}
    return {"content_html": html, "withheld_html": ""}


@dataclass(frozen=True)
class Judged:
    """What a blog's rules make of a batch of its posts. It is worked out with no lock held."""

    topic_filter: TopicFilter
    excerpt_only: bool
    versions: dict[int, datetime]  # each post's `updated_at`
    changes: dict[int, dict[str, str]]  # the fields of those that are out of line

    def still_holds(self, blog: Blog, ids: list[int]) -> bool:
        is_under_same_rules = (filter_of(blog), blog.excerpt_only) == (self.topic_filter, self.excerpt_only)
        return is_under_same_rules and _versions(ids) == self.versions

    def apply(self, blog: Blog, ids: list[int], log: Recorder) -> None:
        for post in Post.objects.filter(pk__in=self.changes).exclude(state=Post.State.ERASED).order_by("pk"):
            post.blog = blog
            if "content_html" in save_fields(post, **self.changes[post.pk]):
                save_fields(post, updated_at=timezone.now())
                indexing.reindex([(post, indexing.words_of(post))])
                log.post_updated(post)
                log.withdraws_text |= post.visible and bool(post.withheld_html)
        visibility.publish(blog, list(self.changes), log)


def judge_posts(blog_id: int, ids: list[int]) -> Judged:
    blog = Blog.objects.filter(pk=blog_id).first() or Blog()
    topic_filter, versions, changes = filter_of(blog), _versions(ids), {}
    for posts in batches.with_content(Post.objects.filter(pk__in=ids).exclude(state=Post.State.ERASED), *COLUMNS):
        judged = verdicts_on(posts, topic_filter)
        texts = {post.pk: post.full_html for post in posts}
        if returning := [post.pk for post in posts if post.withheld_html and not blog.excerpt_only]:
            # The sanitiser may have become stricter since they were put away.
            texts |= zip(returning, resanitising.sanitised([texts[pk] for pk in returning]), strict=True)
        for post in posts:
            wanted = text_fields(blog, texts[post.pk], post.excerpt) | {"kept_out_by": judged[post.pk]}
            if any(getattr(post, name) != value for name, value in wanted.items()):
                changes[post.pk] = wanted
    return Judged(topic_filter, blog.excerpt_only, versions, changes)


def _versions(ids: list[int]) -> dict[int, datetime]:
    return dict(Post.objects.filter(pk__in=ids).values_list("pk", "updated_at"))
