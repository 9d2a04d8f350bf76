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
from aggregator.moderation import decisions


def _is_pending(submission: Submission) -> bool:
    return submission.status == Submission.Status.PENDING


class SubmissionAdmin(BaseAdmin):
    row_actions = (
        Action("approve", "Approve", "Approved {}.", decisions.approve, _is_pending),
        Action("refuse", "Refuse", "Refused {}.", decisions.refuse, _is_pending),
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
        posts = newest_of(row.blog.posts.all()) if row.blog else []
        return super().row_view(request, row, posts=posts, preview=decisions.preview_in_words(row.blog))
