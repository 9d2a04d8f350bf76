"""Which of a blog's posts are on topic. The patterns run in RE2, whose time is linear in the text."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import re2

from aggregator.core.errors import Invalid
from aggregator.core.text import clean_line, shorten, without_controls
from aggregator.core.words import label
from aggregator.feeds.html.text import plain_text
from aggregator.feeds.html.tokens import TAG, attributes

RULES = ("filter", "exclude", "only_tags")
LONGEST_PATTERN = 1000
LARGEST_PROGRAM = 3000  # RE2's steps for each character, at worst
MOST_TAGS, LONGEST_TAG = 50, 100
MATCHED_CHARACTERS = 200_000

_OPTIONS = re2.Options()
_OPTIONS.log_errors = False
_OPTIONS.never_capture = True
_OPTIONS.max_mem = 1 << 20  # the library keeps the last 128 patterns
_FAILURES = {
    "filter": "It does not match the {} filter",
    "exclude": "It matches the {} exclude",
    "only_tags": "It has none of the {} only_tags",
}


class Subject(NamedTuple):
    """What is judged of a post."""

    title: str
    author: str
    tags: list[str]
    excerpt: str
    html: str

    def text(self) -> str:
        """What a reader sees or is told of pictures and links, and none of their addresses."""
        tags = (attributes(tag["rest"]) for tag in TAG.finditer(self.html) if "=" in tag["rest"])
        told = [found[name] for found in tags for name in ("alt", "title") if name in found]
        parts = (self.title, self.author, *self.tags, self.excerpt, plain_text(self.html), *told)
        return unicodedata.normalize("NFC", " ".join(filter(None, parts))[:MATCHED_CHARACTERS])


@dataclass(frozen=True)
class TopicRules:
    filter: str = ""  # one pattern a line, all of which must match
    exclude: str = ""  # and none of these
    only_tags: tuple[str, ...] = ()

    @classmethod
    def of(cls, row: Any) -> Self:
        return cls(row.filter, row.exclude, tuple(row.only_tags))

    def __bool__(self) -> bool:
        return bool(self.filter or self.exclude or self.only_tags)

    def broken_by(self, text: str, tags: list[str]) -> str:
        if self.only_tags and set(map(label, self.only_tags)).isdisjoint(map(label, tags)):
            return "only_tags"
        if not all(_compiled(line).search(text) for line in self.filter.splitlines()):
            return "filter"
        return "exclude" if any(_compiled(line).search(text) for line in self.exclude.splitlines()) else ""


@dataclass(frozen=True)
class TopicFilter:
    """All that a blog's posts must pass."""

    blog: TopicRules = TopicRules()
    site: TopicRules = TopicRules()

    def __bool__(self) -> bool:
        return bool(self.blog or self.site)

    def verdict(self, subject: Subject) -> str:
        """The rule that keeps it out, such as `blog filter`; empty if none does."""
        text = subject.text()
        for whose, rules in (("site", self.site), ("blog", self.blog)):
            if rule := rules.broken_by(text, subject.tags):
                return f"{whose} {rule}"
        return ""

    def in_words(self, verdict: str) -> str:
        """Only a blog's own rules are public, so only those are quoted."""
        if not verdict:
            return ""
        whose, rule = verdict.split()
        value = ", ".join(self.blog.only_tags) if rule == "only_tags" else getattr(self.blog, rule)
        quoted = f": {shorten(clean_line(value), 200)}" if whose == "blog" and value else "."
        return _FAILURES[rule].format(f"{whose}'s") + quoted


def judge(topic_filter: TopicFilter, subjects: Mapping[int, Subject]) -> dict[int, str]:
    return {key: topic_filter.verdict(subject) for key, subject in subjects.items()}


def checked_rule(name: str, given: Any) -> Any:
    """One of `RULES` as it is stored. Raises Invalid."""
    return _checked_tags(given or ()) if name == "only_tags" else _checked_patterns(name, given or "")


def _checked_patterns(name: str, typed: str) -> str:
    if len(typed) > LONGEST_PATTERN:
        raise Invalid(name, f"Give at most {LONGEST_PATTERN:,} characters.")
    if without_controls(typed) != typed:
        raise Invalid(
            name, "It holds a control character. In JSON, YAML or TOML, write \\b as \\\\b between double quotes."
        )
    lines = [line for line in typed.splitlines() if line.strip()]
    size = 0
    for line in lines:
        try:
            size += _compiled(line).programsize
        except re2.error as error:
            why = error.args[0].decode(errors="replace")[:100]
            advice = " Look-arounds and back-references cannot be used." if re.search(r"\(\?<?[=!]|\\\d", line) else ""
            raise Invalid(name, f"“{shorten(line, 100)}” is not a pattern that can be used ({why}).{advice}") from None
        if size > LARGEST_PROGRAM:
            raise Invalid(name, f"“{shorten(line, 100)}” would take too long to match. Give it smaller repeat counts.")
    return "\n".join(lines)


def _checked_tags(typed: Iterable[str]) -> list[str]:
    tags = {label(tag): clean_line(tag) for each in typed for tag in re.split("[,\n]", each) if label(clean_line(tag))}
    if len(tags) > MOST_TAGS or any(len(tag) > LONGEST_TAG for tag in tags.values()):
        raise Invalid("only_tags", f"Give at most {MOST_TAGS} tags, of {LONGEST_TAG} characters each.")
    return list(tags.values())


def _compiled(pattern: str) -> Any:
    return re2.compile(unicodedata.normalize("NFC", pattern), _OPTIONS)
