from xmlrpc import client as xmlrpc

import pytest

from aggregator.models import Blog
from aggregator.store.blogs.editing import edit
from tests.support.sites import item

HOME = "https://blog.example/"


@pytest.fixture
def ping(client):
    def send(*params, method="weblogUpdates.extendedPing"):
        response = client.post("/ping/", xmlrpc.dumps(params, method), "text/xml")
        return xmlrpc.loads(response.content)[0][0]

    return send


def asked():
    return list(Blog.objects.filter(queue__state="requested").order_by("pk").values_list("pk", flat=True))


def test_a_ping_is_an_anonymous_refresh_under_the_same_limit(blog, ping, api):
    blog.publish(item("One"))
    assert ping("A blog", "http://www.blog.example", method="weblogUpdates.ping")["flerror"] is False
    assert asked() == [blog.id]
    assert ping("A blog", HOME, blog.url) == {
        "flerror": True,
        "message": "A blog can be refreshed once in five minutes.",
    }
    api.post(f"blogs/{blog.id}/refresh/", status=429)


@pytest.mark.parametrize("between", [(), (HOME + "a-post",)], ids=["WordPress", "weblogs.com"])
def test_a_feeds_address_picks_its_blog_from_those_of_one_site(member, ping, between):
    member().publish(item("One"))
    wanted = member().publish(item("Two"))
    assert not ping("A blog", HOME, *between, wanted.url)["flerror"]
    assert asked() == [wanted.id]


def test_a_stranger_or_a_hidden_blog_is_no_member_and_nothing_is_fetched(blog, ping, site):
    edit(blog.id, status="hidden")
    for address in (blog.url, site.url + "/new", "not an address", ""):
        assert ping("A blog", address) == {"flerror": True, "message": "No member has this address."}
    assert not site.requests
    assert Blog.objects.count() == 1


@pytest.mark.parametrize(
    "body",
    [
        "",
        "<methodCall><params><param><value><int>x</int></value></param></params></methodCall>",
        "<methodCall><params><value><struct><member><value>1</value></member></struct></value></params></methodCall>",
        '<?xml version="1.0" encoding="nonsense"?><a/>',
        '<!DOCTYPE a [<!ENTITY a "b">]>' + xmlrpc.dumps(("a", HOME), "weblogUpdates.ping").partition("?>")[2],
        xmlrpc.dumps(("a", HOME), "system.listMethods"),
        xmlrpc.dumps(("a", 1), "weblogUpdates.ping"),
    ],
)
def test_anything_else_gets_a_fault(client, body):
    with pytest.raises(xmlrpc.Fault):
        xmlrpc.loads(client.generic("POST", "/ping/", body).content)


def test_a_real_client_pings_a_real_server(serve, blog):
    blog.publish(item("One"))
    with xmlrpc.ServerProxy(serve().url + "/ping") as proxy:
        assert not proxy.weblogUpdates.extendedPing("බ්ලොග්", HOME, blog.url)["flerror"]
    assert asked() == [blog.id]
