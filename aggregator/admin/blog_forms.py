"""The forms by which blogs are added and edited. Each calls the domain, and shows its refusal as an error."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms

from aggregator.blogs import adding, editing, sources
from aggregator.core.errors import Invalid, Refusal
from aggregator.models import Blog


@contextmanager
def refusals_on(form: forms.Form, field: str) -> Iterator[None]:
    try:
        yield
    except Invalid as error:
        form.add_error(error.parameter if error.parameter in form.fields else field, error.reason)
    except Refusal as refusal:
        form.add_error(field, str(refusal))


class AddForm(forms.Form):
    url = forms.CharField(
        label="Address",
        max_length=2000,
        help_text="The blog's home page or its feed. Blogwire finds the feed and polls it at once.",
        widget=forms.TextInput({"autofocus": True, "inputmode": "url", "placeholder": "https://"}),
    )

    def save(self) -> tuple[Blog, bool] | None:
        with refusals_on(self, "url"):
            return adding.add_by_address(self.cleaned_data["url"])
        return None


class ImportForm(forms.Form):
    file = forms.FileField(
        help_text="OPML, a Planet config.ini, or one address a line; up to 10 MB. "
        "Blogs that are already here only gain the list's groups."
    )

    def save(self) -> sources.Imported | None:
        with refusals_on(self, "file"):
            return sources.import_list("file", self.cleaned_data["file"])
        return None


class EditForm(forms.Form):
    name = forms.CharField(
        max_length=300, required=False, help_text="A name typed here survives polls. Empty it to follow the feed."
    )
    feed_url = forms.CharField(label="Feed address", max_length=2000, help_text="A new address is polled at once.")
    url = forms.CharField(label="Site address", max_length=2000, required=False)
    description = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 2}),
        help_text="Where the feed gives a site address or a description, it replaces these.",
    )
    groups = forms.CharField(required=False, widget=forms.Textarea({"rows": 2}), help_text="One a line.")

    def __init__(self, blog: Blog, data: Any = None) -> None:
        initial = {name: getattr(blog, name) for name in ("name", "feed_url", "url", "description")}
        super().__init__(data, initial={**initial, "groups": "\n".join(group.name for group in blog.groups.all())})
        self.blog = blog
        # Only what the admin changed is written, so a page left open does not undo what a poll stored meanwhile.
        for field in self.fields.values():
            field.show_hidden_initial = True

    def save(self) -> Blog | None:
        fields = {name: self.cleaned_data[name] for name in self.changed_data}
        if "groups" in fields:
            fields["groups"] = fields["groups"].splitlines()
        with refusals_on(self, "feed_url"):
            return editing.edit(self.blog.pk, **fields)
        return None
