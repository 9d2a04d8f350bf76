"""Makes a page's Article, without what the blog's other pages show to be the site's."""

from collections.abc import Sequence

from aggregator.feeds.entries import MAX_EXCERPT_LENGTH
from aggregator.feeds.html.formulas.excerpts import excerpt_of_text
from aggregator.feeds.languages import language_of
from aggregator.feeds.pages.memory import EDGE_PASSAGES, Memory
from aggregator.feeds.pages.results import Article, Page, Passage
from aggregator.feeds.reading_time import minutes_to_read

# Two posts may well open or close with the same paragraph, so it takes a third to show that the theme adds it.
_PAGES_THAT_MAKE_A_FIXTURE = 2
_PAGES_THAT_MAKE_A_FIXTURE_IN_FLOW = 3
_PAGES_THAT_MAKE_KEYWORDS_THE_SITES = 3
_MAX_SIGN_OFF_LENGTH = 500
_MAX_VARYING_LENGTH = 150  # The theme's lines that differ from post to post, such as dates, are shorter than this.


def article_of(page: Page, memory: Memory) -> Article | None:
    directives = page.directives
    if not directives.may_index:
        return Article(is_refused=True, may_show_snippet=False)
    if not page.is_post:
        return None

    passages = page.passages[_count_fixtures(page.passages, memory) :]
    passages = passages[: len(passages) - _count_fixtures(passages[::-1], memory)]
    text = " ".join(passage.text for passage in passages)
    prose = " ".join(passage.text for passage in passages if passage.is_prose)
    has_more = sum(passage.new_length for passage in passages) >= page.new_length_needed
    links = tuple(link for passage in passages for link in passage.links)

    image_url = next((picture.url for picture in page.pictures if not memory.is_logo(picture.url)), "")
    description = page.description if memory.pages_with(page.description) == 1 else ""
    has_own_keywords = memory.pages_with(",".join(page.keywords)) < _PAGES_THAT_MAKE_KEYWORDS_THE_SITES
    if not (text or image_url or description):
        return None
    return Article(
        may_show_snippet=directives.may_show_snippet,
        has_more=has_more,
        text=text if has_more else "",
        links=links if has_more and directives.may_follow else (),
        image_url=image_url if directives.may_index_images else "",
        excerpt=excerpt_of_text(prose or description, MAX_EXCERPT_LENGTH) if directives.may_show_snippet else "",
        author=page.author,
        published_at=page.published_at,
        tags=page.tags or (page.keywords if has_own_keywords else ()),
        language=language_of(f"{page.title} {prose}", page.declared_language),
        reading_minutes=minutes_to_read(text) if text else None,
    )


def _count_fixtures(passages: Sequence[Passage], memory: Memory) -> int:
    """Returns how many of the first passages are the theme's. What posts share further in is left alone."""
    count = 0
    for position, passage in enumerate(passages[:EDGE_PASSAGES], start=1):
        if passage.is_certain:
            break
        needed = _PAGES_THAT_MAKE_A_FIXTURE_IN_FLOW if passage.is_in_flow else _PAGES_THAT_MAKE_A_FIXTURE
        if memory.pages_with(passage.content) >= needed:
            count = position
        elif passage.is_in_flow or len(passage.text) > _MAX_VARYING_LENGTH:
            break
    if _is_shared_text(passages[:count], passages, memory):
        return next(position for position, passage in enumerate(passages) if passage.is_in_flow)
    return count


def _is_shared_text(shared: Sequence[Passage], passages: Sequence[Passage], memory: Memory) -> bool:
    """Returns whether shared paragraphs are too much for a greeting or a sign-off, as in posts made from a template."""
    lengths = [len(passage.text) for passage in shared if passage.is_in_flow]
    own_length = sum(len(passage.text) for passage in passages if memory.pages_with(passage.content) <= 1)
    is_long = len(lengths) > 1 or sum(lengths) > _MAX_SIGN_OFF_LENGTH
    return is_long and sum(lengths) > own_length
