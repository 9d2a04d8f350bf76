"""The one way in which entries become posts.

It takes one transaction, unless there is so much to store that others would wait for it. It then goes in parts. A
poll notes that it has seen its feed only with the last, so one that is cut short is simply done again.
"""

from django.utils import timezone

from aggregator.core.steps import Steps, give_way, result_of
from aggregator.feeds.topic_filters import TopicFilter, TopicRules
from aggregator.intake.ingest.comparing import Comparison
from aggregator.intake.ingest.copies import link_copies
from aggregator.intake.ingest.parts import After, Before, parts_of
from aggregator.intake.ingest.poll_log import Report
from aggregator.intake.ingest.together import Together
from aggregator.models import Blog
from aggregator.store.changelog.recording import recording
from aggregator.store.poll_queue import leases
from aggregator.store.posts import articles, categories, entry_ids, topic_filtering

SETTLED_AT_ONCE = 10  # articles; a job does the rest


def store_entries(
    leased: Blog,
    comparison: Comparison,
    *,
    is_backlog: bool,
    before: Before | None = None,
    after: After | None = None,
    together: Together | None = None,
) -> Steps[bool]:
    """Adds and updates posts as the comparison says. False where the blog's lease was lost first.

    A backlog is no news, so its posts are listed at their own dates. `before` and `after` are given the locked blog,
    in the first transaction and in the last.
    """
    report, parts = Report(), list(parts_of(comparison, is_backlog, timezone.now()))
    parts[0].before, parts[-1].after = before, after
    together = together if len(parts) == 1 and not parts[0].known else None
    topic_filter = TopicFilter(TopicRules.of(leased))  # a first guess, right unless the site has rules of its own
    while parts:
        part = parts[0]
        part.topic_filter = topic_filter
        part.verdicts = yield from topic_filtering.verdicts(topic_filter, part.subjects())
        if together and (yield from result_of(together.offer(leased, part))):
            return True
        with recording() as log:
            if not (blog := leases.lock_if_held(leased)):
                return False
            if part.verdicts and (topic_filter := topic_filtering.filter_of(blog)) != part.topic_filter:
                continue
            writer = parts.pop(0).write(blog, log, report, categories.current_rules(), is_in_group=False)
            unsettled = link_copies(writer, log)
            entry_ids.make_unique(writer.newly_named)
        articles.reconcile(unsettled[:SETTLED_AT_ONCE])
        if parts:
            yield give_way()
    return True
