"""Decisions about posts become rows of their own, and so does the work that waits on a blog's posts."""

import time
from typing import Any

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models
from django.db.models import F, Q

from aggregator.core.addresses import address_key

REFILTER = 5
UNDO_WITHIN_SECONDS = 7 * 86400


def carry_over(apps: Any, editor: Any) -> None:
    _record_takedowns(apps)
    _number_feeds(apps)
    blogs = apps.get_model("aggregator", "Blog").objects
    posts = apps.get_model("aggregator", "Post").objects
    posts.filter(Q(archived=True) | Q(blog__status="pending")).update(backlog=True)
    BlogWork = apps.get_model("aggregator", "BlogWork")
    unfiltered = blogs.filter(is_unsifted=True).only("pk")
    BlogWork.objects.bulk_create(BlogWork(blog=blog, kind=REFILTER) for blog in unfiltered)
    if editor.connection.vendor == "postgresql":
        # PostgreSQL alters no table whose foreign keys are still to be checked.
        editor.connection.check_constraints()


def _record_takedowns(apps: Any) -> None:
    """Makes a takedown for each post that a person hid, erased or retracted.

    Nothing comes into view here. A job later frees the originals that had been hidden along with a copy.
    """
    Takedown = apps.get_model("aggregator", "Takedown")
    UnsettledPost = apps.get_model("aggregator", "UnsettledPost")
    posts = apps.get_model("aggregator", "Post").objects
    down = posts.filter(state__in=["hidden", "erased"])
    follows_its_original = Q(hidden_as_copy=True, copy_of__in=down.filter(hidden_as_copy=False).values("pk"))
    copies = dict(down.filter(follows_its_original).values_list("pk", "copy_of"))
    retracted = posts.filter(Q(state="retracted") | Q(state="hidden", state_before_hiding="retracted"))
    made = [_takedown(Takedown, post, "retract", reaches_copies=False) for post in _without_texts(retracted)]
    takedowns = {}
    for post in _without_texts(down):
        if post.pk not in copies:
            event = "erase" if post.state == "erased" else "hide"
            reaches_copies = not post.copy_of and post.state_before_hiding != "held"
            takedowns[post.pk] = _takedown(Takedown, post, event, reaches_copies)
    Takedown.objects.bulk_create([*made, *takedowns.values()], batch_size=500)
    for post_id, original in copies.items():
        posts.filter(pk=post_id).update(state=F("state_before_hiding"), takedown_id=takedowns[original].pk)
    names_no_public_post = Q(visible=True, copy_of__isnull=False) & ~Q(
        copy_of__in=posts.filter(visible=True).values("pk")
    )
    unsettled = posts.filter(Q(is_unsettled=True) | names_no_public_post, blog__is_mirrored=False)
    ids = {*copies, *unsettled.values_list("pk", flat=True)}
    UnsettledPost.objects.bulk_create((UnsettledPost(post_id=post_id) for post_id in sorted(ids)), batch_size=500)


def _without_texts(posts: Any) -> Any:
    return posts.select_related("blog").defer("content_html", "withheld_html").iterator()


def _takedown(Takedown: Any, post: Any, event: str, reaches_copies: bool) -> Any:
    blog = post.blog
    return Takedown(
        post_id=post.pk,
        event=event,
        reaches_copies=reaches_copies,
        **{name: getattr(post, name) for name in ("guid", "url", "published_at", "blog_id")},
        **{name: getattr(post, name) for name in ("guid_key", "link_key", "title_key")},
        opening_key=0,
        feed_url=blog.feed_url,
        site_url=blog.url,
        is_site_vouched_for="url" in blog.chosen or blog.addresses.filter(key=address_key(blog.url)).exists(),
    )


def _number_feeds(apps: Any) -> None:
    """Numbers the feeds of blogs that have moved. A move had been recorded by the id of the last post before it."""
    posts = apps.get_model("aggregator", "Post").objects
    for memory in apps.get_model("aggregator", "FeedMemory").objects.filter(earlier_feed__has_key="last_post"):
        old = memory.earlier_feed
        since_the_move = posts.filter(blog=memory.pk, pk__gt=old["last_post"], archived=False)
        is_on_trial = time.time() - old["at"] < UNDO_WITHIN_SECONDS and not old.get("is_same_blog")
        if is_on_trial and since_the_move.update(feed_number=1):
            memory.feed_number = 1
            memory.last_feed_number = 1
        memory.earlier_feed = {
            **{name: old[name] for name in ("feed_url", "at", "addresses", "shown")},
            "memory": old["memory"] | {"feed_number": 0},
            "was_read": bool(old["last_post"]),
            "last_feed_number": 0,
            "is_unread": "is_same_blog" not in old,
            "is_vouched_for": True,
        }
        memory.save()


