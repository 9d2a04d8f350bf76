"""Works out the marks that make some public posts read or unread, and that leave every other post as it was.

A mark on a blog covers all of its post ids up to a given one, so it could also cover posts that were not chosen. These
are posts outside a filter, and posts that are not public, which must arrive unread if they ever become public. The mark
on such a blog is put where it leaves the fewest exceptions, and each exception gets a mark of its own.

One mark for the whole site would be wrong, because ids rise in the order of arrival only within a blog.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping

from django.db.models import Count, Max, Min, QuerySet

from aggregator.core.db.lookups import among
from aggregator.core.error_codes import Code
from aggregator.core.errors import Conflict
from aggregator.models import Post, Reader
from aggregator.people.readers import mark_storage
from aggregator.people.readers.mark_storage import MarksByBlog
from aggregator.queries.read_state import BlogMarks

MAX_MARKS_FOR_A_LISTING = 10_000  # Marking one listing may add this many marks on single public posts.
MAX_NON_PUBLIC_POSTS = 50_000  # Marks are kept exact for this many of the newest posts that are not public.
# A mark on a public post slows every count of unread posts, so it costs this much more than a mark on another.
PUBLIC_MARK_WEIGHT = 10

IdsByBlog = defaultdict[int, set[int]]


def plan_marks(reader: Reader, chosen: QuerySet[Post], read: bool) -> MarksByBlog:
    """Returns the marks to save. An archived post is changed only if it has a mark of its own."""
    changes: MarksByBlog = defaultdict(BlogMarks)
    marked_otherwise = chosen.filter(pk__in=reader.marks.filter(read=not read).values("post"))
    for blog_id, post_id in marked_otherwise.values_list("blog", "pk"):
        changes[blog_id].posts[post_id] = read

    # The rest concerns only the blogs whose own mark disagrees about a chosen post. If any chosen post disagrees, the
    # furthest one does: the newest when marking read, and the oldest when marking unread.
    chosen = chosen.filter(archived=False)
    chosen_counts = {}
    furthest_ids = {}
    per_blog = chosen.values_list("blog").annotate(count=Count("*"), furthest_id=Max("pk") if read else Min("pk"))
    before = mark_storage.load_marks(reader.marks.filter(among([blog_id for blog_id, _, _ in per_blog], "blog")))
    for blog_id, count, furthest_id in per_blog:
        if before[blog_id].covers(furthest_id) != read:
            chosen_counts[blog_id] = count
            furthest_ids[blog_id] = furthest_id
    posts = Post.objects.filter(among(chosen_counts, "blog"), archived=False)
    non_public_ids = non_public_ids_of(chosen_counts)
    public_counts = dict(posts.public().values_list("blog").annotate(count=Count("*")))

    # A blog whose posts were all chosen needs one mark.
    partly_chosen = []
    for blog_id, count in chosen_counts.items():
        if count == public_counts.get(blog_id) and blog_id not in non_public_ids:
            changes[blog_id].up_to_post = furthest_ids[blog_id] if read else 0
        else:
            partly_chosen.append(blog_id)

    # Any other blog needs marks on single posts too.
    chosen_ids = _ids_by_blog(chosen.filter(among(partly_chosen, "blog")))
    public_ids = public_ids_of(partly_chosen)
    new_public_marks = 0
    for blog_id in partly_chosen:
        old_marks = before[blog_id]
        post_ids = public_ids[blog_id] | non_public_ids[blog_id]
        should_be_read = {post_id: old_marks.is_read(post_id) for post_id in post_ids}
        should_be_read.update(dict.fromkeys(chosen_ids[blog_id], read))
        missing = missing_marks(fewest_marks(should_be_read, public_ids[blog_id]), old_marks)
        changes[blog_id].up_to_post = missing.up_to_post
        changes[blog_id].posts.update(missing.posts)
        new_public_marks += len(missing.posts.keys() & public_ids[blog_id])
    if new_public_marks > MAX_MARKS_FOR_A_LISTING:
        raise Conflict(
            f"Marking a listing may take {MAX_MARKS_FOR_A_LISTING} marks on single posts. Narrow its filter.",
            Code.LISTING_NEEDS_TOO_MANY_MARKS,
        )
    return changes


def fewest_marks(should_be_read: Mapping[int, bool], public_ids: set[int]) -> BlogMarks:
    """Returns the cheapest marks that leave each of a blog's posts read or unread as `should_be_read` says."""
    marks = BlogMarks(up_to_post=0)
    # Extending the blog's mark over a read post saves a mark, and extending it over an unread post costs one.
    saving = 0
    best_saving = 0
    for post_id in sorted(should_be_read):
        weight = PUBLIC_MARK_WEIGHT if post_id in public_ids else 1
        saving += weight if should_be_read[post_id] else -weight
        if saving > best_saving:
            best_saving = saving
            marks.up_to_post = post_id
    marks.posts = {post_id: read for post_id, read in should_be_read.items() if read != marks.covers(post_id)}
    return marks


def missing_marks(needed: BlogMarks, stored: BlogMarks) -> BlogMarks:
    """Returns the needed marks on posts that have none yet, and the mark on the blog if that must move."""
    missing = BlogMarks(posts={post_id: read for post_id, read in needed.posts.items() if post_id not in stored.posts})
    if needed.up_to_post != (stored.up_to_post or 0):
        missing.up_to_post = needed.up_to_post
    return missing


def public_ids_of(blog_ids: Collection[int]) -> IdsByBlog:
    """Returns the ids of the public posts on which these blogs' marks have an effect."""
    return _ids_by_blog(Post.objects.public().filter(among(blog_ids, "blog"), archived=False))


def non_public_ids_of(blog_ids: Collection[int]) -> IdsByBlog:
    """Returns the ids of the newest other posts on which these blogs' marks have an effect."""
    posts = Post.objects.not_public().filter(among(blog_ids, "blog"), archived=False)
    return _ids_by_blog(posts.order_by("-pk")[:MAX_NON_PUBLIC_POSTS])


def _ids_by_blog(posts: QuerySet[Post]) -> IdsByBlog:
    found = defaultdict(set)
    for blog_id, post_id in posts.values_list("blog", "pk"):
        found[blog_id].add(post_id)
    return found
