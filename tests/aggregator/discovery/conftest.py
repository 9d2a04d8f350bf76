import pytest

from aggregator.discovery import rounds
from aggregator.posts import mentions


@pytest.fixture
def learn():
    return lambda: (mentions.keep_links(), rounds.learn())
