"""Many new posts at once, in a language that their blog has never used: the mark of a break-in."""

from collections.abc import Sequence

from django.db.models import Q

from aggregator.feeds.languages import are_neighbours
from aggregator.models import Blog, Post
from aggregator.rules.identity.planning import Incoming

BURST = 5  # posts

_DOUBTED = Q(state=Post.State.HELD) | Q(state=Post.State.HIDDEN, state_before_hiding=Post.State.HELD)


def out_of_character(blog: Blog, new: Sequence[Incoming]) -> frozenset[int]:
    """The source hashes of the entries to hold. Once some in a language are held, so are all that follow in it."""
    if not (blog.language and blog.post_count and blog.health.last_read_at):
        return frozenset()
    languages = [item.entry.language for item in new]
    others = {it for it in languages if it not in ("", blog.language) and not are_neighbours(it, blog.language)}
    unused = {language for language in others if not blog.posts.public().filter(language=language).exists()}
    if sum(language in unused for language in languages) >= BURST:
        doubted = unused | {""}  # those that are too short to tell came with the rest
    else:
        doubted = {language for language in unused if blog.posts.filter(_DOUBTED, language=language).exists()}
    return frozenset(item.entry.source_hash for item in new if item.entry.language in doubted)
