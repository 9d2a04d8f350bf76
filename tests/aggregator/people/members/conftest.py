import pytest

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
