"""Counts every post again, which a site needs only when the rules for counting have changed."""

from django.db import transaction

from aggregator.models import Post, Total
from aggregator.rules.terms import search_text
from aggregator.store import job_state
from aggregator.store.changelog.recording import locked_log
from aggregator.store.totals import counting

JOB = "counting"
VERSION = f"2 {search_text.VERSION}"  # Tags are folded as words are, so a change to the folding counts too.
MAX_CELLS_IN_MEMORY = 20_000


def is_current() -> bool:
    return job_state.state_of(JOB).get("version") == VERSION


@transaction.atomic
def recount() -> None:
    locked_log()
    Total.objects.all().delete()
    totals = counting.TotalsDelta()
    # This includes the posts of a blog that is being withdrawn. Each is subtracted as it is withdrawn.
    counted = Post.objects.filter(visible=True)
    for post in counted.order_by("blog").values_list(*counting.COLUMNS, named=True).iterator():
        totals.add(post)
        if len(totals.cells) > MAX_CELLS_IN_MEMORY:
            totals.save()
    totals.save()
    job_state.save_state(JOB, version=VERSION)
