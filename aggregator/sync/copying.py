"""Making a mirror's rows equal to upstream's documents. Doing so twice changes nothing."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.db.models import QuerySet

from aggregator.blogs.addresses import address_key
from aggregator.blogs.editing import amend, derive, erase, groups_named
from aggregator.feeds.text import plain_text
from aggregator.listings.documents import Document
from aggregator.models import Address, Blog, Post
from aggregator.posts import indexing, visibility
from aggregator.sync.changes import Recorder, Type


def copy_blog(document: Document, log: Recorder) -> None:
    fields = _fields(
        document, "name description url feed_url image_url language status tier last_error", "last_polled_at"
    )
    fields["activity_score"] = document["activity_score"]
    if blog := Blog.objects.select_for_update().filter(pk=document["id"]).first():
        dead = blog.image_is_dead and blog.image_url == fields["image_url"]
        amend(blog, log, groups=document["groups"], image_is_dead=dead, **fields)
        return
    blog = Blog(pk=document["id"], **fields)
    derive(blog)
    blog.save(force_insert=True)
    blog.groups.set(groups_named(document["groups"]))
    Address.objects.update_or_create(key=address_key(blog.feed_url), defaults={"blog": blog})
    log.blog(Type.BLOG_CREATED, blog.pk)


def copy_posts(documents: Iterable[Document], log: Recorder) -> None:
    """A post whose blog is not here is passed over: upstream logs both again when that blog becomes public."""
    by_blog: dict[int, dict[int, Document]] = defaultdict(dict)
    for document in documents:
        by_blog[document["blog"]["id"]][document["id"]] = document
    for blog in Blog.objects.select_for_update().filter(pk__in=by_blog).order_by("pk"):
        # After a restore, upstream may have given an id to another blog's post.
        drop_posts(Post.objects.filter(pk__in=by_blog[blog.pk]).exclude(blog=blog), log)
        stored = Post.objects.in_bulk(by_blog[blog.pk])
        new, edited = [], []
        for post_id, document in by_blog[blog.pk].items():
            fields = _fields(
                document,
                "title excerpt url author language image_url content_html",
                "published_at listed_at updated_at",
            )
            fields |= {name: document[name] for name in ("tags", "categories", "copy_of")}
            if not (post := stored.get(post_id)):
                new.append(Post(pk=post_id, blog=blog, **fields))
            elif any(getattr(post, name) != value for name, value in fields.items()):
                dead = post.image_is_dead and post.image_url == fields["image_url"]
                edited.append(Post(pk=post_id, blog=blog, image_is_dead=dead, **fields))
                edited[-1].save(update_fields=[*fields, "image_is_dead"])
        Post.objects.bulk_create(new)
        indexing.reindex([(post, plain_text(post.content_html)) for post in new + edited], blog)
        log.posts(Type.POST_CREATED, blog.pk, [post.pk for post in new])
        log.posts(Type.POST_UPDATED, blog.pk, [post.pk for post in edited])
        if new or edited:
            visibility.recount(blog)


def drop_posts(posts: QuerySet[Post], log: Recorder) -> None:
    for blog in Blog.objects.select_for_update().filter(pk__in=posts.values("blog")).order_by("pk"):
        visibility.delete(blog, posts.filter(blog=blog).values_list("pk", flat=True), log)


def drop_blogs(blogs: QuerySet[Blog], log: Recorder) -> None:
    for blog in blogs.select_for_update().order_by("pk"):
        erase(blog, log)


def _fields(document: Document, texts: str, times: str) -> dict[str, Any]:
    fields = {name: document[name] or "" for name in texts.split()}
    return fields | {name: document[name] and datetime.fromisoformat(document[name]) for name in times.split()}
