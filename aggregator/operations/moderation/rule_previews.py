"""What other topic rules would make of the newest stored posts. Nothing is changed."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from django.db.models import QuerySet

from aggregator.feeds.topic_filters import TopicFilter
from aggregator.models import Blog, Post
from aggregator.store.posts import batches, topic_filtering

TRIED = 200


@dataclass
class RulePreview:
    kept: list[Post] = field(default_factory=list)  # those that return too
    returning: list[Post] = field(default_factory=list)
    leaving: list[tuple[Post, str]] = field(default_factory=list)  # with why
    tried: int = 0


def preview_rules(posts: QuerySet[Post], filter_of: Callable[[Blog], TopicFilter]) -> RulePreview:
    newest = (posts & Post.objects.not_hidden()).order_by("-listed_at", "-pk")
    ids = list(newest.values_list("pk", flat=True)[:TRIED])
    blogs = Blog.objects.filter(posts__in=ids).distinct().in_bulk()
    found: dict[int, tuple[Post, str]] = {}
    for batch in batches.with_content(Post.objects.filter(pk__in=ids), *topic_filtering.COLUMNS):
        by_filter = defaultdict(list)
        for post in batch:
            post.blog = blogs[post.blog_id]
            by_filter[filter_of(post.blog)].append(post)
        for topic_filter, some in by_filter.items():
            verdicts = topic_filtering.verdicts_on(some, topic_filter)
            for post in some:
                post.content_html = post.withheld_html = ""  # 200 of them could be large
                found[post.pk] = post, topic_filter.in_words(verdicts[post.pk])
    judged = [found[pk] for pk in ids if pk in found]
    kept = [post for post, why in judged if not why]
    leaving = [(post, why) for post, why in judged if why and not post.kept_out_by]
    return RulePreview(kept, [post for post in kept if post.kept_out_by], leaving, len(judged))