class Migration(migrations.Migration):
    dependencies = [("aggregator", "0014_settled_addresses")]
    operations = [
        migrations.CreateModel(
            name="BlogWork",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.SmallIntegerField(
                        choices=[
                            (1, "Remove"),
                            (2, "Show"),
                            (3, "Set Aside"),
                            (4, "Release"),
                            (5, "Sift"),
                            (6, "File"),
                            (7, "Rename"),
                        ]
                    ),
                ),
                ("batches", models.IntegerField(default=0)),
                ("last_listed_at", models.DateTimeField(null=True)),
                ("last_id", models.BigIntegerField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Takedown",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("event", models.CharField(max_length=10)),
                ("made_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("reaches_copies", models.BooleanField(default=True)),
                ("spared", models.JSONField(default=list)),
                ("guid", models.CharField(blank=True, max_length=2000)),
                ("url", models.CharField(blank=True, max_length=2000)),
                ("published_at", models.DateTimeField(null=True)),
                ("guid_key", models.BigIntegerField(db_index=True)),
                ("link_key", models.BigIntegerField(db_index=True)),
                ("title_key", models.BigIntegerField(db_index=True)),
                ("opening_key", models.BigIntegerField()),
                ("blog_id", models.BigIntegerField(db_index=True)),
                ("blog_addresses", models.JSONField(default=list)),
                ("feed_url", models.CharField(max_length=2000)),
                ("site_url", models.CharField(blank=True, max_length=2000)),
                ("is_site_vouched_for", models.BooleanField()),
            ],
        ),
        migrations.CreateModel(
            name="UnsettledPost",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("post_id", models.BigIntegerField(db_index=True)),
            ],
        ),
        migrations.AddField(
            model_name="blog", name="is_withdrawing", field=models.BooleanField(db_default=False, default=False)
        ),
        migrations.AddField(
            model_name="feedmemory", name="feed_number", field=models.IntegerField(db_default=0, default=0)
        ),
        migrations.AddField(
            model_name="feedmemory", name="last_feed_number", field=models.IntegerField(db_default=0, default=0)
        ),
        migrations.AddField(
            model_name="feedmemory", name="stray_feeds", field=models.JSONField(db_default=[], default=list)
        ),
        migrations.AddField(
            model_name="pollhealth", name="is_over_quota", field=models.BooleanField(db_default=False, default=False)
        ),
        migrations.AddField(
            model_name="pollhealth", name="stored_bytes", field=models.BigIntegerField(db_default=0, default=0)
        ),
        migrations.AddField(model_name="pollhealth", name="stored_on", field=models.DateField(null=True)),
        migrations.AddField(
            model_name="post", name="backlog", field=models.BooleanField(db_default=False, default=False)
        ),
        migrations.AddField(model_name="post", name="feed_number", field=models.IntegerField(db_default=0, default=0)),
        migrations.AddField(model_name="post", name="relinked_at", field=models.DateTimeField(null=True)),
        migrations.AddField(
            model_name="post",
            name="set_aside",
            field=models.CharField(
                blank=True,
                choices=[("stray", "Came from another blog's feed"), ("expired", "Older than this site keeps")],
                db_default="",
                default="",
                max_length=10,
            ),
        ),
        migrations.AddField(model_name="post", name="takedown_id", field=models.BigIntegerField(null=True)),
        migrations.AddIndex(
            model_name="blog",
            index=models.Index(condition=models.Q(("is_withdrawing", True)), fields=["id"], name="blog_withdrawing"),
        ),
        migrations.AddIndex(
            model_name="post",
            index=models.Index(
                condition=models.Q(("takedown_id__isnull", False)), fields=["takedown_id"], name="post_taken_down"
            ),
        ),
        migrations.AddField(
            model_name="blogwork",
            name="blog",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="work",
                to="aggregator.blog",
            ),
        ),
        migrations.AddField(
            model_name="takedown",
            name="post",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="own_takedowns",
                to="aggregator.post",
            ),
        ),
        migrations.AddIndex(
            model_name="blogwork", index=models.Index(fields=["kind", "batches", "id"], name="work_order")
        ),
        migrations.AddConstraint(
            model_name="blogwork",
            constraint=models.UniqueConstraint(fields=("blog", "kind"), name="one_work_of_a_kind"),
        ),
        migrations.RunPython(carry_over),
        migrations.RemoveIndex(model_name="blog", name="blog_unsifted"),
        migrations.RemoveIndex(model_name="post", name="post_unsettled"),
        migrations.RemoveField(model_name="blog", name="is_unsifted"),
        migrations.RemoveField(model_name="post", name="hidden_as_copy"),
        migrations.RemoveField(model_name="post", name="is_unsettled"),
    ]
