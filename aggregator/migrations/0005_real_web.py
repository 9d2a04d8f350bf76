import re
from typing import Any
from urllib.parse import unquote

from django.db import migrations, models
from django.db.models import F, Value
from django.db.models.functions import Concat, Left

from aggregator.core.addresses import address_key, platform_of

_SECRET_NAME = re.compile(
    r"token|secret|passw|auth(?!or(?!iz))|sess|credential|jwt|(?:key|pass|pwd?|sig|signature|hash|code)\Z"
)
_RANDOM_VALUE = re.compile(r"(?=.*\d)(?=.*[a-zA-Z])[\w+/=.-]*?[a-zA-Z0-9]{16}", re.ASCII)


def bring_rows_along(apps: Any, editor: Any) -> None:
    Blog, Address, Poll = (apps.get_model("aggregator", name) for name in ("Blog", "Address", "Poll"))
    Blog.objects.filter(last_read_at__isnull=False).update(address_is_untried=False)
    for pk, feed_url in list(Blog.objects.values_list("pk", "feed_url")):
        if not feed_url.isascii():  # an international name is now known by its DNS spelling
            Address.objects.get_or_create(key=address_key(feed_url), defaults={"blog_id": pk})
            Blog.objects.filter(pk=pk).update(platform=platform_of(feed_url))
    Blog.objects.filter(status="pending").update(platform=Left(Concat(Value("?"), F("platform")), 255))
    for subscription in apps.get_model("aggregator", "Subscription").objects.select_related("blog").iterator():
        subscription.expires_at = subscription.blog.pushed_until
        subscription.save(update_fields=["expires_at"])
    apps.get_model("aggregator", "Post").objects.filter(clicks__gt=0).update(visits=F("clicks"))

    # These could hold the title of a hidden post, or the secret in a feed's address.
    apps.get_model("aggregator", "Job").objects.filter(name="snapshot").update(state={})
    for pk, entries, detail in list(Poll.objects.exclude(entries=[], detail="").values_list("pk", "entries", "detail")):
        bare = [entry | {"title": ""} if entry["why"] == "It stands twice in the feed." else entry for entry in entries]
        if (bare, _public(detail)) != (entries, detail):
            Poll.objects.filter(pk=pk).update(entries=bare, detail=_public(detail))
    for pk, error in list(Blog.objects.filter(last_error__contains="?").values_list("pk", "last_error")):
        Blog.objects.filter(pk=pk).update(last_error=_public(error))


def _public(text: str) -> str:
    return ", ".join(without_secrets(part) if "://" in part else part for part in text.split(", "))


def without_secrets(url: str) -> str:
    def is_secret(pair: str) -> bool:
        name, _, value = unquote(pair).partition("=")
        looks_random = _RANDOM_VALUE.match(value or name) and not name.lower().endswith("_id")
        return bool(_SECRET_NAME.search(name.lower()) or looks_random)

    path, _, query = url.partition("?")
    kept = "&".join(pair for pair in query.split("&") if not is_secret(pair))
    if kept == query:
        return url
    return f"{path}?{kept}" if kept else path


def _added(model: str, **fields: Any) -> list[migrations.AddField]:
    return [migrations.AddField(model, name, field) for name, field in fields.items()]


class Migration(migrations.Migration):
    dependencies = [("aggregator", "0004_quick_compression")]
    operations = [
        *_added(
            "blog",
            lapses=models.SmallIntegerField(default=0),
            is_costly=models.BooleanField(default=False),
            was_silent=models.BooleanField(default=False),
            address_is_untried=models.BooleanField(default=True),
            renamed_at=models.DateTimeField(null=True),
            not_modified=models.IntegerField(default=0),
        ),
        *_added(
            "subscription",
            expires_at=models.DateTimeField(null=True),
            answer=models.TextField(blank=True),
            answered_at=models.DateTimeField(null=True),
            pushed_at=models.DateTimeField(null=True),
            pushes=models.IntegerField(default=0),
            announced=models.BooleanField(default=False),
            missed=models.BooleanField(default=False),
        ),
        migrations.RunSQL(  # on SQLite, Django would copy the whole table
            "ALTER TABLE aggregator_post ADD COLUMN visits integer NOT NULL DEFAULT 0",
            state_operations=_added("post", visits=models.IntegerField(default=0, db_default=0)),
        ),
        migrations.RunPython(bring_rows_along),
    ]
