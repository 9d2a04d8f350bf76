from typing import Any

from django.db import migrations, models
from django.db.models import Q

MODERATOR_MAY = {
    "blog": ("view", "add", "change"),
    "post": ("view", "change"),
    "submission": ("view", "change"),
    "category": ("view", "add", "change"),
    "group": ("view", "change"),
}
STATES = [
    ("public", "Public"),
    ("held", "Held for a decision"),
    ("hidden", "Hidden by an admin"),
    ("deleted", "Withdrawn by its author"),
    ("erased", "Erased by an admin"),
]


def carry_over(apps: Any, editor: Any) -> None:
    apps.get_model("aggregator", "Blog").objects.filter(name_is_fixed=True).update(chosen=["name"])
    # Each article goes to the blog whose site it is on, and the copies of a hidden one are hidden.
    apps.get_model("aggregator", "Post").objects.filter(copy_of__isnull=False).update(is_unsettled=True)


def settle_constraints(apps: Any, editor: Any) -> None:
    """PostgreSQL alters no table that has checks pending."""
    if editor.connection.vendor == "postgresql":
        editor.connection.check_constraints()


def add_moderator_group(apps: Any, editor: Any) -> None:
    """Django makes permissions only after the last migration, and keeps those that it then finds."""
    group, is_new = apps.get_model("auth", "Group").objects.get_or_create(name="Moderator")
    for model, verbs in MODERATOR_MAY.items() if is_new else ():
        kind, _ = apps.get_model("contenttypes", "ContentType").objects.get_or_create(
            app_label="aggregator", model=model
        )
        for verb in verbs:
            permission, _ = apps.get_model("auth", "Permission").objects.get_or_create(
                content_type=kind, codename=f"{verb}_{model}", defaults={"name": f"Can {verb} {model}"}
            )
            group.permissions.add(permission)


class Migration(migrations.Migration):
    dependencies = [
        ("aggregator", "0007_split_blog"),
        ("auth", "0001_initial"),
        ("contenttypes", "0002_remove_content_type_name"),
    ]
    operations = [
        migrations.RunPython(settle_constraints),
        migrations.AddField("blog", "chosen", models.JSONField(default=list)),
        migrations.AddField("feedmemory", "details", models.JSONField(default=dict)),
        migrations.AddField("feedmemory", "earlier_feed", models.JSONField(default=dict)),
        migrations.AddField("post", "attachments", models.JSONField(default=list, db_default=[])),
        migrations.AddField("post", "found_at", models.DateTimeField(null=True)),
        migrations.AddField("post", "hidden_as_copy", models.BooleanField(default=False, db_default=False)),
        migrations.AddField("post", "is_unsettled", models.BooleanField(default=False, db_default=False)),
        migrations.AlterField("post", "state", models.CharField(max_length=10, choices=STATES, default="public")),
        migrations.RemoveIndex("post", "post_clicked"),
        migrations.AddIndex(
            "post",
            models.Index(
                fields=["listed_at", "blog", "clicks", "visits"],
                condition=Q(clicks__gt=0, visible=True),
                name="post_visited",
            ),
        ),
        migrations.AddIndex("post", models.Index(fields=["id"], condition=Q(is_unsettled=True), name="post_unsettled")),
        migrations.RunPython(carry_over),
        migrations.RunPython(settle_constraints),
        migrations.RemoveField("blog", "name_is_fixed"),
        migrations.RunPython(add_moderator_group),
        migrations.RunPython(settle_constraints),
    ]
