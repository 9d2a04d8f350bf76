"""Lets an admin write the About page in each language, and see it before it is saved."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect

from aggregator.admin.base import FormPageAdmin
from aggregator.admin.pages import render_page
from aggregator.core.catalogues import catalogues
from aggregator.feeds.html.markdown import markdown_to_html
from aggregator.models import AboutPage

MAX_CHARACTERS = 20_000


class AboutForm(forms.Form):
    markdown = forms.CharField(
        label="Text",
        required=False,
        max_length=MAX_CHARACTERS,
        widget=forms.Textarea({"rows": 18, "dir": "auto"}),
        help_text="Write in Markdown: “## A heading”, “**bold**”, “- an item of a list” and "
        "“[a link](https://example.org/)”, with an empty line between paragraphs. A link needs a whole web address, "
        "so give an email address as plain text. Save an empty text to remove the page in this language.",
    )


class AboutPageAdmin(FormPageAdmin):
    """Shows a form for one language in place of a list. A mirror has a name of its own, and so a page of its own."""

    def form_view(self, request: HttpRequest) -> HttpResponse:
        written = dict(AboutPage.objects.values_list("language", "markdown"))
        # A page whose catalogue was taken away is still served, so it can still be edited.
        languages = {code: code for code in written} | {code: found.name for code, found in catalogues().items()}
        language = request.GET.get("language", settings.SITE_LANGUAGE)
        if language not in languages:
            raise Http404

        saved = written.get(language, "")
        form = AboutForm(self.posted_data(request), initial={"markdown": saved})
        shown = form.cleaned_data["markdown"] if form.is_valid() else saved
        if form.is_valid() and "preview" not in request.POST:
            self._save(request, language, shown)
            return HttpResponseRedirect(request.get_full_path())
        return render_page(
            self,
            request,
            "admin/blogwire/about.html",
            title="About page",
            form=form,
            language=language,
            languages=[(code, languages[code], code in written) for code in sorted(languages)],
            content_html=markdown_to_html(shown),
            is_saved=shown == saved,
            may_change=self.has_change_permission(request),
        )

    def _save(self, request: HttpRequest, language: str, markdown: str) -> None:
        if markdown:
            page, _ = AboutPage.objects.update_or_create(language=language, defaults={"markdown": markdown})
            self.log_change(request, page, [{"changed": {"fields": ["Text"]}}])
            messages.success(request, "Saved. Visitors see it within a few seconds.")
        else:
            pages = AboutPage.objects.filter(language=language)
            self.log_deletions(request, pages)
            pages.delete()
            messages.success(request, "Saved. There is now no page in this language.")
