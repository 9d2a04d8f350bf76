"""Decides which of a blog's posts are on topic. The patterns run in RE2, whose time is linear in the text."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import re2

from aggregator.core.error_codes import Code
from aggregator.core.errors import Invalid
from aggregator.core.text import clean_line, shorten, without_controls
from aggregator.core.words import fold_label
from aggregator.feeds.html.text import plain_text
from aggregator.feeds.html.tokens import TAG, parse_attributes

TOPIC_RULE_NAMES = ("filter", "exclude", "only_tags")
MAX_PATTERNS_LENGTH = 1000
MAX_PROGRAM_SIZE = 3000  # At worst, RE2 takes this many steps for each character of the text.
MAX_TAGS = 50
MAX_TAG_LENGTH = 100
MAX_MATCHED_LENGTH = 200_000
_MAX_QUOTED_RULE_LENGTH = 200
_MAX_QUOTED_ERROR_LENGTH = 100

_RE2_OPTIONS = re2.Options()
_RE2_OPTIONS.log_errors = False
_RE2_OPTIONS.never_capture = True
_RE2_OPTIONS.max_mem = 1024 * 1024  # This is for each pattern, and the library keeps the last 128.
_LOOKAROUND_OR_BACKREFERENCE = re.compile(r"\(\?<?[=!]|\\\d")
_EXPLANATIONS = {
    "filter": "It does not match the {} filter",
    "exclude": "It matches the {} exclude",
    "only_tags": "It has none of the {} only_tags",
}


class FilterInput(NamedTuple):
    """Holds the parts of a post that topic rules are matched against."""

    title: str
    author: str
    tags: list[str]
    excerpt: str
    html: str

    def text(self) -> str:
        """Returns the post's words, with the `alt` and `title` texts of its pictures and links but no addresses."""
        parts = [self.title, self.author, *self.tags, self.excerpt, plain_text(self.html)]
        for tag in TAG.finditer(self.html):
            if "=" in tag["rest"]:
                attributes = parse_attributes(tag["rest"])
                parts += [attributes.get("alt", ""), attributes.get("title", "")]
        text = " ".join(part for part in parts if part)
        return unicodedata.normalize("NFC", text[:MAX_MATCHED_LENGTH])


@dataclass(frozen=True)
class TopicRules:
    """Holds the topic rules of one blog, or of the whole site. It is false if there are none."""

    filter: str = ""  # Each line is a pattern, and a post must match them all.
    exclude: str = ""  # Each line is a pattern, and a post must match none.
    only_tags: tuple[str, ...] = ()  # A post must have one of these tags.

    @classmethod
    def of(cls, row: Any) -> Self:
        """Returns the rules of any object that has `filter`, `exclude` and `only_tags`, such as a Blog."""
        return cls(row.filter, row.exclude, tuple(row.only_tags))

    def __bool__(self) -> bool:
        return bool(self.filter or self.exclude or self.only_tags)

    def first_broken_rule(self, text: str, tags: list[str]) -> str:
        """Returns the name of the first rule that a post breaks, or "" if it breaks none."""
        if self.only_tags and set(map(fold_label, self.only_tags)).isdisjoint(map(fold_label, tags)):
            return "only_tags"
        if not all(_compile(pattern).search(text) for pattern in self.filter.splitlines()):
            return "filter"
        if any(_compile(pattern).search(text) for pattern in self.exclude.splitlines()):
            return "exclude"
        return ""


@dataclass(frozen=True)
class TopicFilter:
    """Holds all the rules that a blog's posts must pass: the blog's own and the site's."""

    blog: TopicRules = TopicRules()
    site: TopicRules = TopicRules()

    def __bool__(self) -> bool:
        return bool(self.blog or self.site)

    def verdict(self, subject: FilterInput) -> str:
        """Returns the rule that keeps a post out, such as "blog filter", or "" if the post is on topic."""
        text = subject.text()
        for owner, rules in (("site", self.site), ("blog", self.blog)):
            if rule := rules.first_broken_rule(text, subject.tags):
                return f"{owner} {rule}"
        return ""

    def in_words(self, verdict: str) -> str:
        """Returns a sentence that explains a verdict. Only a blog's own rules are public, so only those are quoted."""
        if not verdict:
            return ""
        owner, rule = verdict.split()
        explanation = _EXPLANATIONS[rule].format(f"{owner}'s")
        value = ", ".join(self.blog.only_tags) if rule == "only_tags" else getattr(self.blog, rule)
        if owner == "blog" and value:
            return f"{explanation}: {shorten(clean_line(value), _MAX_QUOTED_RULE_LENGTH)}"
        return f"{explanation}."


def apply_topic_filter(topic_filter: TopicFilter, subjects: Mapping[int, FilterInput]) -> dict[int, str]:
    """Returns the filter's verdict on each post, under the same keys."""
    return {key: topic_filter.verdict(subject) for key, subject in subjects.items()}


def checked_rule(name: str, given: Any) -> Any:
    """Validates a value for the topic rule of this name, and returns it as it is to be stored. Raises Invalid."""
    if name == "only_tags":
        return _checked_tags(given or ())
    return _checked_patterns(name, given or "")


def _checked_patterns(name: str, typed: str) -> str:
    if len(typed) > MAX_PATTERNS_LENGTH:
        raise Invalid(name, f"Give at most {MAX_PATTERNS_LENGTH:,} characters.", Code.TOO_LONG)
    if without_controls(typed) != typed:
        raise Invalid(
            name,
            "It holds a control character. In JSON, YAML or TOML, write \\b as \\\\b between double quotes.",
            Code.INVALID_PATTERN,
        )
    patterns = [line for line in typed.splitlines() if line.strip()]
    program_size = 0
    for pattern in patterns:
        quoted = f"“{shorten(pattern, _MAX_QUOTED_ERROR_LENGTH)}”"
        try:
            program_size += _compile(pattern).programsize
        except re2.error as error:
            reason = error.args[0].decode(errors="replace")[:_MAX_QUOTED_ERROR_LENGTH]
            message = f"{quoted} is not a pattern that can be used ({reason})."
            if _LOOKAROUND_OR_BACKREFERENCE.search(pattern):
                message += " Look-arounds and back-references cannot be used."
            raise Invalid(name, message, Code.INVALID_PATTERN) from None
        if program_size > MAX_PROGRAM_SIZE:
            raise Invalid(
                name, f"{quoted} would take too long to match. Give it smaller repeat counts.", Code.PATTERN_TOO_COMPLEX
            )
    return "\n".join(patterns)


def _checked_tags(typed: Iterable[str]) -> list[str]:
    tags_by_label = {}
    for text in typed:
        for tag in re.split("[,\n]", text):
            if fold_label(clean_line(tag)):
                tags_by_label[fold_label(tag)] = clean_line(tag)
    tags = list(tags_by_label.values())
    if len(tags) > MAX_TAGS or any(len(tag) > MAX_TAG_LENGTH for tag in tags):
        raise Invalid("only_tags", f"Give at most {MAX_TAGS} tags, of {MAX_TAG_LENGTH} characters each.", Code.TOO_LONG)
    return tags


def _compile(pattern: str) -> Any:
    return re2.compile(unicodedata.normalize("NFC", pattern), _RE2_OPTIONS)
