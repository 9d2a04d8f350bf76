"""Decides which changes a follower's filter lets through, for pages of changes and for streams alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from aggregator.core.parameters import FLAG, Parameters, parameter, text
from aggregator.models import Change, Post
from aggregator.queries.listings.conditions import conditions_of
from aggregator.queries.listings.filters import LOWER_CASE, Ids, SavableFilter, Texts, any_id, any_text

OTHER_POSTS_HELP = "An update to any other post comes with no data, since it may have just left"


class ChangeSummary(NamedTuple):
    """Holds all that a filter needs to know about a change.

    The language and categories are the post's present ones. A blog has neither, and nor has a removed post.
    """

    type: str
    blog_id: int
    language: str = ""
    categories: Sequence[str] = ()


class Treatment(Enum):
    """Says how a change reaches a follower."""

    WHOLE = auto()
    WITHOUT_DATA = auto()
    LEFT_OUT = auto()


@dataclass(frozen=True)
class StreamFilter(Parameters):
    since: str = parameter(text(), "A cursor from an earlier response", default="")
    blog: Ids = any_id("Ids of blogs", lambda ids: Q(blog_id__in=ids))
    language: Texts = any_text(LOWER_CASE, f"BCP 47 codes. {OTHER_POSTS_HELP}")
    category: Texts = any_text(LOWER_CASE, f"Slugs. {OTHER_POSTS_HELP}")
    # `followed_blogs.py` applies this one, since it depends on who asks.
    following: bool = parameter(FLAG, "Only of the blogs that this reader follows and has not muted", default=False)

    @property
    def is_narrow(self) -> bool:
        """Returns whether the filter may treat any change as other than whole."""
        return self.blog is not None or bool(self.language or self.category or self.following)

    def treatment_of(self, change: ChangeSummary) -> Treatment:
        if self.blog is not None and change.blog_id not in self._blog_ids:
            return Treatment.LEFT_OUT
        if not change.type.startswith("post"):  # A change to a blog matters in every language and category.
            return Treatment.WHOLE
        is_in_language = not self.language or change.language in self._languages
        is_in_category = not self.category or not self._categories.isdisjoint(change.categories)
        if is_in_language and is_in_category:
            return Treatment.WHOLE
        if change.type == Change.Type.POST_CREATED:
            return Treatment.LEFT_OUT
        # The log does not say what the post was before this change, so the follower may hold it and need to drop it.
        return Treatment.WITHOUT_DATA

    def not_left_out(self) -> Q:
        """Returns the condition, for a query of changes, that `treatment_of` does not leave a change out.

        With this condition, the changes that are left out take up no room on a page.
        """
        condition = Q(*self.conditions())
        if self.language or self.category:
            post_filter = SavableFilter(language=self.language, category=self.category)
            matches = conditions_of([post_filter], None, timezone.now()).whole()
            has_matching_post = Exists(Post.objects.public().filter(matches, pk=OuterRef("object_id")))
            condition &= ~Q(type=Change.Type.POST_CREATED) | Q(has_matching_post)
        return condition

    # These are sets because thousands of streams may each name 500 values, and each stream asks about every change.

    @cached_property
    def _blog_ids(self) -> frozenset[int]:
        return frozenset(self.blog or ())

    @cached_property
    def _languages(self) -> frozenset[str]:
        return frozenset(self.language)

    @cached_property
    def _categories(self) -> frozenset[str]:
        return frozenset(self.category)
