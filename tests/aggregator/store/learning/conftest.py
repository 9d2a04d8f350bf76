import pytest

from aggregator.store.learning import rounds
from aggregator.store.posts import mentions


@pytest.fixture
def learn():
    def run_a_round():
        mentions.update_links()
        rounds.learn()

    return run_a_round
