"""The forms by which blogs are added and edited. Each calls the domain, and shows its refusal as an error."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms

from aggregator.admin.category_forms import categories_field
from aggregator.blogs import adding, editing, moving, sources
from aggregator.core.addresses import checked_address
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
    """A detail's field holds only what a person chose. What the feed says shows through an empty one."""

    name = forms.CharField(max_length=300, required=False)
    url = forms.CharField(label="Site address", max_length=2000, required=False)
    description = forms.CharField(max_length=2000, required=False, widget=forms.Textarea({"rows": 2}))
    language = forms.CharField(max_length=35, required=False)
    image_url = forms.CharField(label="Picture's address", max_length=2000, required=False)
    groups = forms.CharField(required=False, widget=forms.Textarea({"rows": 2}), help_text="One a line.")
    categories = categories_field("For its posts whose tags give none. With none ticked, they are learned.")
    feed_url = forms.CharField(
        label="Feed address", max_length=2000, help_text="You see what a new one holds before it is saved."
    )

    def __init__(self, blog: Blog, data: Any = None) -> None:
        initial = {name: getattr(blog, name) for name in (*blog.chosen, "categories", "feed_url")}
        super().__init__(data, initial={**initial, "groups": "\n".join(group.name for group in blog.groups.all())})
        self.blog = blog
        for name in Blog.DETAILS:
            self.fields[name].widget.attrs["placeholder"] = editing.from_feed(blog, name)
        # Only what the admin changed is written, so a page left open does not undo what was stored meanwhile.
        for field in self.fields.values():
            field.show_hidden_initial = True

    def clean(self) -> None:
        with refusals_on(self, "feed_url"):
            editing.checked_details({name: self.cleaned_data.get(name) for name in Blog.DETAILS})
            if "feed_url" in self.cleaned_data:
                self.cleaned_data["feed_url"] = checked_address("feed_url", self.cleaned_data["feed_url"])
            if self.new_feed_url:
                moving.refuse_anothers_feed(self.blog, self.new_feed_url)

    @property
    def new_feed_url(self) -> str:
        typed = self.cleaned_data.get("feed_url", "") if "feed_url" in self.changed_data else ""
        return "" if typed == self.blog.feed_url else typed

    def save(self) -> Blog | None:
        fields = {name: self.cleaned_data[name] for name in self.changed_data}
        if "groups" in fields:
            fields["groups"] = fields["groups"].splitlines()
        with refusals_on(self, "feed_url"):
            return editing.edit(self.blog.pk, **fields)
        return None
