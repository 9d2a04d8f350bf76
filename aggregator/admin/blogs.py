"""Defines the admin's list of blogs, each blog's page, and the pages that add, import and export blogs."""

from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import F, QuerySet, prefetch_related_objects
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import URLPattern

from aggregator.admin import blog_actions, blog_filters, blog_forms, cells, next_poll
from aggregator.admin.base import RowPageAdmin
from aggregator.admin.large_tables import LanguageFilter
from aggregator.admin.pages import is_valid_and_not_cancelled, render_page, render_preview
from aggregator.admin.posts import newest_of
from aggregator.core.text import clean_line
from aggregator.feeds.topic_filters import TopicFilter, TopicRules
from aggregator.models import Blog, ListEntry, Post
from aggregator.models.posts import SHOWABLE
from aggregator.operations.moderation.explanations import explain_posts
from aggregator.operations.moderation.feed_previews import preview_feed
from aggregator.operations.moderation.missing import explain_missing
from aggregator.operations.moderation.rule_previews import preview_rules
from aggregator.operations.moderation.submissions import why_hidden
from aggregator.queries.listings.blogs import poll_log
from aggregator.rules.blogrolls.opml import write_opml
from aggregator.store.blogs.listed import members
from aggregator.store.posts import topic_filtering

MAX_QUESTION_LENGTH = 2000


class BlogAdmin(RowPageAdmin):
    row_actions = blog_actions.ACTIONS
    read_only_on_mirror = True
    row_template = "admin/blogwire/blog.html"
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
        return blogs.annotate(newest_post_at=blog_filters.newest_post_at())

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        typed = search_term.strip()
        if typed:
            queryset = blog_filters.search_blogs(queryset, typed)
        return queryset, False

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

    @admin.display(ordering=F("newest_post_at").asc(nulls_first=True))
    def last_post(self, blog: Any) -> str:
        return cells.moment(blog.newest_post_at)

    @admin.display(ordering=F("health__failing_since").asc(nulls_last=True))
    def broken_since(self, blog: Blog) -> str:
        return cells.moment(blog.health.failing_since)

    def next_poll(self, blog: Blog) -> str:
        return next_poll.time_in_words(blog)

    def get_urls(self) -> list[URLPattern]:
        return [
            self.admin_path("import/", self.import_view, "import"),
            self.admin_path("export/", self.export_view, "export"),
            *super().get_urls(),
        ]

    def row_view(self, request: HttpRequest, row: Blog) -> HttpResponse:
        form = blog_forms.EditForm(row, self.posted_data(request))
        if is_valid_and_not_cancelled(request, form):
            if preview := self._preview_if_needed(request, row, form):
                return preview
            if blog := form.save():
                changes = [{"changed": {"fields": form.changed_data}}] if form.changed_data else []
                self.log_change(request, blog, changes)
                messages.success(request, f"Saved “{blog}”.")
                return HttpResponseRedirect(request.path)

        prefetch_related_objects([row], "ownerships")
        asked = clean_line(request.GET.get("missing", ""))[:MAX_QUESTION_LENGTH]
        return self.render_row(
            request,
            row,
            form=form if self.has_change_permission(request) else None,
            why_hidden=why_hidden(row),
            next_poll_time=next_poll.time_in_words(row),
            next_poll_reasons=list(next_poll.reasons(row)),
            polls=poll_log(row, for_admin=True),
            owners=[ownership for ownership in row.ownerships.all() if ownership.verified_at],
            is_in_list=ListEntry.objects.filter(blog=row, state=ListEntry.State.APPLIED).exists(),
            asked=asked,
            explained=explain_missing(row, asked) if asked else [],
            **_post_lists(row),
        )

    def _preview_if_needed(self, request: HttpRequest, blog: Blog, form: blog_forms.EditForm) -> HttpResponse | None:
        """Returns a preview of the form's new feed address or new topic rules, unless the admin has seen it."""
        if form.new_feed_url and "previewed" not in request.POST:
            return render_preview(
                self,
                request,
                "admin/blogwire/new_feed.html",
                title="Use this feed?",
                row=blog,
                address=form.new_feed_url,
                preview=preview_feed(blog, form.new_feed_url),
            )
        if form.rules != TopicRules.of(blog) and "rules_previewed" not in request.POST:
            topic_filter = TopicFilter(form.rules, topic_filtering.site_rules())
            preview = preview_rules(blog.posts.all(), lambda _: topic_filter)
            template = "admin/blogwire/new_rules.html"
            return render_preview(self, request, template, title="Use these rules?", preview=preview)
        return None

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        form = blog_forms.AddForm(request.POST if request.method == "POST" else None)
        added = form.save() if form.is_valid() else None
        if added is None:
            return render_page(self, request, "admin/blogwire/form.html", title="Add a blog", form=form, submit="Add")
        blog, is_new = added
        if is_new:
            self.log_addition(request, blog, "Added")
            messages.success(request, f"Added “{blog}”. Its posts follow in a moment.")
        else:
            messages.warning(request, f"“{blog}” is already here.")
        if self.has_view_permission(request):
            return HttpResponseRedirect(self.admin_url("change", blog.pk))
        return HttpResponseRedirect(request.path)

    def import_view(self, request: HttpRequest) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        if request.method == "POST":
            form = blog_forms.ImportForm(request.POST, request.FILES)
        else:
            form = blog_forms.ImportForm()
        imported = form.save() if form.is_valid() else None
        if imported is None:
            title = "Import a list of blogs"
            return render_page(self, request, "admin/blogwire/form.html", title=title, form=form, submit="Import")
        return render_page(self, request, "admin/blogwire/imported.html", title="List imported", imported=imported)

    def export_view(self, request: HttpRequest) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        headers = {"Content-Disposition": 'attachment; filename="blogs.opml"'}
        return HttpResponse(write_opml(members(), settings.SITE_NAME), "text/x-opml; charset=utf-8", headers=headers)


def _post_lists(blog: Blog) -> dict[str, Any]:
    """Returns the three lists of posts on a blog's page: held, newest, and older ones that readers may not see."""
    not_held = blog.posts.exclude(state=Post.State.HELD)
    newest = newest_of(not_held)
    unseen = not_held.exclude(**SHOWABLE, copy_of=None).exclude(pk__in=[post.pk for post in newest])
    return {
        "held": explain_posts(blog, newest_of(blog.posts.held())),
        "newest": explain_posts(blog, newest),
        "unseen": explain_posts(blog, newest_of(unseen)),
    }
