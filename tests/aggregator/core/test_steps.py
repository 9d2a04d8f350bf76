import pytest
from django.db import connection, transaction

from aggregator.core.steps import YieldedInTransaction, advance, give_way, result_of, run, run_ahead, run_together
from aggregator.models import Job

pytestmark = pytest.mark.django_db

RUNNERS = {
    "advance": advance,
    "run": run,
    "ahead": lambda steps: list(run_ahead([steps], 1)),
    "run_together": lambda steps: run_together([steps], 1),
}


def waits_inside_a_transaction():
    with transaction.atomic():
        Job.objects.create(name="half done")
        yield from result_of(give_way())


def waits_after_a_transaction(name):
    with transaction.atomic():
        Job.objects.create(name=name)
    yield give_way()
    return name


@pytest.mark.parametrize("runner", RUNNERS)
def test_a_step_that_yields_inside_a_transaction_is_refused_and_rolled_back(runner):
    open_before = len(connection.atomic_blocks)
    with pytest.raises(YieldedInTransaction, match="waits_inside_a_transaction > result_of"):
        RUNNERS[runner](waits_inside_a_transaction())
    assert len(connection.atomic_blocks) == open_before
    assert not Job.objects.filter(name="half done").exists()


def test_steps_may_run_inside_their_callers_transaction():
    with transaction.atomic():
        assert run(waits_after_a_transaction("done")) == "done"


def test_results_that_were_begun_ahead_come_in_order():
    assert list(run_ahead(map(waits_after_a_transaction, "abcd"), 2)) == ["a", "b", "c", "d"]
