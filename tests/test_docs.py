"""The docs' examples and paths are true."""

import re

import pytest

from tests.support.instances import ROOT
from tests.support.sites import item

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLES = re.findall(r"\*\*(one|two)\sposts?\*\*[^`]*```text\n(.*)\n(.*)\n```", (ROOT / "docs/polling.md").read_text())


@pytest.mark.parametrize("number", range(5))
def test_an_example_of_identity_comes_out_as_the_page_says(blog, number):
    count, *lines = EXAMPLES[number]
    for line in lines:
        guid, link, title, date = (cell.strip() for cell in line.split("|"))
        blog.publish(item(title, link, guid=guid, date=date))
    assert len(blog.posts) == {"one": 1, "two": 2}[count]
    assert title in blog.titles


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_files_and_headings_that_a_page_names_exist(page):
    text = page.read_text()
    for path in re.findall(r"`([\w/]+/\w+\.py)`", text):
        assert (ROOT / path).exists() or (ROOT / "aggregator" / path).exists(), path
    for path, heading in re.findall(r"\]\((?!http)([\w./-]*)(?:#([\w-]+))?\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert heading in {re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in titles}, (path, heading)
