"""Defines the field by which an admin chooses categories, and the form that corrects a post's."""

from typing import Any

from django import forms

from aggregator.core.errors import Refusal
from aggregator.models import Category, Post
from aggregator.store.posts import categories


def categories_field(help_text: str) -> forms.MultipleChoiceField:
    return forms.MultipleChoiceField(
        choices=lambda: Category.objects.order_by("name").values_list("slug", "name"),
        required=False,
        widget=forms.CheckboxSelectMultiple({"class": "choices"}),
        help_text=help_text,
    )


class CorrectionForm(forms.Form):
    categories = categories_field("Your choice outlives every poll, and teaches the site where other posts belong.")

    def __init__(self, post: Post, data: Any = None) -> None:
        super().__init__(data, initial={"categories": post.categories})
        self.post = post

    def save(self) -> bool:
        """Saves the correction, or takes it back if that button was pressed. Returns whether this succeeded."""
        chosen = None if "take_back" in self.data else self.cleaned_data["categories"]
        try:
            categories.correct(self.post.pk, chosen)
        except Refusal as refusal:
            self.add_error("categories", str(refusal))
        return not self.errors
