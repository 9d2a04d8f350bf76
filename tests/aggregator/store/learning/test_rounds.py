import time
from datetime import timedelta

import pytest

from aggregator.core.stopping import stopping
from aggregator.models import WordCounts
from aggregator.sandbox.one_off import Stopped, call_in_new_process
from aggregator.store import job_state
from aggregator.store.changelog import catching_up
from aggregator.store.learning import rounds
from aggregator.store.posts import mentions, reindexing
from tests.support.sites import item


def test_a_round_waits_for_changes_for_the_end_of_an_import_and_for_its_rest(blog, monkeypatch):
    def has_learned():
        WordCounts.objects.all().delete()
        reindexing.reindex_posts()
        mentions.update_links()
        rounds.learn_if_due()
        return WordCounts.objects.exists()

    monkeypatch.setattr(catching_up, "IMPORT_CHANGES", 2)
    blog.publish(*map(item, "abc"))
    assert not has_learned()
    monkeypatch.setattr(catching_up, "IMPORT_WINDOW", timedelta(0))
    assert has_learned()
    blog.publish(*map(item, "abcd"))
    assert not has_learned()
    for expected in (True, False):
        job_state.save_state(rounds.JOB, **job_state.state_of(rounds.JOB) | {"ended": time.time() - 3600})
        assert has_learned() == expected


def test_a_call_in_a_new_process_returns_fails_or_stops_for_a_shutdown(monkeypatch):
    assert call_in_new_process("builtins:sum", range(5)) == 10
    with pytest.raises(ChildProcessError):
        call_in_new_process("builtins:sum", ["text"])
    monkeypatch.setattr(stopping, "is_set", lambda: True)
    with pytest.raises(Stopped):
        call_in_new_process("signal:pause")
