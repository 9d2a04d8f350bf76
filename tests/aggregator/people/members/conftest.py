import pytest

from tests.support.owners import link_in
from tests.support.sites import item


@pytest.fixture
def prove(reader):
    """Has a reader prove a blog theirs, by its feed's description. The feed then lists these items."""

    def run(blog, *items, by=reader):
        proof = by.post("me/blogs/", {"blog": blog.id})["proof"]
        blog.publish(*items, head=f"<description>{proof}</description>")
        assert by.post("me/blogs/", {"blog": blog.id}, 200)["verified"]
        return blog

    return run


@pytest.fixture
def own(blog, prove):
    return prove(blog, item("Rain"), item("Sun"))


@pytest.fixture
def link(own, reader, smtp):
    assert not reader.expect(200, "PATCH", f"me/blogs/{own.id}/", {"email": "ann@mail.example"})["email_confirmed"]
    (mail,) = smtp.mails
    assert mail["To"] == "ann@mail.example"
    return link_in(mail)


@pytest.fixture
def confirmed(link, client):
    client.post(link, {"wanted": "yes"})
