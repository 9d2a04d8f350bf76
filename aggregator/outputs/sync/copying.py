"""Makes a mirror's rows equal to upstream's JSON. Copying the same JSON twice changes nothing."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from django.db.models import Model, Q

from aggregator.core.addresses import address_key, link_key
from aggregator.core.db.fields import assign_changed
from aggregator.models import Address, Blog, Category, Post
from aggregator.queries.listings.public_fields import BLOG_FIELDS, POST_FIELDS, Json
from aggregator.store.blogs import saving
from aggregator.store.blogs.removing import remove_locked
from aggregator.store.changelog.recording import Recorder, Type
from aggregator.store.pictures.details import Details
from aggregator.store.posts import blog_work, indexing, visibility
from aggregator.store.posts.saving import save_posts

# A mirror copies every public field, except the figures that it counts for itself.
COPIED_BLOG_FIELDS = {field.name for field in BLOG_FIELDS} - Blog.COUNTED_FIELDS
COPIED_POST_FIELDS = {"content_html", *(field.name for field in POST_FIELDS)} - Post.COUNTED_FIELDS


def copy(kind: str, items: Iterable[Json], log: Recorder) -> None:
    """Creates or updates the blogs or posts that the items describe. `kind` is "blog" or "post"."""
    if kind == "blog":
        for item in items:
            _copy_blog(item, log)
        return
    by_blog: dict[int, dict[int, Json]] = defaultdict(dict)
    for item in items:
        by_blog[item["blog"]["id"]][item["id"]] = item
    # A post whose blog is not here is skipped, because upstream logs both again when that blog becomes public.
    for blog in Blog.objects.select_for_update().public().filter(pk__in=by_blog).order_by("pk"):
        _copy_posts(blog, by_blog[blog.pk], log)


def drop(kind: str, condition: Q, log: Recorder) -> None:
    """Deletes the blogs or posts that meet the condition. `kind` is "blog" or "post"."""
    blogs = Blog.objects.locked()
    if kind == "blog":
        for blog in blogs.filter(condition).exclude(status=Blog.REMOVED):
            remove_locked(blog, log)
    else:
        for blog in blogs.filter(pk__in=Post.objects.filter(condition).values("blog")):
            post_ids = list(blog.posts.filter(condition).values_list("pk", flat=True))
            visibility.delete(blog, post_ids, log)


def copy_categories(items: Iterable[Json]) -> None:
    """Makes the categories equal to upstream's. An older upstream gives no names by language."""
    wanted = {item["slug"]: {"name": item["name"], "names": item.get("names", {})} for item in items}
    stored = {category.slug: {"name": category.name, "names": category.names} for category in Category.objects.all()}
    if wanted != stored:
        Category.objects.exclude(slug__in=wanted).delete()
        for slug, values in wanted.items():
            Category.objects.update_or_create(slug=slug, defaults=values)


def _copy_blog(item: Json, log: Recorder) -> None:
    values = _column_values(Blog, COPIED_BLOG_FIELDS, item)
    values["image_is_dead"] = not item["icon_url"]
    values["reviewed_feed_url"] = values["feed_url"]  # Upstream gives a feed's address only if it is public.
    if Blog.objects.filter(pk=item["id"], status=Blog.REMOVED).exists():
        # Upstream hid this blog and has just restored it, so its removal must finish before it is added again.
        blog_work.finish(item["id"])
    if blog := Blog.objects.locked().filter(pk=item["id"]).first():
        saving.save_changes(blog, log, groups=item["groups"], **values)
    else:
        blog = Blog(pk=item["id"], is_mirrored=True, **values)
        saving.insert([blog])
        blog.groups.set(saving.groups_named(item["groups"]))
        log.blog(Type.BLOG_CREATED, blog.pk)

    for row in (blog.queue, blog.health):
        changed = assign_changed(row, **_column_values(type(row), COPIED_BLOG_FIELDS, item))
        row.save(update_fields=changed)
    if blog.feed_url:
        Address.objects.update_or_create(key=address_key(blog.feed_url), defaults={"blog": blog})
    else:
        blog.addresses.all().delete()


def _copy_posts(blog: Blog, items: dict[int, Json], log: Recorder) -> None:
    # After a restore, upstream may have given an id to another blog's post.
    drop("post", Q(pk__in=items) & ~Q(blog=blog), log)
    stored = blog.posts.in_bulk(items)
    new = []
    edits = {}
    for post_id, item in items.items():
        values = _column_values(Post, COPIED_POST_FIELDS, item)
        values |= _picture_values(item["thumbnails"] or {})
        values["link_key"] = link_key(values["url"])
        if post_id in stored:
            edits[stored[post_id]] = values
        else:
            new.append(Post(pk=post_id, blog=blog, **values))

    edited = [post for post, changed in save_posts(edits, log).items() if changed]
    if new or edited:
        Post.objects.bulk_create(new)
        indexing.reindex([(post, indexing.words_of(post)) for post in new + edited])
        visibility.count_in(new, log)
        log.posts(Type.POST_UPDATED, blog.pk, [post.pk for post in edited])
    if edited and blog.last_post_at:  # Upstream may have moved the blog's newest post further back.
        visibility.find_last_post(blog)


def _picture_values(thumbnails: Json) -> dict[str, Any]:
    """Returns the columns from which a post's `thumbnails` are made. An older upstream gives no size or colour."""
    details = Details(thumbnails.get("width"), thumbnails.get("height"), thumbnails.get("color"))
    return {"image_is_dead": not thumbnails, **details._asdict()}


def _column_values(model: type[Model], field_names: Collection[str], item: Json) -> dict[str, Any]:
    """Returns the item's values for those of the named fields that are plain columns of the model.

    An older upstream may lack some of the fields, and those are left out.
    """
    values = {}
    for column in model._meta.concrete_fields:
        if column.primary_key or column.is_relation:
            continue
        if column.name in field_names and column.name in item:
            value = column.to_python(item[column.name])
            values[column.name] = "" if value is None and not column.null else value
    return values
