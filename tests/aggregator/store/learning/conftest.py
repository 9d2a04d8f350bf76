import pytest

from aggregator.store.learning import rounds
from aggregator.store.posts import mentions


@pytest.fixture
def learn():
    return lambda: (mentions.keep_links(), rounds.learn())
