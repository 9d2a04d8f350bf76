from urllib.parse import quote

from aggregator.models import Blog
from aggregator.store.blogs import editing
from aggregator.store.posts import reindexing
from tests.support.sites import item


def names(api, query):
    return " ".join(blog["name"].split()[0] for blog in api.get(f"blogs/?q={quote(query)}")["results"])


def test_what_the_directory_finds(member, api):
    kitchen = member(name="Colombo Kitchen", site="https://www.spicebox.example/").publish(item("a"))
    stories = member(name="Kandy Stories", site="https://shared.example/@kandy/").publish(item("b"))
    houses = member(name="Alte Häuser", site="https://shared.example/@alt/").publish(item("c"))
    editing.edit(stories.id, description="A corn farm")
    editing.edit(houses.id, language="de")
    feed_url = Blog.objects.get(pk=kitchen.id).feed_url
    expected = {
        "Colom": "Colombo",
        "lombo": "",
        '"colom"': "",
        "kitchens": "Colombo",
        "story": "Kandy",
        "haus": "Alte",
        "corner": "",  # In German, its stem is corn.
        "k": "Colombo Kandy",
        "k -story": "Colombo",
        "k -stor": "Colombo Kandy",
        "colombo OR kandy": "Colombo Kandy",
        "spicebox": "Colombo",
        "spicebox.exa": "Colombo",
        "HTTP://www.spicebox.example": "Colombo",
        "https://spicebox.example/2024/05/curry/": "Colombo",
        feed_url: "Colombo",
        "shared.example": "Alte Kandy",
        "https://shared.example/@kandy": "Kandy",
        "https://": "",
        "a.[": "Alte Kandy",
    }
    assert {query: names(api, query) for query in expected} == expected


def test_an_upgrade_indexes_a_blog_again_even_if_it_has_no_posts(member, api):
    editing.edit(member().id, name="Kandy Stories")
    Blog.objects.update(words=" kandy stories | | | ")
    assert names(api, "story") == ""
    reindexing.reindex_posts()
    assert names(api, "story") == "Kandy"
