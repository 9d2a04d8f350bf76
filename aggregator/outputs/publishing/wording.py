"""Gives the pages' templates the catalogues' words, in the language that `page.language` names."""

from datetime import date, datetime
from typing import Any

from django import template
from django.utils.html import conditional_escape, escape, format_html
from django.utils.safestring import SafeString, mark_safe

from aggregator.core.catalogues import PLACEHOLDER, Catalogue, catalogue
from aggregator.core.local_time import day_of

register = template.Library()


@register.simple_tag(takes_context=True)
def say(context: template.Context, phrase: str, **values: Any) -> SafeString:
    """Writes a phrase with its values. A catalogue's wording is text as much as they are, so both are escaped."""
    counted = {"count": values["count"]} if isinstance(values.get("count"), int) else {}
    wording = escape(_catalogue_of(context).say(phrase, **counted))
    return mark_safe(PLACEHOLDER.sub(lambda found: conditional_escape(values.get(found[1], found[0])), wording))


@register.simple_tag(takes_context=True)
def day_in_words(context: template.Context, moment: date) -> str:
    return _catalogue_of(context).day_in_words(_day(moment))


@register.simple_tag(takes_context=True)
def month_in_words(context: template.Context, moment: date) -> str:
    return _catalogue_of(context).month_in_words(_day(moment))


@register.simple_tag(takes_context=True)
def month_name(context: template.Context, moment: date) -> str:
    return _catalogue_of(context).months[_day(moment).month - 1]


@register.filter
def isolated(text: str) -> SafeString:
    """Keeps a name that runs in another direction from disturbing the phrase around it."""
    return format_html("<bdi>{}</bdi>", text)


def _day(moment: date) -> date:
    return day_of(moment) if isinstance(moment, datetime) else moment


def _catalogue_of(context: template.Context) -> Catalogue:
    # A theme may include a template with `only`, or have a `page` of its own. It then gets the site's language.
    return catalogue(getattr(context.get("page"), "language", ""))
