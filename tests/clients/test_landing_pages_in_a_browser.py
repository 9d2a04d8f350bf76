from urllib.parse import urlsplit

from playwright.sync_api import expect

from aggregator.models import Reader
from tests.support.browsing import heading, hosts, press, serious_faults
from tests.support.sites import item


def test_the_root_leads_to_a_feed_that_explains_itself_and_to_graphiql(page, serve, blog):
    blog.publish(item("Seen at the entrance"))
    web = serve(BLOGWIRE_SITE_NAME="Hill Blogs")
    for path in ("/api/v1/", "/"):
        page.goto(web.url + path)
        expect(heading(page)).to_have_text("Hill Blogs")
    press(page, "GraphQL explorer", "link")
    page.get_by_role("button", name="Execute query").click()
    expect(page.locator(".result-window")).to_contain_text("Seen at the entrance")
    press(page, "Show Documentation Explorer")
    expect(page.locator(".graphiql-doc-explorer")).to_contain_text("Mutation")
    page.go_back()
    assert serious_faults(page) == []
    press(page, "The feed", "link")
    expect(page.locator(".box")).to_contain_text(f"{web.url}/api/v1/posts.atom")
    expect(page.get_by_role("link", name="Seen at the entrance")).to_be_visible()
    assert hosts(page) == {urlsplit(web.url).netloc}
    assert serious_faults(page) == []


def test_the_docs_page_sends_its_examples_as_the_reader_that_it_finds_or_is_given(page, serve, blog):
    blog.publish(item("Tried from the docs"))
    web = serve()
    page.goto(f"{web.url}/api/v1/docs/")
    shown = {
        "listPosts": "Tried from the docs",
        "streamChanges": "retry: 2000",
        "addList": "201",
        "listLists": "Best of",
    }

    def execute(name, words):
        block = page.locator(f".opblock[id$='-{name}']")
        block.locator(".opblock-summary-control").click()
        block.locator(".execute").click()
        expect(block.locator(".live-responses-table")).to_contain_text(words)

    for name, words in shown.items():
        execute(name, words)

    execute("addReader", "bw_")
    with page.expect_response("**/lists/"):
        page.locator(".opblock[id$='-addList'] .execute").click()
    assert [reader.lists.count() for reader in Reader.objects.all()] == [1, 1]
    assert hosts(page) == {urlsplit(web.url).netloc}
