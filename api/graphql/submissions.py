"""Defines the mutation by which anyone asks to join, and the query for the answer."""

from typing import Any

import strawberry

from aggregator.core.text import without_controls
from aggregator.intake.joining import submissions
from aggregator.models import Submission
from aggregator.queries.listings.public_fields import Json
from api.graphql.context import Info
from api.graphql.cost import FREE, costs
from api.graphql.deriving import type_of, with_body
from api.membership import blogs, bodies
from api.policies import Lifetime
from api.validating import checked_body


@strawberry.type
class SubmissionQueries:
    @strawberry.field(
        graphql_type=type_of(submissions.SubmissionState | None),
        description="What was found at the address of a request to join, and its answer",
        metadata=costs(rows=submissions.MAX_POSTS_SHOWN),
    )
    def submission(self, info: Info, key: str) -> Any:
        info.context.limit_lifetime(Lifetime.NEVER)  # The key is a secret, though the caller has no token.
        found = Submission.objects.filter(key=without_controls(key)).first()  # PostgreSQL refuses a NUL.
        return submissions.state_of(found) if found else None


@strawberry.type
class SubmissionMutations:
    @strawberry.mutation(
        graphql_type=type_of(submissions.SubmissionState),
        description="Asks to join. Keep the secret `key`, with which `submission` gives the answer",
        metadata=FREE,
    )
    @with_body(bodies.NewSubmission, partial=False)
    def submit_blog(self, info: Info, given: Json) -> Any:
        body = checked_body(given, bodies.NewSubmission, partial=False)
        return blogs.submit(info.context.request, body)
