"""Lets an admin edit categories and the rules that put posts into them."""

from typing import Any

from django.contrib import admin, messages
from django.db import transaction
from django.http import HttpRequest
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import Truncator

from aggregator.admin.actions import DELETE, Action
from aggregator.admin.base import BaseAdmin
from aggregator.admin.category_forms import category_form, name_field
from aggregator.core.catalogues import catalogues
from aggregator.models import Blog, Category
from aggregator.operations import renaming
from aggregator.queries.stats import totals
from aggregator.store.blogs import editing
from aggregator.store.changelog.recording import recording
from aggregator.store.posts import categories

MAX_RULES_LENGTH_IN_LIST = 160


def _replace_slug_in_choices(old_slug: str, new_slug: str) -> None:
    """Replaces a slug in blogs' default categories and in admins' corrections. An empty new slug just removes it."""
    categories.carry_corrections(old_slug, new_slug)
    existing_slugs = categories.current_rules().slugs
    for blog_id, chosen in Blog.objects.exclude(categories=[]).values_list("pk", "categories"):
        if old_slug in chosen:
            # This runs within the admin's transaction, so a large blog's posts are left for a worker to categorise.
            with recording() as log:
                blog = Blog.objects.locked().get(pk=blog_id)
                editing.edit_locked(blog, log, categories=existing_slugs & {*chosen, new_slug})


@transaction.atomic
def _delete(category: Category) -> None:
    Category.objects.filter(pk=category.pk).delete()
    _replace_slug_in_choices(category.slug, "")
    categories.rules_changed()


class CategoryAdmin(BaseAdmin):
    row_actions = (
        Action(
            name=DELETE,
            label="Delete",
            success_message="Deleted {}.",
            run=_delete,
            warning="Posts stay, and leave the category.",
        ),
    )
    read_only_on_mirror = True

    list_display = ("name", "other_names", "slug", "posts", "short_rules")
    search_fields = ("name", "rules")

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        if obj and not self.has_change_permission(request, obj):
            return ["name", "other_names", "slug", "rules"]
        return ["name", *map(name_field, catalogues()), "slug", "rules"]

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        return super().get_form(request, obj, change, form=category_form(), **kwargs)

    def get_prepopulated_fields(self, request: HttpRequest, obj: Any = None) -> dict[str, Any]:
        return {} if obj else {"slug": ["name"]}

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        """Sets each listed category's number of public posts, from one reading of the totals."""
        changelist = super().get_changelist_instance(request)
        counts = {total.slug: total.post_count for total in totals.categories()}
        for category in changelist.result_list:
            category.public_posts = counts.get(category.slug, 0)
        return changelist

    def posts(self, category: Any) -> str:
        url = reverse("admin:aggregator_post_changelist", query={"category": category.slug, "state": "public"})
        count = category.public_posts
        return format_html('<a href="{}">{} post{}</a>', url, f"{count:,}", pluralize(count))

    def other_names(self, category: Category) -> str:
        return ", ".join(name for _, name in sorted(category.names.items()))

    @admin.display(description="rules")
    def short_rules(self, category: Category) -> str:
        rules = [line for line in category.rules.splitlines() if line]
        return Truncator(", ".join(rules)).chars(MAX_RULES_LENGTH_IN_LIST)

    def save_model(self, request: HttpRequest, obj: Category, form: Any, change: bool) -> None:
        obj.save()
        has_new_slug = change and obj.slug != form.initial["slug"]  # The form may have put it in lower case.
        if change and not has_new_slug and "rules" not in form.changed_data:
            return
        if has_new_slug:
            renaming.follow_category(form.initial["slug"], obj.slug)
            _replace_slug_in_choices(form.initial["slug"], obj.slug)
        categories.rules_changed()
        messages.info(request, "Existing posts are being sorted again in the background.")
