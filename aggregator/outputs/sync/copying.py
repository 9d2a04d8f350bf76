"""Making a mirror's rows equal to upstream's JSON. Doing so twice changes nothing."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from django.db.models import Model, Q

from aggregator.core.addresses import address_key, link_key
from aggregator.core.db.bulk_rows import save_fields
from aggregator.models import Address, Blog, Category, PollHealth, Post, QueueEntry
from aggregator.queries.listings.public_fields import BLOG_FIELDS, POST_FIELDS, Json
from aggregator.store.blogs import saving
from aggregator.store.blogs.removing import erase
from aggregator.store.changelog.recording import Recorder, Type
from aggregator.store.posts import blog_work, indexing, visibility

# Or set by other means.
COUNTED_HERE = {"id", "blog", "groups", "clicks", "spice", "mentions", "post_count", "last_post_at"}


def copy(kind: str, items: Iterable[Json], log: Recorder) -> None:
    if kind == "blog":
        for item in items:
            _copy_blog(item, log)
        return
    by_blog: dict[int, dict[int, Json]] = defaultdict(dict)
    for item in items:
        by_blog[item["blog"]["id"]][item["id"]] = item
    # A post whose blog is not here is passed over: upstream logs both again when that blog becomes public.
    for blog in Blog.objects.select_for_update().public().filter(pk__in=by_blog).order_by("pk"):
        _copy_posts(blog, by_blog[blog.pk], log)


def drop(kind: str, which: Q, log: Recorder) -> None:
    blogs = Blog.objects.locked()
    if kind == "blog":
        for blog in blogs.filter(which).exclude(status=Blog.REMOVED):
            erase(blog, log)
    else:
        for blog in blogs.filter(pk__in=Post.objects.filter(which).values("blog")):
            visibility.delete(blog, list(blog.posts.filter(which).values_list("pk", flat=True)), log)


def copy_categories(items: Iterable[Json]) -> None:
    names = {item["slug"]: item["name"] for item in items}
    if names != dict(Category.objects.values_list("slug", "name")):
        Category.objects.exclude(slug__in=names).delete()
        for slug, name in names.items():
            Category.objects.update_or_create(slug=slug, defaults={"name": name})


def _copy_blog(item: Json, log: Recorder) -> None:
    public = [field.name for field in BLOG_FIELDS]
    fields = _columns(Blog, public, item) | {"image_is_dead": not item["icon_url"]}
    fields["reviewed_feed_url"] = fields["feed_url"]  # upstream gives only an address that is public
    if Blog.objects.filter(pk=item["id"], status=Blog.REMOVED).exists():  # upstream hid it, and has just restored it
        blog_work.finish(item["id"])
    if blog := Blog.objects.locked().filter(pk=item["id"]).first():
        saving.save_changes(blog, log, groups=item["groups"], **fields)
    else:
        blog = Blog(pk=item["id"], is_mirrored=True, **fields)
        saving.insert([blog])
        blog.groups.set(saving.groups_named(item["groups"]))
        log.blog(Type.BLOG_CREATED, blog.pk)
    save_fields(blog.queue, **_columns(QueueEntry, public, item))
    save_fields(blog.health, **_columns(PollHealth, public, item))
    if blog.feed_url:
        Address.objects.update_or_create(key=address_key(blog.feed_url), defaults={"blog": blog})
    else:
        blog.addresses.all().delete()


def _copy_posts(blog: Blog, items: dict[int, Json], log: Recorder) -> None:
    # After a restore, upstream may have given an id to another blog's post.
    drop("post", Q(pk__in=items) & ~Q(blog=blog), log)
    public = ["content_html", *(field.name for field in POST_FIELDS)]
    stored, new, edited = blog.posts.in_bulk(items), [], []
    for post_id, item in items.items():
        fields = _columns(Post, public, item) | {"image_is_dead": not item["thumbnails"]}
        fields["link_key"] = link_key(fields["url"])
        if post_id not in stored:
            new.append(Post(pk=post_id, blog=blog, **fields))
            continue
        with log.totals.changing(stored[post_id]):
            if save_fields(stored[post_id], **fields):
                edited.append(stored[post_id])
    if new or edited:
        Post.objects.bulk_create(new)
        indexing.reindex([(post, indexing.words_of(post)) for post in new + edited])
        visibility.count_in(blog, new, log)
        log.posts(Type.POST_UPDATED, blog.pk, [post.pk for post in edited])
    if edited and blog.last_post_at:  # upstream may have listed one further back
        visibility.find_last_post(blog)


def _columns(model: type[Model], public: list[str], item: Json) -> dict[str, Any]:
    """The public fields that this model has as columns. An older upstream may lack some."""
    values = {}
    for column in model._meta.concrete_fields:
        if column.name in public and column.name in item and column.name not in COUNTED_HERE:
            value = column.to_python(item[column.name])
            values[column.name] = "" if value is None and not column.null else value
    return values
