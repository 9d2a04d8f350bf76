import pytest

from tests.clients.feed_readers.network import InProcess
from tests.clients.feed_readers.planet import Planet


@pytest.fixture
def planet(member, reader):
    return Planet(member, reader)


@pytest.fixture
def open_app(reader):
    """Returns a function that signs a stand-in in to the reader's account, and lets it make its first sync."""

    def make(stand_in, after_address=""):
        account = reader.post("me/app-password/")
        app = stand_in(InProcess(), account["url"] + after_address, account["username"], account["password"])
        app.sign_in()
        app.sync()
        return app

    return make
