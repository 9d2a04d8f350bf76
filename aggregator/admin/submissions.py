"""Requests to join, each with a preview of the blog's posts."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from aggregator.admin import cells
from aggregator.admin.actions import Action
from aggregator.admin.base import BaseAdmin
from aggregator.admin.posts import newest_of
from aggregator.models import Submission
from aggregator.operations.moderation import decisions, missing


def _is_pending(submission: Submission) -> bool:
    return submission.status == Submission.Status.PENDING


class SubmissionAdmin(BaseAdmin):
    row_actions = (
        Action(
            "approve",
            "Approve",
            "Approved {}.",
            decisions.approve,
            lambda submission: _is_pending(submission) and not decisions.was_hidden(submission),
        ),
        Action(
            "restore",
            "Restore the blog",
            "Restored {}.",
            decisions.approve,
            lambda submission: _is_pending(submission) and decisions.was_hidden(submission),
            warning="Anyone may have sent this request. Restoring makes the blog and its posts public again.",
            note=lambda submission: decisions.why_hidden(submission.blog),
        ),
        Action(
            "refuse",
            "Refuse",
            "Refused {}.",
            decisions.refuse,
            _is_pending,
            warning="This answers every request for the blog, and deletes its preview. It may ask again.",
            question="Why? Whoever asked is told this.",
        ),
    )
    mirrored = True
    can_add = False
    page_template = "submission"

    list_display = ("submission", "state", "newest_posts", "contact", "asked")
    list_filter = ("status",)
    ordering = ("-id",)
    search_fields = ("url", "contact")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Submission]:
        return decisions.with_previews(super().get_queryset(request))

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        listed = queryset if search_term else decisions.one_for_each_blog(queryset)
        return super().get_search_results(request, listed, search_term)

    @admin.display(description="blog")
    def submission(self, submission: Submission) -> str:
        return cells.two_lines(submission.blog.name, submission.url) if submission.blog else submission.url

    @admin.display(description="status")
    def state(self, submission: Submission) -> str:
        return cells.badge(submission.status)

    def newest_posts(self, submission: Submission) -> str:
        return decisions.preview_in_words(submission.blog)

    def asked(self, submission: Submission) -> str:
        return cells.moment(submission.created_at)

    def row_view(self, request: HttpRequest, row: Submission, **context: Any) -> HttpResponse:
        answers = missing.about_posts(row.blog, newest_of(row.blog.posts.all())) if row.blog else []
        others = row.blog.submissions.exclude(pk=row.pk).order_by("-pk")[:10] if row.blog else []
        preview = decisions.preview_in_words(row.blog)
        why_hidden = decisions.why_hidden(row.blog)
        return super().row_view(request, row, answers=answers, others=others, preview=preview, why_hidden=why_hidden)
