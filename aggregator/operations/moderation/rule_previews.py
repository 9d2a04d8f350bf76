"""Shows what other topic rules would make of the newest stored posts. Nothing is changed."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from django.db.models import QuerySet

from aggregator.feeds.topic_filters import TopicFilter
from aggregator.models import Blog, Post
from aggregator.store.posts import batches, topic_filtering

MAX_POSTS_TRIED = 200


@dataclass(frozen=True)
class RulePreview:
    tried: int
    kept: list[Post]  # These posts would show.
    returning: list[Post]  # These are the kept posts that the present rules keep out.
    leaving: list[tuple[Post, str]]  # Each is a post that would stop showing, and the reason.


def preview_rules(posts: QuerySet[Post], filter_of: Callable[[Blog], TopicFilter]) -> RulePreview:
    """Tries the newest of the posts against the filter that `filter_of` returns for each one's blog."""
    newest = (posts & Post.objects.not_hidden()).order_by("-listed_at", "-pk")
    post_ids = list(newest.values_list("pk", flat=True)[:MAX_POSTS_TRIED])
    judged = _judge(post_ids, filter_of)
    in_order = [judged[post_id] for post_id in post_ids if post_id in judged]
    kept = [post for post, why in in_order if not why]
    return RulePreview(
        tried=len(in_order),
        kept=kept,
        returning=[post for post in kept if post.kept_out_by],
        leaving=[(post, why) for post, why in in_order if why and not post.kept_out_by],
    )


def _judge(post_ids: list[int], filter_of: Callable[[Blog], TopicFilter]) -> dict[int, tuple[Post, str]]:
    """Returns each post by its id, paired with why it would be kept out, or with "" if it would show."""
    blogs = Blog.objects.filter(posts__in=post_ids).distinct().in_bulk()
    judged = {}
    for batch in batches.with_content(Post.objects.filter(pk__in=post_ids), *topic_filtering.COLUMNS):
        posts_by_filter = defaultdict(list)
        for post in batch:
            post.blog = blogs[post.blog_id]
            posts_by_filter[filter_of(post.blog)].append(post)
        for topic_filter, posts in posts_by_filter.items():
            verdicts = topic_filtering.verdicts_on(posts, topic_filter)
            for post in posts:
                judged[post.pk] = (post, topic_filter.in_words(verdicts[post.pk]))
                # The content of all the posts together could take a lot of memory.
                post.content_html = ""
                post.withheld_html = ""
    return judged
