"""Defines the form of a category, the field by which an admin chooses some, and the form that corrects a post's."""

from typing import Any

from django import forms
from django.contrib.admin.widgets import AdminTextInputWidget

from aggregator.core.catalogues import catalogues
from aggregator.core.errors import Refusal
from aggregator.core.text import clean_line
from aggregator.models import Category, Post
from aggregator.store.posts import categories


def name_field(language: str) -> str:
    return f"name_in_{language}"


class CategoryForm(forms.ModelForm):
    """Edits a category's `names` through the fields that `category_form` adds."""

    class Meta:
        help_texts = {"name": "Shown in the admin, and in every language that has no name of its own below."}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for language, name in self.instance.names.items():
            self.initial[name_field(language)] = name

    def clean_slug(self) -> str:
        return self.cleaned_data["slug"].lower()  # The API's filter reads a slug in lower case.

    def save(self, commit: bool = True) -> Category:
        typed = {language: clean_line(self.cleaned_data[name_field(language)]) for language in catalogues()}
        # A name in a language whose catalogue was taken away has no field, and is kept.
        names = self.instance.names | typed
        self.instance.names = {language: name for language, name in names.items() if name}
        return super().save(commit)


def category_form() -> type[CategoryForm]:
    """Returns the form with a field for the name in each catalogue's language."""
    fields = {}
    for language, catalogue in catalogues().items():
        widget = AdminTextInputWidget({"lang": language, "dir": "auto"})
        label = f"Name in {catalogue.name}"
        fields[name_field(language)] = forms.CharField(label=label, required=False, max_length=100, widget=widget)
    return type("CategoryForm", (CategoryForm,), fields)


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
