"""Lets an admin find posts and decide whether they show. A post's text belongs to its feed, so it cannot be edited."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import Prefetch, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

from aggregator.admin import cells
from aggregator.admin.actions import DELETE, MAX_ROWS_ONE_BY_ONE, Action
from aggregator.admin.base import RowPageAdmin
from aggregator.admin.category_forms import CorrectionForm
from aggregator.admin.language_forms import LanguageForm
from aggregator.admin.large_tables import LanguageFilter
from aggregator.admin.post_filters import CategoryFilter, CategorySourceFilter, OneBlogFilter, StateFilter
from aggregator.core.addresses import link_key
from aggregator.feeds.html.text import plain_text
from aggregator.feeds.topic_filters import TOPIC_RULE_NAMES
from aggregator.models import Blog, Post, Suspicion
from aggregator.models.transitions import Event, can_happen
from aggregator.operations.moderation import erasing
from aggregator.operations.moderation.explanations import explain_posts
from aggregator.operations.moderation.post_previews import short_title
from aggregator.queries.search.first_matches import first_matches
from aggregator.rules.identity.placement import LISTED_LAST
from aggregator.rules.terms.queries import MAX_QUERY_CHARACTERS, MAX_TERMS, read_search
from aggregator.store.posts import completing, moderating
from aggregator.store.spam import examples, suspicions

MAX_SEARCH_RESULTS = MAX_ROWS_ONE_BY_ONE  # Any action can then be done to all the results at once.
MAX_POSTS_IN_A_SHORT_LIST = 10


def newest_of(posts: QuerySet[Post]) -> list[Post]:
    """Returns the newest few posts, without their texts, for a short list on another row's page."""
    return list(posts.defer(*Post.TEXTS).order_by("-listed_at", "-pk")[:MAX_POSTS_IN_A_SHORT_LIST])


def _state_action(event: Event, success_message: str) -> Action:
    return Action(
        name=event.value,
        label=event.capitalize(),
        success_message=success_message,
        run=lambda post: moderating.apply_to_post(post.pk, event),
        applies_to=lambda post: can_happen(event, post),
    )


def _can_hide_as_spam(post: Post) -> bool:
    if post.state == Post.State.HIDDEN:
        return not examples.is_example(post)
    return can_happen(Event.HIDE, post)


def _held_edit(post: Post) -> Suspicion | None:
    return suspicions.unstored_edits().filter(post=post).first()


def _held_edit_version(post: Post) -> str:
    edit = _held_edit(post)
    return str(edit.source_hash) if edit else ""


def _erase(post: Post) -> None:
    erasing.erase(post.pk)
    post.title = f"Post {post.pk}"  # The admin's history is written next, and must not keep the erased title.


class PostAdmin(RowPageAdmin):
    row_actions = (
        _state_action(Event.RELEASE, "Released {}."),
        _state_action(Event.HIDE, "Hid {}."),
        Action(
            name="hide_as_spam",
            label="Hide as spam",
            success_message="Hid {} as spam. Posts like it will be held.",
            run=lambda post: moderating.hide_as_spam(post.pk),
            applies_to=_can_hide_as_spam,
        ),
        Action(
            name="accept_edit",
            label="Accept edit",
            success_message="Accepted the edit to {}, which the next poll brings in.",
            run=suspicions.accept_edit,
            applies_to=_held_edit,
            about=_held_edit_version,
        ),
        Action(
            name="refuse_edit",
            label="Refuse edit",
            success_message="{} stays as it was.",
            run=suspicions.refuse_edit,
            applies_to=lambda post: post.suspicions.filter(edit=Suspicion.Edit.WAITING).exists(),
        ),
        _state_action(Event.RESTORE, "Restored {}."),
        _state_action(Event.REINSTATE, "Reinstated {}, which its blog's owner had hidden."),
        Action(
            name=DELETE,
            label="Erase",
            success_message="Erased {}.",
            run=_erase,
            applies_to=lambda post: can_happen(Event.ERASE, post),
            warning="Erasing deletes a post's title, text and pictures for good, and hides its copies. "
            "Its address stays, so that no poll brings it back. Hiding it can be undone.",
        ),
    )
    read_only_on_mirror = True
    can_add = False
    row_template = "admin/blogwire/post.html"

    list_display = ("post", "state_badge", "category_names", "language", "clicks", "listed")
    list_filter = (OneBlogFilter, StateFilter, CategoryFilter, CategorySourceFilter, LanguageFilter)
    ordering = ("-listed_at", "-id")
    search_fields = ("title",)
    search_help_text = f"Words, “a phrase”, or a post's address. The newest {MAX_SEARCH_RESULTS} matches are listed."

    def get_queryset(self, request: HttpRequest) -> QuerySet[Post]:
        blogs = Prefetch("blog", Blog.objects.only("name", "status", "earlier_statuses", *TOPIC_RULE_NAMES))
        return super().get_queryset(request).defer(*Post.TEXTS).prefetch_related(blogs)

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        typed = search_term.strip()[:MAX_QUERY_CHARACTERS]
        if not typed:
            return queryset, False
        if "://" in typed:
            try:
                return queryset.filter(link_key=link_key(search_term.strip())), False
            except ValueError:
                return queryset.none(), False
        posts = queryset.prefetch_related(None).only("pk").order_by("-listed_at", "-pk")
        found = first_matches(read_search(typed)[:MAX_TERMS], posts, MAX_SEARCH_RESULTS)
        return queryset.filter(pk__in=[post.pk for post in found]), False

    def post(self, post: Post) -> str:
        return cells.two_lines(short_title(post), post.blog.name)

    @admin.display(description="state")
    def state_badge(self, post: Post) -> str:
        if post.visible and post.copy_of:
            return cells.badge("copy")
        if post.shown_state != Post.State.PUBLIC or post.visible:
            return cells.badge(post.shown_state)
        return cells.badge("filtered" if post.blog.is_public else post.blog.status)

    @admin.display(description="categories")
    def category_names(self, post: Post) -> str:
        if not post.categories:
            return "–"
        return cells.two_lines(", ".join(post.categories), post.get_category_source_display())

    def listed(self, post: Post) -> str:
        return "undated" if post.listed_at == LISTED_LAST else cells.moment(post.listed_at)

    def row_view(self, request: HttpRequest, row: Post) -> HttpResponse:
        data = self.posted_data(request)
        # The page has two forms, and only the one that was sent is bound.
        is_about_language = data is not None and "language" in data
        form = CorrectionForm(row, None if is_about_language else data)
        language_form = LanguageForm(row, data if is_about_language else None)
        for field_name, correction in (("categories", form), ("language", language_form)):
            if correction.is_valid() and correction.save():
                self.log_change(request, row, [{"changed": {"fields": [field_name]}}])
                messages.success(request, f"Saved its {field_name}.")
                return HttpResponseRedirect(request.path)
        may_correct = self.has_change_permission(request) and row.state != Post.State.ERASED
        (explanation,) = explain_posts(row.blog, [row])
        return self.render_row(
            request,
            row,
            explanation=explanation,
            held_edit=_held_edit(row),
            is_spam_example=examples.is_example(row),
            state=self.state_badge(row),
            text=plain_text(row.full_html),
            page=completing.pages_of([row.pk]).get(row.pk),
            form=form if may_correct else None,
            language_form=language_form,
        )
