"""The list of blogs, a blog's page, and the ways in and out."""

from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import F, Q, QuerySet, prefetch_related_objects
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import URLPattern

from aggregator.admin import blog_actions, blog_filters, blog_forms, cells, next_poll
from aggregator.admin.base import BaseAdmin
from aggregator.admin.large_tables import LanguageFilter
from aggregator.admin.posts import newest_of
from aggregator.core.text import clean_line
from aggregator.feeds.topic_filters import TopicFilter, TopicRules
from aggregator.models import Blog, ListEntry, Post
from aggregator.operations.moderation import decisions, feed_previews, missing
from aggregator.operations.moderation.rule_previews import preview_rules
from aggregator.queries.listings.blogs import poll_log
from aggregator.rules.blogrolls.opml import write_opml
from aggregator.store.blogs.listed import members
from aggregator.store.posts import topic_filtering


class BlogAdmin(BaseAdmin):
    row_actions = blog_actions.ACTIONS
    mirrored = True
    page_template = "blog"
    change_list_template = "admin/blogwire/blog_list.html"

    list_display = ("blog", "state", "tier", "post_total", "last_post", "broken_since", "next_poll")
    list_filter = (
        "status",
        blog_filters.PublicFilter,
        blog_filters.TroubleFilter,
        blog_filters.SilenceFilter,
        "queue__tier",
        LanguageFilter,
        blog_filters.GroupFilter,
    )
    ordering = ("sort_name", "id")
    sortable_by = ("blog", "post_total", "last_post", "broken_since")
    search_fields = ("words",)
    search_help_text = "Words from a name or a description, or an address."

    def get_queryset(self, request: HttpRequest) -> QuerySet[Blog]:
        blogs = super().get_queryset(request).select_related("queue", "health").defer("words")
        return blogs.annotate(last_brought_at=blog_filters.last_brought_at())

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        typed = search_term.strip()
        return queryset.filter(blog_filters.by_search(typed)) if typed else queryset, False

    @admin.display(ordering="sort_name")
    def blog(self, blog: Blog) -> str:
        return cells.two_lines(blog.name, blog.feed_url)

    @admin.display(description="status")
    def state(self, blog: Blog) -> str:
        if blog.status == Blog.Status.ACTIVE and blog.health.failures:
            return cells.badge("redirected" if blog.health.moved_to else "failing")
        return cells.badge(blog.status)

    def tier(self, blog: Blog) -> str:
        return blog.queue.tier.capitalize()

    @admin.display(description="posts", ordering="post_count")
    def post_total(self, blog: Blog) -> str:
        return f"{blog.post_count:,}"

    @admin.display(ordering=F("last_brought_at").asc(nulls_first=True))
    def last_post(self, blog: Any) -> str:
        return cells.moment(blog.last_brought_at)

    @admin.display(ordering=F("health__failing_since").asc(nulls_last=True))
    def broken_since(self, blog: Blog) -> str:
        return cells.moment(blog.health.failing_since)

    def next_poll(self, blog: Blog) -> str:
        return next_poll.when(blog)

    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("import/", self.import_view, "import"),
            self.route("export/", self.export_view, "export"),
            *super().get_urls(),
        ]

    def row_view(self, request: HttpRequest, row: Blog, **context: Any) -> HttpResponse:
        may_edit, posted = self.has_change_permission(request), request.method == "POST"
        if posted and not may_edit:
            raise PermissionDenied
        form = blog_forms.EditForm(row, request.POST if posted else None)
        is_going_ahead = self.is_going_ahead(request, form)
        if is_going_ahead and form.new_feed_url and "previewed" not in request.POST:
            about = {"address": form.new_feed_url, "preview": feed_previews.preview(row, form.new_feed_url)}
            return self.asking_again(request, "new_feed", "Use this feed?", row=row, **about)
        if is_going_ahead and form.rules != TopicRules.of(row) and "rules_previewed" not in request.POST:
            topic_filter = TopicFilter(form.rules, topic_filtering.site_rules())
            preview = preview_rules(row.posts.all(), lambda blog: topic_filter)
            return self.asking_again(request, "new_rules", "Use these rules?", preview=preview)
        if is_going_ahead and (blog := form.save()):
            self.log_change(request, blog, [{"changed": {"fields": form.changed_data}}] if form.changed_data else [])
            messages.success(request, f"Saved “{blog}”.")
            return HttpResponseRedirect(request.path)
        asked, posts = clean_line(request.GET.get("missing", ""))[:2000], row.posts.exclude(state=Post.State.HELD)
        prefetch_related_objects([row], "ownerships")
        newest = newest_of(posts)
        plainly_shown = Q(state=Post.State.PUBLIC, kept_out_by="", set_aside="", takedown_id=None, copy_of=None)
        unseen = newest_of(posts.exclude(plainly_shown).exclude(pk__in=[post.pk for post in newest]))
        return super().row_view(
            request,
            row,
            form=form if may_edit else None,
            why_hidden=decisions.why_hidden(row),
            when=next_poll.when(row),
            reasons=list(next_poll.reasons(row)),
            polls=poll_log(row, for_admin=True),
            owners=[ownership for ownership in row.ownerships.all() if ownership.verified_at],
            is_in_list=ListEntry.objects.filter(blog=row, state=ListEntry.State.APPLIED).exists(),
            asked=asked,
            explained=missing.explain(row, asked) if asked else [],
            held=missing.about_posts(row, newest_of(row.posts.held())),
            newest=missing.about_posts(row, newest),
            unseen=missing.about_posts(row, unseen),
        )

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        form = blog_forms.AddForm(request.POST if request.method == "POST" else None)
        if not (form.is_valid() and (added := form.save())):
            return self.page(request, "form", "Add a blog", form=form, submit="Add")
        blog, new = added
        if new:
            self.log_addition(request, blog, "Added")
            messages.success(request, f"Added “{blog}”. Its posts follow in a moment.")
        else:
            messages.warning(request, f"“{blog}” is already here.")
        return HttpResponseRedirect(self.url("change", blog.pk) if self.has_view_permission(request) else request.path)

    def import_view(self, request: HttpRequest) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        form = (
            blog_forms.ImportForm(request.POST, request.FILES) if request.method == "POST" else blog_forms.ImportForm()
        )
        if form.is_valid() and (imported := form.save()):
            return self.page(request, "imported", "List imported", imported=imported)
        return self.page(request, "form", "Import a list of blogs", form=form, submit="Import")

    def export_view(self, request: HttpRequest) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        headers = {"Content-Disposition": 'attachment; filename="blogs.opml"'}
        return HttpResponse(write_opml(members(), settings.SITE_NAME), "text/x-opml; charset=utf-8", headers=headers)
