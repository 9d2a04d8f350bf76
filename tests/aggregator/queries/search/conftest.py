import pytest

from aggregator.store.changelog import catching_up
from aggregator.store.learning import vocabulary
from aggregator.store.posts import reindexing
from tests.support.sites import ago, item


@pytest.fixture
def catch_up(db, monkeypatch):
    """Returns the job that keeps the vocabulary, which here takes no burst of posts for an import."""
    monkeypatch.setattr(catching_up, "IMPORT_CHANGES", 10**6)
    reindexing.reindex_posts()  # The job waits until this one has been through the posts.
    return vocabulary.update_vocabulary


@pytest.fixture
def writes(member, catch_up):
    """Returns a function that gives a new blog a post for each text, titled by its keyword."""

    def publish(name="A blog", **texts):
        items = [item(title, text=text, date=ago(hours=n + 1)) for n, (title, text) in enumerate(texts.items())]
        blog = member(name=name).publish(*items)
        catch_up()
        return blog

    return publish
