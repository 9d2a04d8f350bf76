"""Looking at a page in a browser."""

from urllib.parse import urlsplit

from tests.support.checkers import npm_file

FAULTS = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
  .filter((it) => ["serious", "critical"].includes(it.impact))
  .map((it) => `${it.id}: ${it.nodes[0].html}`)"""


def hosts(page):
    return {urlsplit(url).netloc for url in page.asked} - {""}


def titles(page):
    return page.locator(".listing .card:visible .title")


def heading(page):
    return page.get_by_role("heading", level=1)


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).first.click()


def serious_faults(page):
    """By axe, and whether the page is wider than its window."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(npm_file("axe-core/axe.min.js").read_text() + "; null")
    return page.evaluate(FAULTS) + ["too wide"] * page.evaluate("document.documentElement.scrollWidth > innerWidth")
