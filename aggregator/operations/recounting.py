"""Counting every post again, which a site needs only when the rules for counting have changed."""

from django.db import transaction

from aggregator.models import Post, Total
from aggregator.rules.terms import search_text
from aggregator.store import job_state
from aggregator.store.changelog.recording import locked_log
from aggregator.store.totals import counting

JOB = "counting"
VERSION = f"2 {search_text.VERSION}"  # tags are folded as words are
MOST_CELLS = 20_000  # in memory


def is_current() -> bool:
    return job_state.state_of(JOB).get("version") == VERSION


@transaction.atomic
def recount() -> None:
    locked_log()
    Total.objects.all().delete()
    gains = counting.TotalsDelta()
    counted = Post.objects.filter(visible=True)  # with those of a blog that is withdrawing, which will be taken off
    for post in counted.order_by("blog").values_list(*counting.COLUMNS, named=True).iterator():
        gains.add(post)
        if len(gains.cells) > MOST_CELLS:
            gains.save()
    gains.save()
    job_state.remember(JOB, version=VERSION)
