"""Lets an admin answer requests to join, each of which is shown with a preview of the blog's posts."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from aggregator.admin import cells
from aggregator.admin.actions import Action
from aggregator.admin.base import RowPageAdmin
from aggregator.admin.posts import newest_of
from aggregator.models import Submission
from aggregator.operations.moderation import submissions
from aggregator.operations.moderation.explanations import explain_posts

MAX_OTHER_REQUESTS_SHOWN = 10


def _is_pending(submission: Submission) -> bool:
    return submission.status == Submission.Status.PENDING


class SubmissionAdmin(RowPageAdmin):
    row_actions = (
        Action(
            name="approve",
            label="Approve",
            success_message="Approved {}.",
            run=submissions.approve,
            applies_to=lambda submission: _is_pending(submission) and not submissions.is_for_hidden_blog(submission),
        ),
        Action(
            name="restore",
            label="Restore the blog",
            success_message="Restored {}.",
            run=submissions.approve,
            applies_to=lambda submission: _is_pending(submission) and submissions.is_for_hidden_blog(submission),
            warning="Anyone may have sent this request. Restoring makes the blog and its posts public again.",
            note=lambda submission: submissions.why_hidden(submission.blog),
        ),
        Action(
            name="refuse",
            label="Refuse",
            success_message="Refused {}.",
            run=submissions.refuse,
            applies_to=_is_pending,
            warning="This answers every request for the blog, and deletes its preview. It may ask again.",
            question="Why? Whoever asked is told this, by email too if they left an address.",
        ),
    )
    read_only_on_mirror = True
    can_add = False
    row_template = "admin/blogwire/submission.html"

    list_display = ("submission", "state", "newest_posts", "contact", "told", "asked")
    list_filter = ("status",)
    ordering = ("-id",)
    search_fields = ("url", "contact")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Submission]:
        return submissions.with_previews(super().get_queryset(request))

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> tuple[Any, bool]:
        """Lists one pending request for each blog, unless the admin is searching for a particular request."""
        listed = queryset if search_term else submissions.one_for_each_blog(queryset)
        return super().get_search_results(request, listed, search_term)

    @admin.display(description="blog")
    def submission(self, submission: Submission) -> str:
        return cells.two_lines(submission.blog.name, submission.url) if submission.blog else submission.url

    @admin.display(description="status")
    def state(self, submission: Submission) -> str:
        return cells.badge(submission.status)

    def newest_posts(self, submission: Submission) -> str:
        return submissions.preview_in_words(submission.blog)

    def told(self, submission: Submission) -> str:
        return submissions.told_in_words(submission)

    def asked(self, submission: Submission) -> str:
        return cells.moment(submission.created_at)

    def row_view(self, request: HttpRequest, row: Submission) -> HttpResponse:
        explanations = []
        others = []
        if row.blog:
            explanations = explain_posts(row.blog, newest_of(row.blog.posts.all()))
            others = list(row.blog.submissions.exclude(pk=row.pk).order_by("-pk")[:MAX_OTHER_REQUESTS_SHOWN])
        return self.render_row(
            request,
            row,
            explanations=explanations,
            others=[(other, submissions.told_in_words(other)) for other in others],
            told=submissions.told_in_words(row),
            preview=submissions.preview_in_words(row.blog),
            why_hidden=submissions.why_hidden(row.blog),
        )
