"""Decides which of a poll's or a push's entries wait for an admin: those of a burst, and those that look like spam.

It runs while entries are compared, so no lock is held. The blog's history is read only if an entry is a suspect.
"""

from dataclasses import dataclass, field

from aggregator.core.steps import Steps, give_way
from aggregator.intake.fetching.parsing import ParsedFeed
from aggregator.intake.ingest import bursts
from aggregator.models import Blog, Post, Suspicion
from aggregator.rules.identity.planning import IncomingEntry, Plan
from aggregator.rules.spam import judging
from aggregator.rules.spam.judging import Evidence
from aggregator.rules.spam.writing import Writing
from aggregator.store.spam import examples, history

ENTRIES_PER_TURN = 20  # Other blogs' polls get a turn after this many entries, and after each suspect.


@dataclass(frozen=True)
class Holds:
    """The source hashes of the entries to hold. A burst has only new entries, but spam may also come as an edit."""

    burst: frozenset[int] = frozenset()
    spam: dict[int, Evidence] = field(default_factory=dict)

    def __contains__(self, source_hash: int) -> bool:
        return source_hash in self.burst or source_hash in self.spam


def find_holds(blog: Blog, parsed: ParsedFeed, plan: Plan) -> Steps[Holds]:
    """A first import is never held. It is what the blog was admitted for, and what shows its character."""
    is_first_import = blog.awaits_first_import
    if is_first_import or not (plan.new or plan.known):
        return Holds()
    spam = yield from _find_spam(blog, parsed, plan)
    return Holds(bursts.in_new_languages(blog, plan.new), spam)


def _find_spam(blog: Blog, parsed: ParsedFeed, plan: Plan) -> Steps[dict[int, Evidence]]:
    known_spam = examples.current()
    character = None
    entries: list[tuple[int | None, IncomingEntry]] = [(None, item) for item in plan.new]
    entries += plan.known.items()
    spam = {}
    for number, (post_id, item) in enumerate(entries, 1):
        if number % ENTRIES_PER_TURN == 0:
            yield give_way()
        source_hash = item.entry.source_hash
        text = parsed.texts[source_hash]
        writing = Writing.of(text.words, text.html, blog.url or blog.feed_url)
        if not judging.is_suspect(writing, known_spam) or _is_accepted_edit(post_id, source_hash):
            continue
        character = character or history.character(blog)
        if evidence := judging.judge(writing, character, known_spam, _stored_writing(post_id)):
            spam[source_hash] = evidence
        yield give_way()
    return spam


def _is_accepted_edit(post_id: int | None, source_hash: int) -> bool:
    if post_id is None:
        return False
    return Suspicion.objects.filter(post=post_id, source_hash=source_hash, edit=Suspicion.Edit.ACCEPTED).exists()


def _stored_writing(post_id: int | None) -> Writing | None:
    post = Post.objects.filter(pk=post_id).first() if post_id else None
    return history.whole_writing(post) if post else None
