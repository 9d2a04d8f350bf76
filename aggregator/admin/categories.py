"""Categories, and the rules that fill them."""

from typing import Any

from django.contrib import admin, messages
from django.db import transaction
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import Truncator

from aggregator.admin.actions import Action
from aggregator.admin.base import BaseAdmin
from aggregator.models import Blog, Category
from aggregator.queries.stats import totals
from aggregator.store.blogs import editing
from aggregator.store.changelog.recording import recording
from aggregator.store.posts import categories


def _carry_choices(old_slug: str, new_slug: str) -> None:
    """Blogs' defaults and corrections follow a category whose slug changes. With no new one, they lose it."""
    categories.carry_corrections(old_slug, new_slug)
    slugs = categories.current_rules().slugs
    for blog_id, chosen in Blog.objects.exclude(categories=[]).values_list("pk", "categories"):
        if old_slug in chosen:
            with recording() as log:  # this is within admin's transaction, so a worker sees to a large blog's posts
                editing.change(Blog.objects.locked().get(pk=blog_id), log, categories=slugs & {*chosen, new_slug})


@transaction.atomic
def _delete(category: Category) -> None:
    Category.objects.filter(pk=category.pk).delete()
    _carry_choices(category.slug, "")
    categories.rules_changed()


class CategoryAdmin(BaseAdmin):
    row_actions = (Action("delete", "Delete", "Deleted {}.", _delete, warning="Posts stay, and leave the category."),)
    mirrored = True

    fields = ("name", "slug", "rules")
    list_display = ("name", "slug", "posts", "tags")
    search_fields = ("name", "rules")

    def get_prepopulated_fields(self, request: HttpRequest, obj: Any = None) -> dict[str, Any]:
        return {} if obj else {"slug": ["name"]}

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        listed = super().get_changelist_instance(request)
        counts = {it.slug: it.post_count for it in totals.categories()}
        for category in listed.result_list:
            category.public_posts = counts.get(category.slug, 0)
        return listed

    def posts(self, category: Any) -> str:
        url = reverse("admin:aggregator_post_changelist", query={"category": category.slug, "state": "public"})
        count = category.public_posts
        return format_html('<a href="{}">{} post{}</a>', url, f"{count:,}", "" if count == 1 else "s")

    @admin.display(description="rules")
    def tags(self, category: Category) -> str:
        return Truncator(", ".join(filter(None, category.rules.splitlines()))).chars(160)

    def save_model(self, request: HttpRequest, obj: Category, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if change and "slug" in form.changed_data:
            _carry_choices(form.initial["slug"], obj.slug)
        categories.rules_changed()
        messages.info(request, "Existing posts are being sorted again in the background.")
