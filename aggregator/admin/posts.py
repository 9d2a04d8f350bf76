"""Finding posts, and deciding whether they show. A post's text belongs to its feed, so it cannot be edited."""

from collections.abc import Iterable
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import Prefetch, Q, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

from aggregator.admin import cells
from aggregator.admin.actions import MOST_ONE_BY_ONE, Action
from aggregator.admin.base import BaseAdmin
from aggregator.admin.category_forms import CorrectionForm
from aggregator.admin.large_tables import LanguageFilter, ShortFilter
from aggregator.core.addresses import link_key
from aggregator.feeds.html.text import plain_text
from aggregator.feeds.topic_filters import RULES
from aggregator.models import Blog, Category, Post
from aggregator.models.transitions import Event, can_happen
from aggregator.operations.moderation import erasing, missing
from aggregator.queries.search import filtering
from aggregator.rules.identity.placement import BOTTOM
from aggregator.rules.terms.queries import LONGEST_QUERY, MOST_TERMS, terms
from aggregator.store.posts import moderating
from aggregator.store.posts.indexing import category_key

MOST_FOUND = MOST_ONE_BY_ONE
BY_A_RULE = {
    "filtered": ("Kept out by a filter", ~Q(kept_out_by="")),
    "copy": ("Hidden as a copy", Q(takedown_id__isnull=False)),
    **{reason.value: (str(reason.label), Q(set_aside=reason)) for reason in Post.SetAside},
}


def newest_of(posts: QuerySet[Post]) -> list[Post]:
    return list(posts.defer(*Post.TEXTS).order_by("-listed_at", "-pk")[:10])


class StateFilter(ShortFilter):
    title = parameter_name = lookup = "state"

    def offered(self) -> Iterable[tuple[str, str]]:
        states = [(state.value, str(state.label)) for state in Post.State]
        return states + [(name, label) for name, (label, _) in BY_A_RULE.items()]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Post]) -> QuerySet[Post]:
        if rule := BY_A_RULE.get(self.value() or ""):
            return queryset.filter(rule[1], visible=False, state=Post.State.PUBLIC)
        posts = super().queryset(request, queryset)
        if not self.value():
            return posts
        # Saying that the other states are not public lets the partial index of such posts serve.
        return posts & (Post.objects.public() if self.value() == Post.State.PUBLIC else Post.objects.not_public())


class BlogFilter(ShortFilter):
    """Reached from a blog's page, since there are too many blogs to offer."""

    title = parameter_name = "blog"
    lookup = "blog__pk"

    def offered(self) -> Iterable[tuple[str, str]]:
        value = self.value() or ""
        return [(value, blog.name) for blog in Blog.objects.filter(pk=value).only("name")] if value.isdecimal() else []


class CategoryFilter(ShortFilter):
    title = parameter_name = "category"

    def offered(self) -> Iterable[tuple[str, str]]:
        return Category.objects.values_list("slug", "name")

    def queryset(self, request: HttpRequest, queryset: QuerySet[Post]) -> QuerySet[Post]:
        slug = self.value()
        return queryset if slug is None else queryset.filter(labels__key=category_key(slug.replace("\0", "")))


class SourceFilter(ShortFilter):
    title = "categories from"
    parameter_name = lookup = "category_source"

    def offered(self) -> Iterable[tuple[str, str]]:
        return [(it.value, str(it.label)) for it in Post.CategorySource if it != Post.CategorySource.TAGS]


def _event(event: Event, done: str) -> Action:
    return Action(
        event.value,
        event.capitalize(),
        done,
        lambda post: moderating.apply_to_post(post.pk, event),
        lambda post: can_happen(event, post),
    )


def _erase(post: Post) -> None:
    erasing.erase(post.pk)
    post.title = f"Post {post.pk}"  # for the history, which is written next


class PostAdmin(BaseAdmin):
    row_actions = (
        _event(Event.RELEASE, "Released {}."),
        _event(Event.HIDE, "Hid {}."),
        _event(Event.RESTORE, "Restored {}."),
        _event(Event.REINSTATE, "Reinstated {}, which its blog's owner had hidden."),
        Action(
            "delete",
            "Erase",
            "Erased {}.",
            _erase,
            lambda post: can_happen(Event.ERASE, post),
            warning="Erasing deletes a post's title, text and pictures for good, and hides its copies. "
            "Its address stays, so that no poll brings it back. Hiding it can be undone.",
        ),
    )
    mirrored = True
    can_add = False
    page_template = "post"

    list_display = ("post", "shown", "filed", "language", "clicks", "listed")
    list_filter = (BlogFilter, StateFilter, CategoryFilter, SourceFilter, LanguageFilter)
    ordering = ("-listed_at", "-id")
    search_fields = ("title",)
    search_help_text = f"Words, “a phrase”, or a post's address. The newest {MOST_FOUND} matches are listed."

    def get_queryset(self, request: HttpRequest) -> QuerySet[Post]:
        blogs = Prefetch("blog", Blog.objects.only("name", "status", "earlier_statuses", *RULES))
        return super().get_queryset(request).defer(*Post.TEXTS).prefetch_related(blogs)

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        if not (typed := search_term.strip()[:LONGEST_QUERY]):
            return queryset, False
        if "://" in typed:
            try:
                return queryset.filter(link_key=link_key(search_term.strip())), False
            except ValueError:
                return queryset.none(), False
        posts = queryset.prefetch_related(None).only("pk").order_by("-listed_at", "-pk")
        found = filtering.first_matches(terms(typed)[:MOST_TERMS], posts, MOST_FOUND)
        return queryset.filter(pk__in=[post.pk for post in found]), False

    def post(self, post: Post) -> str:
        return cells.two_lines(str(post)[:200] or "Untitled", post.blog.name)

    @admin.display(description="state")
    def shown(self, post: Post) -> str:
        if post.visible and post.copy_of:
            return cells.badge("copy")
        if post.shown_state != Post.State.PUBLIC or post.visible:
            return cells.badge(post.shown_state)
        return cells.badge("filtered" if post.blog.is_public else post.blog.status)

    @admin.display(description="categories")
    def filed(self, post: Post) -> str:
        return (
            cells.two_lines(", ".join(post.categories), post.get_category_source_display()) if post.categories else "–"
        )

    def listed(self, post: Post) -> str:
        return "undated" if post.listed_at == BOTTOM else cells.moment(post.listed_at)

    def row_view(self, request: HttpRequest, row: Post, **context: Any) -> HttpResponse:
        may_edit, posted = self.has_change_permission(request), request.method == "POST"
        if posted and not may_edit:
            raise PermissionDenied
        form = CorrectionForm(row, request.POST if posted else None)
        if form.is_valid() and form.save():
            self.log_change(request, row, [{"changed": {"fields": ["categories"]}}])
            messages.success(request, "Saved its categories.")
            return HttpResponseRedirect(request.path)
        (answer,) = missing.about_posts(row.blog, [row])
        return super().row_view(
            request,
            row,
            answer=answer,
            state=self.shown(row),
            text=plain_text(row.full_html),
            form=form if may_edit and row.state != Post.State.ERASED else None,
        )
