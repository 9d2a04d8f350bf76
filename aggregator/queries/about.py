"""Reads the About page, in the language that suits a visitor best."""

from dataclasses import dataclass

from django.conf import settings

from aggregator.core.parameters import Parameters, parameter, text
from aggregator.feeds.html.markdown import markdown_to_html
from aggregator.models import AboutPage


@dataclass(frozen=True)
class AboutQuery(Parameters):
    language: str = parameter(
        text(str.lower, longest=35),
        "A language's code. Without a page in it, the page is in the site's language, or else in any",
        default="",
    )


@dataclass(frozen=True)
class About:
    """The About page. Both fields are null if staff have written none."""

    language: str | None = None
    content_html: str | None = None


def about_page(language: str = "") -> About | None:
    """Returns the page in this language, or else in the site's, or else the first that was written."""
    pages = {page.language.lower(): page for page in AboutPage.objects.order_by("pk")}
    for code in (language, settings.SITE_LANGUAGE, *pages):
        if page := pages.get(code.lower()):
            return About(page.language, markdown_to_html(page.markdown))
    return None
