"""Defines the forms that add and edit blogs.

Each form's `save` calls the domain. If that refuses, the refusal becomes an error on the form and `save` returns None.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from typing import Any

from django import forms

from aggregator.admin.category_forms import categories_field
from aggregator.core.addresses import checked_address
from aggregator.core.errors import Invalid, Refusal
from aggregator.feeds.topic_filters import TOPIC_RULE_NAMES, TopicRules, checked_rule
from aggregator.intake.joining import adding, sources
from aggregator.models import Blog
from aggregator.store.blogs import details, editing, moving


@contextmanager
def refusals_on(form: forms.Form, field: str) -> Iterator[None]:
    """Turns a refusal into an error on the field that the refusal names, or else on the given field."""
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
        help_text="OPML, the ini file of Planet, Venus or Pluto, JSON, YAML, TOML, CSV, or one address a line; "
        "up to 10 MB (the command blogwire add takes more). "
        "Blogs that are already here only gain the list's groups."
    )

    def save(self) -> sources.Imported | None:
        with refusals_on(self, "file"):
            return sources.import_list(sources.read_upload("file", self.cleaned_data["file"]))
        return None


def _patterns_field(help_text: str) -> forms.CharField:
    widget = forms.Textarea({"rows": 2, "class": "patterns", "spellcheck": "false"})
    return forms.CharField(required=False, strip=False, widget=widget, help_text=help_text)


class RulesForm(forms.Form):
    """Edits topic rules. Once the form is valid, `rules` holds them as they were typed."""

    filter = _patterns_field(
        "Regular expressions, one a line. A post must match all of them. (?i) at the start ignores case."
    )
    exclude = _patterns_field("A post may match none of these.")
    only_tags = forms.CharField(required=False, help_text="With commas. A post must have one of them.")

    def __init__(self, rules: TopicRules, data: Any = None, **initial: Any) -> None:
        initial_rules = asdict(rules) | {"only_tags": ", ".join(rules.only_tags)}
        super().__init__(data, initial=initial_rules | initial)
        self.rules = rules

    def clean(self) -> None:
        for name in TOPIC_RULE_NAMES:
            if name in self.changed_data and name in self.cleaned_data:
                with refusals_on(self, name):
                    self._clean_rule(name)

    def _clean_rule(self, name: str) -> None:
        typed = self.cleaned_data[name]
        if name == "only_tags":
            self.cleaned_data[name] = checked_rule(name, [typed])
            self.rules = replace(self.rules, only_tags=tuple(self.cleaned_data[name]))
        else:
            self.cleaned_data[name] = checked_rule(name, typed)
            self.rules = replace(self.rules, **{name: self.cleaned_data[name]})


class EditForm(RulesForm):
    """Edits a blog.

    The field of a detail, such as the name, holds only what a person chose. What the feed says is its placeholder, and
    applies while the field is empty.
    """

    name = forms.CharField(max_length=Blog.MAX_NAME_LENGTH, required=False)
    url = forms.CharField(label="Site address", max_length=2000, required=False)
    description = forms.CharField(max_length=2000, required=False, widget=forms.Textarea({"rows": 2}))
    language = forms.CharField(max_length=35, required=False)
    image_url = forms.CharField(label="Picture's address", max_length=2000, required=False)
    handle = forms.CharField(max_length=100, required=False, help_text="Its author's nickname in the community.")
    groups = forms.CharField(required=False, widget=forms.Textarea({"rows": 2}), help_text="One a line.")
    categories = categories_field("For its posts whose tags give none. With none ticked, they are learned.")
    feed_url = forms.CharField(
        label="Feed address", max_length=2000, help_text="You see what a new one holds before it is saved."
    )
    excerpt_only = forms.BooleanField(
        required=False, help_text="Keeps its posts' full text out of every page and feed."
    )
    read_pages = forms.BooleanField(
        required=False,
        help_text="Reads its posts' pages for search and pictures. Switching this off forgets what was read.",
    )
    announce = forms.BooleanField(required=False, help_text="Lets the site's announcers tell of its new posts.")
    notes = forms.CharField(
        max_length=10_000, required=False, widget=forms.Textarea({"rows": 2}), help_text="For staff."
    )
    field_order = [*Blog.DETAILS, "handle", "groups", "categories", *TOPIC_RULE_NAMES]

    def __init__(self, blog: Blog, data: Any = None) -> None:
        names = (*blog.chosen, "handle", "categories", "feed_url", *Blog.SWITCHES, "notes")
        initial = {name: getattr(blog, name) for name in names}
        initial["groups"] = "\n".join(group.name for group in blog.groups.all())
        super().__init__(TopicRules.of(blog), data, **initial)
        self.blog = blog
        for name in Blog.DETAILS:
            self.fields[name].widget.attrs["placeholder"] = details.unchosen_detail(blog, name)
        # Only what the admin changed is written, so a page left open does not undo what was stored meanwhile.
        for field in self.fields.values():
            field.show_hidden_initial = True

    def clean(self) -> None:
        super().clean()
        with refusals_on(self, "feed_url"):
            editing.checked_fields({name: self.cleaned_data.get(name) for name in Blog.DETAILS})
            if "feed_url" in self.cleaned_data:
                self.cleaned_data["feed_url"] = checked_address("feed_url", self.cleaned_data["feed_url"])
            if self.new_feed_url:
                moving.refuse_other_blogs_feed(self.blog, self.new_feed_url)

    @property
    def new_feed_url(self) -> str:
        """Returns the feed address that was typed, or "" if the blog is to keep the one that it has."""
        if "feed_url" not in self.changed_data:
            return ""
        typed = self.cleaned_data.get("feed_url", "")
        return "" if typed == self.blog.feed_url else typed

    def save(self) -> Blog | None:
        fields = {name: self.cleaned_data[name] for name in self.changed_data}
        if "groups" in fields:
            fields["groups"] = fields["groups"].splitlines()
        with refusals_on(self, "feed_url"):
            return editing.edit(self.blog.pk, **fields)
        return None
