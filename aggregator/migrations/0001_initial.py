import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import aggregator.models.sync


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Blog",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=300)),
                (
                    "name_is_fixed",
                    models.BooleanField(default=False, help_text="Keep this name whatever the feed calls itself."),
                ),
                ("sort_name", models.CharField(editable=False, max_length=300)),
                ("words", models.TextField(editable=False)),
                ("description", models.TextField(blank=True)),
                ("url", models.CharField(blank=True, max_length=2000, verbose_name="site address")),
                ("feed_url", models.CharField(max_length=2000, verbose_name="feed address")),
                ("image_url", models.CharField(blank=True, max_length=2000, verbose_name="icon's source")),
                ("image_is_dead", models.BooleanField(default=False, editable=False)),
                ("language", models.CharField(blank=True, max_length=35)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("active", "Active"),
                            ("pending", "Pending"),
                            ("held", "Held"),
                            ("paused", "Paused"),
                            ("gone", "Gone"),
                            ("hidden", "Hidden"),
                        ],
                        default="active",
                        max_length=10,
                    ),
                ),
                ("added_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("post_count", models.IntegerField(default=0)),
                ("last_post_at", models.DateTimeField(null=True)),
                ("spice", models.SmallIntegerField(default=1)),
                ("rhythm", models.JSONField(default=dict)),
                ("hints", models.JSONField(default=dict)),
                ("activity_score", models.FloatField(default=0, help_text="Expected posts a day.")),
                (
                    "tier",
                    models.CharField(
                        choices=[("hot", "Hot"), ("active", "Active"), ("quiet", "Quiet"), ("dormant", "Dormant")],
                        default="dormant",
                        max_length=10,
                    ),
                ),
                ("platform", models.CharField(max_length=255)),
                ("line", models.CharField(default="active", max_length=260)),
                ("next_poll_at", models.DateTimeField(null=True)),
                ("lease", models.BigIntegerField(default=0)),
                ("poll_again", models.BooleanField(default=False)),
                ("refreshed_at", models.DateTimeField(null=True)),
                ("retry_after", models.DateTimeField(null=True)),
                ("hub_key", models.BigIntegerField(default=0)),
                ("pushed_until", models.DateTimeField(null=True)),
                ("last_polled_at", models.DateTimeField(db_index=True, null=True)),
                ("last_read_at", models.DateTimeField(null=True, verbose_name="last good poll")),
                ("last_error", models.TextField(blank=True)),
                ("failures", models.IntegerField(default=0)),
                ("failing_since", models.DateTimeField(null=True)),
                ("moved_to", models.CharField(blank=True, max_length=2000, verbose_name="redirects to")),
                ("poll_number", models.IntegerField(default=0)),
                ("poll_repeats", models.IntegerField(default=0)),
                ("last_result", models.CharField(blank=True, max_length=10)),
                ("etag", models.TextField(blank=True)),
                ("last_modified", models.TextField(blank=True)),
                ("body_digest", models.BigIntegerField(default=0)),
                ("feed_title", models.CharField(blank=True, max_length=300)),
                ("last_entries", models.JSONField(default=list)),
            ],
        ),
        migrations.CreateModel(
            name="Category",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("slug", models.SlugField(unique=True)),
                ("name", models.CharField(max_length=100)),
                (
                    "rules",
                    models.TextField(
                        blank=True,
                        help_text="Tags that put a post in this category, one a line or with commas, in any language. Case and accents are ignored, and a * at either end stands for any text.",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "categories",
                "ordering": ["slug"],
            },
        ),
        migrations.CreateModel(
            name="ChangeLog",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("head", models.BigIntegerField(default=0)),
                ("floor", models.BigIntegerField(default=0)),
                ("last_removal", models.BigIntegerField(default=0)),
                ("era", models.CharField(default=aggregator.models.sync.new_generation, max_length=8)),
                ("past_eras", models.JSONField(default=dict)),
            ],
        ),
        migrations.CreateModel(
            name="Click",
            fields=[
                ("key", models.BigIntegerField(primary_key=True, serialize=False)),
                ("day", models.DateField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="ClientKey",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("name", models.CharField(max_length=100)),
                (
                    "requests_per_minute",
                    models.PositiveIntegerField(default=6000, validators=[django.core.validators.MinValueValidator(1)]),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Group",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                ("key", models.CharField(editable=False, max_length=200, unique=True)),
            ],
            options={
                "ordering": ["key"],
            },
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                ("name", models.CharField(max_length=50, primary_key=True, serialize=False)),
                ("state", models.JSONField(default=dict)),
                ("held_until", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Picture",
            fields=[
                ("key", models.CharField(max_length=16, primary_key=True, serialize=False)),
                ("size", models.IntegerField(default=0)),
                ("failures", models.SmallIntegerField(default=0)),
                ("retry_at", models.DateTimeField(null=True)),
                ("touched_at", models.DateTimeField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="Platform",
            fields=[
                ("name", models.CharField(max_length=255, primary_key=True, serialize=False)),
                ("rests_until", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Post",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("public", "Public"),
                            ("held", "Held with its blog"),
                            ("hidden", "Hidden by an admin"),
                            ("deleted", "Deleted by its author"),
                        ],
                        default="public",
                        max_length=10,
                    ),
                ),
                ("visible", models.BooleanField(default=True)),
                ("listed_at", models.DateTimeField()),
                ("published_at", models.DateTimeField(null=True)),
                ("updated_at", models.DateTimeField()),
                ("delay", models.IntegerField(null=True)),
                ("clicks", models.IntegerField(default=0)),
                ("heat", models.FloatField(default=0)),
                ("copy_of", models.BigIntegerField(null=True)),
                ("missing_since", models.DateTimeField(null=True)),
                ("check_at", models.DateTimeField(null=True)),
                ("guid_key", models.BigIntegerField(default=0)),
                ("link_key", models.BigIntegerField(default=0)),
                ("title_key", models.BigIntegerField(default=0)),
                ("language", models.CharField(blank=True, max_length=35)),
                ("guid", models.CharField(blank=True, max_length=2000)),
                ("url", models.CharField(blank=True, max_length=2000)),
                ("title", models.TextField(blank=True)),
                ("author", models.TextField(blank=True)),
                ("excerpt", models.TextField(blank=True)),
                ("tags", models.JSONField(default=list)),
                ("categories", models.JSONField(default=list)),
                ("image_url", models.CharField(blank=True, max_length=2000)),
                ("image_is_dead", models.BooleanField(default=False)),
                ("content_html", models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name="Ranking",
            fields=[
                ("key", models.BigIntegerField(primary_key=True, serialize=False)),
                ("ids", models.JSONField()),
                ("used_at", models.DateTimeField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="Reader",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("seen_on", models.DateField(db_index=True)),
                ("last_mark", models.BigIntegerField(default=0)),
                ("mark_floor", models.BigIntegerField(default=0)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="StaffToken",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("name", models.CharField(max_length=100)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Webhook",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("url", models.CharField(max_length=2000)),
                (
                    "secret",
                    models.CharField(default=aggregator.models.sync.new_webhook_secret, editable=False, max_length=60),
                ),
                (
                    "types",
                    models.JSONField(blank=True, default=list, help_text="The change types to send. None means all."),
                ),
                ("active", models.BooleanField(default=True)),
                ("queued_up_to", models.BigIntegerField(editable=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
            ],
        ),
        migrations.CreateModel(
            name="Subscription",
            fields=[
                (
                    "blog",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="aggregator.blog",
                    ),
                ),
                ("hub", models.CharField(max_length=2000)),
                ("topic", models.CharField(max_length=2000)),
                ("key", models.CharField(max_length=43, unique=True)),
                ("secret", models.CharField(max_length=43)),
                ("request_at", models.DateTimeField(db_index=True)),
                ("awaits_verification", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Address",
            fields=[
                ("key", models.BigIntegerField(primary_key=True, serialize=False)),
                (
                    "blog",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="addresses", to="aggregator.blog"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Change",
            fields=[
                ("number", models.BigIntegerField(primary_key=True, serialize=False)),
                (
                    "type",
                    models.CharField(
                        choices=[
                            ("post.created", "Post Created"),
                            ("post.updated", "Post Updated"),
                            ("post.removed", "Post Removed"),
                            ("blog.created", "Blog Created"),
                            ("blog.updated", "Blog Updated"),
                            ("blog.removed", "Blog Removed"),
                        ],
                        max_length=12,
                    ),
                ),
                ("object_id", models.BigIntegerField()),
                ("blog_id", models.BigIntegerField()),
                ("at", models.DateTimeField()),
            ],
            options={
                "indexes": [models.Index(fields=["blog_id", "number"], name="change_by_blog")],
            },
        ),
        migrations.AddField(
            model_name="blog",
            name="groups",
            field=models.ManyToManyField(blank=True, related_name="blogs", to="aggregator.group"),
        ),
        migrations.CreateModel(
            name="Poll",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("slot", models.SmallIntegerField()),
                ("at", models.DateTimeField()),
                (
                    "result",
                    models.CharField(
                        choices=[
                            ("changed", "Changed"),
                            ("unchanged", "Unchanged"),
                            ("pushed", "Pushed"),
                            ("failed", "Failed"),
                        ],
                        max_length=10,
                    ),
                ),
                ("detail", models.TextField(blank=True)),
                ("times", models.IntegerField(default=1)),
                ("entries", models.JSONField(default=list)),
                (
                    "blog",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="polls",
                        to="aggregator.blog",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SearchText",
            fields=[
                (
                    "post",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="search_text",
                        serialize=False,
                        to="aggregator.post",
                    ),
                ),
                ("words", models.TextField()),
            ],
        ),
        migrations.AddField(
            model_name="post",
            name="blog",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="posts", to="aggregator.blog"
            ),
        ),
        migrations.CreateModel(
            name="Label",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "post", "key", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("key", models.CharField(max_length=210)),
                ("listed_at", models.DateTimeField()),
                (
                    "post",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="labels",
                        to="aggregator.post",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Mark",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.BigIntegerField()),
                ("read", models.BooleanField()),
                ("up_to_post", models.BigIntegerField(null=True)),
                (
                    "blog",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="aggregator.blog"
                    ),
                ),
                (
                    "post",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="aggregator.post"
                    ),
                ),
                (
                    "reader",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="marks",
                        to="aggregator.reader",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SavedList",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("filter", models.JSONField()),
                ("key", models.CharField(max_length=43, unique=True)),
                (
                    "reader",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="lists",
                        to="aggregator.reader",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Submission",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(editable=False, max_length=43, unique=True)),
                ("url", models.CharField(max_length=2000)),
                ("contact", models.CharField(blank=True, max_length=200)),
                (
                    "status",
                    models.CharField(
                        choices=[("pending", "Pending"), ("approved", "Approved"), ("refused", "Refused")],
                        default="pending",
                        max_length=10,
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "blog",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="submissions",
                        to="aggregator.blog",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Tally",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("metric", models.CharField(max_length=10)),
                ("by", models.CharField(blank=True, max_length=10)),
                ("key", models.CharField(blank=True, max_length=50)),
                ("hour", models.DateTimeField()),
                ("count", models.IntegerField()),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("metric", "by", "hour", "key"), name="tally_cell")],
            },
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "status",
                    models.CharField(
                        choices=[("pending", "Pending"), ("delivered", "Delivered"), ("failed", "Failed")],
                        default="pending",
                        max_length=10,
                    ),
                ),
                ("attempts", models.SmallIntegerField(default=0)),
                ("next_attempt_at", models.DateTimeField(null=True)),
                ("last_attempt_at", models.DateTimeField(null=True)),
                ("last_result", models.TextField(blank=True)),
                (
                    "change",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="deliveries", to="aggregator.change"
                    ),
                ),
                (
                    "webhook",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="deliveries", to="aggregator.webhook"
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "deliveries",
            },
        ),
        migrations.AddIndex(
            model_name="blog",
            index=models.Index(fields=["line", "next_poll_at"], name="blog_line"),
        ),
        migrations.AddIndex(
            model_name="blog",
            index=models.Index(fields=["sort_name", "id"], name="blog_name"),
        ),
        migrations.AddConstraint(
            model_name="poll",
            constraint=models.UniqueConstraint(fields=("blog", "slot"), name="poll_slot"),
        ),
        migrations.AddIndex(
            model_name="post",
            index=models.Index(fields=["listed_at", "id"], name="post_latest"),
        ),
        migrations.AddIndex(
            model_name="post",
            index=models.Index(fields=["blog", "listed_at", "id"], name="post_by_blog"),
        ),
        migrations.AddIndex(
            model_name="post",
            index=models.Index(fields=["language", "listed_at", "id"], name="post_by_language"),
        ),
        migrations.AddIndex(
            model_name="post",
            index=models.Index(fields=["guid_key", "blog"], name="post_guid"),
        ),
        migrations.AddIndex(
            model_name="post",
            index=models.Index(fields=["link_key", "blog"], name="post_link"),
        ),
        migrations.AddIndex(
            model_name="post",
            index=models.Index(fields=["title_key", "blog"], name="post_title"),
        ),
        migrations.AddIndex(
            model_name="post",
            index=models.Index(
                condition=models.Q(("clicks__gt", 0), ("visible", True)),
                fields=["clicks", "listed_at", "id"],
                name="post_popular",
            ),
        ),
        migrations.AddIndex(
            model_name="post",
            index=models.Index(
                condition=models.Q(("clicks__gt", 0), ("visible", True)), fields=["heat", "id"], name="post_trending"
            ),
        ),
        migrations.AddIndex(
            model_name="post",
            index=models.Index(
                condition=models.Q(("clicks__gt", 0), ("visible", True)),
                fields=["listed_at", "blog", "clicks"],
                name="post_clicked",
            ),
        ),
        migrations.AddIndex(
            model_name="post",
            index=models.Index(condition=models.Q(("copy_of__isnull", False)), fields=["copy_of"], name="post_copies"),
        ),
        migrations.AddIndex(
            model_name="post",
            index=models.Index(
                condition=models.Q(("check_at__isnull", False)), fields=["check_at"], name="post_missing"
            ),
        ),
        migrations.AddIndex(
            model_name="post",
            index=models.Index(
                condition=models.Q(("visible", False)), fields=["state", "listed_at"], name="post_unseen"
            ),
        ),
        migrations.AddIndex(
            model_name="label",
            index=models.Index(fields=["key", "listed_at", "post"], name="label_latest"),
        ),
        migrations.AddIndex(
            model_name="mark",
            index=models.Index(fields=["reader", "number"], name="mark_order"),
        ),
        migrations.AddConstraint(
            model_name="mark",
            constraint=models.UniqueConstraint(fields=("reader", "post"), name="mark_of_post"),
        ),
        migrations.AddConstraint(
            model_name="mark",
            constraint=models.UniqueConstraint(
                condition=models.Q(("post", None)), fields=("reader", "blog"), name="mark_of_blog"
            ),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(fields=["webhook", "next_attempt_at"], name="delivery_due"),
        ),
    ]
