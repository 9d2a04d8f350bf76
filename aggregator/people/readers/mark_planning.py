"""Working out the marks that make some public posts read or unread, and leave every other post as it was.

A blog's mark covers all ids up to one, so it would also cover posts that were not chosen: those outside a filter, and
those out of view, which must arrive unread if they ever become public. Such a blog's mark is put where it leaves the
fewest exceptions, and each exception gets a mark of its own. One mark for the whole site would be wrong, since only
within a blog do ids rise in the order in which posts arrive.
"""

from collections import defaultdict
from collections.abc import Mapping

from django.db.models import Count, Max, Min, QuerySet

from aggregator.core.db.lookups import among
from aggregator.models import Post, Reader
from aggregator.people.readers import mark_storage
from aggregator.people.readers.mark_storage import BlogMarks, MarksByBlog

# A reader may have far fewer marks on public posts than on the others, so each weighs as much as this many of those.
WEIGHT_IN_VIEW = 10


def plan_marks(reader: Reader, chosen: QuerySet[Post], read: bool) -> MarksByBlog:
    """Gives the marks to save. An archived post is changed only if it has a mark of its own."""
    before = mark_storage.load_marks(reader)
    changes: MarksByBlog = defaultdict(BlogMarks)
    contrary = chosen.filter(pk__in=reader.marks.filter(read=not read).values("post"))
    for blog_id, post_id in contrary.values_list("blog", "pk"):
        changes[blog_id].posts[post_id] = read

    # From here on, only the blogs whose own mark disagrees about a chosen post matter.
    chosen = chosen.filter(archived=False)
    spans = chosen.values_list("blog").annotate(count=Count("*"), end=Max("pk") if read else Min("pk"))
    disagreeing = {blog_id: (count, end) for blog_id, count, end in spans if before[blog_id].covers(end) != read}
    posts = Post.objects.filter(among(disagreeing, "blog"), archived=False)
    out_of_view = _ids_by_blog(posts.not_public().order_by("-pk")[: mark_storage.MOST_OUT_OF_VIEW])
    public_counts = dict(posts.public().values_list("blog").annotate(count=Count("*")))

    partly_chosen = []
    for blog_id, (count, end) in disagreeing.items():
        if count == public_counts.get(blog_id) and blog_id not in out_of_view:
            changes[blog_id].up_to_post = end if read else 0
        else:
            partly_chosen.append(blog_id)

    chosen_ids = _ids_by_blog(chosen.filter(among(partly_chosen, "blog")))
    in_view = _ids_by_blog(Post.objects.public().filter(among(partly_chosen, "blog"), archived=False))
    new_in_view = 0
    for blog_id in partly_chosen:
        wanted = {
            post_id: before[blog_id].is_read(post_id, archived=False)
            for post_id in in_view[blog_id] | out_of_view[blog_id]
        }
        wanted |= dict.fromkeys(chosen_ids[blog_id], read)
        needed = _fewest_marks(wanted, in_view[blog_id])
        if needed.up_to_post != (before[blog_id].up_to_post or 0):
            changes[blog_id].up_to_post = needed.up_to_post
        for post_id in needed.posts.keys() - before[blog_id].posts.keys():
            changes[blog_id].posts[post_id] = needed.posts[post_id]
            new_in_view += post_id in in_view[blog_id]
    mark_storage.refuse_too_many(new_in_view)  # before any is written
    return changes


def _fewest_marks(wanted: Mapping[int, bool], in_view: set[int]) -> BlogMarks:
    """Gives the marks by which each of a blog's posts is read or unread as `wanted` says."""
    marks = BlogMarks(up_to_post=0)
    saving = best_saving = 0
    for post_id in sorted(wanted):
        weight = WEIGHT_IN_VIEW if post_id in in_view else 1
        saving += weight if wanted[post_id] else -weight
        if saving > best_saving:
            best_saving = saving
            marks.up_to_post = post_id
    marks.posts = {post_id: read for post_id, read in wanted.items() if read != marks.covers(post_id)}
    return marks


def _ids_by_blog(posts: QuerySet[Post]) -> defaultdict[int, set[int]]:
    found = defaultdict(set)
    for blog_id, post_id in posts.values_list("blog", "pk"):
        found[blog_id].add(post_id)
    return found
