"""Finds and checks things on a page in a browser."""

from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.support.checkers import npm_file

FAULTS = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
  .filter((violation) => ["serious", "critical"].includes(violation.impact))
  .map((violation) => `${violation.id}: ${violation.nodes[0].html}`)"""


def hosts(page):
    return {urlsplit(url).netloc for url in page.asked} - {""}


def titles(page):
    return page.locator(".listing .card:visible .title")


def heading(page):
    return page.get_by_role("heading", level=1)


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).first.click()


def switch_on(page, name):
    press(page, name)
    expect(page.get_by_role("button", name=name, exact=True)).to_have_attribute("aria-pressed", "true")


def serious_faults(page):
    """Returns the serious faults of accessibility that axe finds, and "too wide" if the page overflows its window."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(npm_file("axe-core/axe.min.js").read_text() + "; null")
    faults = page.evaluate(FAULTS)
    if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
        faults.append("too wide")
    return faults
