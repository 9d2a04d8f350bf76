import pytest

from tests.support.greader import App
from tests.support.sites import ago, item


@pytest.fixture
def app(reader):
    return App(reader)


@pytest.fixture
def tea(member):
    blog = member(groups=["Food, drink/තේ"], name="Tea", site="https://tea.example/")
    return blog.publish(item("Green", date=ago(hours=2), text="<p>Leaves.</p>"), item("Black", date=ago(hours=3)))


@pytest.fixture
def rain(member):
    return member(name="Rain", site="https://rain.example/").publish(item("Monsoon", date=ago(hours=1)))
