"""Making a mirror's rows equal to upstream's documents. Doing so twice changes nothing."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.db.models import Q

from aggregator.blogs.editing import erase, groups_named, save_changes, set_derived_fields
from aggregator.changelog.recording import Recorder, Type
from aggregator.core.addresses import address_key
from aggregator.core.words import post_words
from aggregator.feeds.html.text import plain_text
from aggregator.listings.public_fields import Json
from aggregator.models import Address, Blog, Category, Post
from aggregator.posts import indexing, visibility

MIRRORED = "mirrored"  # a `Blog.line` from which nothing is polled, and which tells copies from a site's own blogs


def copy(kind: str, documents: Iterable[Json], log: Recorder) -> None:
    if kind == "blog":
        for document in documents:
            _copy_blog(document, log)
        return
    by_blog: dict[int, dict[int, Json]] = defaultdict(dict)
    for document in documents:
        by_blog[document["blog"]["id"]][document["id"]] = document
    # A post whose blog is not here is passed over: upstream logs both again when that blog becomes public.
    for blog in Blog.objects.select_for_update().filter(pk__in=by_blog).order_by("pk"):
        _copy_posts(blog, by_blog[blog.pk], log)


def drop(kind: str, which: Q, log: Recorder) -> None:
    blogs = Blog.objects.select_for_update().order_by("pk")
    if kind == "blog":
        for blog in blogs.filter(which):
            erase(blog, log)
    else:
        for blog in blogs.filter(pk__in=Post.objects.filter(which).values("blog")):
            visibility.delete(blog, blog.posts.filter(which).values_list("pk", flat=True), log)


def copy_categories(documents: Iterable[Json]) -> None:
    names = {document["slug"]: document["name"] for document in documents}
    if names != dict(Category.objects.values_list("slug", "name")):
        Category.objects.exclude(slug__in=names).delete()
        for slug, name in names.items():
            Category.objects.update_or_create(slug=slug, defaults={"name": name})


def _copy_blog(document: Json, log: Recorder) -> None:
    texts = "name description url feed_url image_url language status tier last_error"
    fields = _fields(document, texts, "last_polled_at")
    fields |= {"activity_score": document["activity_score"], "image_is_dead": not document["icon_url"]}
    if blog := Blog.objects.select_for_update().filter(pk=document["id"]).first():
        save_changes(blog, log, groups=document["groups"], **fields)
    else:
        blog = Blog(pk=document["id"], line=MIRRORED, **fields)
        set_derived_fields(blog)
        blog.save(force_insert=True)
        blog.groups.set(groups_named(document["groups"]))
        log.blog(Type.BLOG_CREATED, blog.pk)
    Address.objects.update_or_create(key=address_key(blog.feed_url), defaults={"blog": blog})


def _copy_posts(blog: Blog, documents: dict[int, Json], log: Recorder) -> None:
    # After a restore, upstream may have given an id to another blog's post.
    drop("post", Q(pk__in=documents) & ~Q(blog=blog), log)
    stored, new, edited = Post.objects.in_bulk(documents), [], []
    for post_id, document in documents.items():
        texts = "title excerpt url author language image_url content_html"
        fields = _fields(document, texts, "published_at listed_at updated_at")
        fields |= {name: document[name] for name in ("tags", "categories", "copy_of")}
        fields["image_is_dead"] = not document["thumbnails"]
        post = Post(pk=post_id, blog=blog, **fields)
        if post_id not in stored:
            new.append(post)
        elif any(getattr(stored[post_id], name) != value for name, value in fields.items()):
            post.save(update_fields=fields)
            edited.append(post)
    if new or edited:
        Post.objects.bulk_create(new)
        words = [(post, post_words(post.title, post.author, plain_text(post.content_html))) for post in new + edited]
        indexing.reindex(words, blog)
        log.posts(Type.POST_CREATED, blog.pk, [post.pk for post in new])
        log.posts(Type.POST_UPDATED, blog.pk, [post.pk for post in edited])
        visibility.recount(blog)


def _fields(document: Json, texts: str, times: str) -> dict[str, Any]:
    fields = {name: document[name] or "" for name in texts.split()}
    return fields | {name: document[name] and datetime.fromisoformat(document[name]) for name in times.split()}
