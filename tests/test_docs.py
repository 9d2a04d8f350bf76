"""Checks that the manual's links, paths, generated tables and examples are true."""

import re

import pytest
from django.apps import apps
from django.core.management import call_command

from aggregator.queries.listings.filters import PostSort
from backend.reference.pages import GENERATED_PART, GENERATORS, regenerate
from tests.support.instances import ROOT
from tests.support.sites import item

DOCS = ROOT / "docs"
GUIDES = sorted(DOCS.glob("guides/*.md"))
REFERENCE = sorted(DOCS.glob("reference/*.md"))
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "benchmarks/README.md", *sorted(DOCS.rglob("*.md"))]
MAX_WORDS_IN_GUIDES = 8000

SOURCE_FOLDERS = (".ci", "aggregator", "api", "backend", "benchmarks", "clients", "demo", "deploy", "tasks", "tests")
# The contributors' pages leave `aggregator/` off the front of a path.
AGGREGATOR_FOLDERS = tuple(path.name for path in (ROOT / "aggregator").iterdir() if path.is_dir())

IDENTITY_EXAMPLE = re.compile(r"\*\*(one|two)\sposts?\*\*[^`]*```text\n(.*)\n(.*)\n```")


def read(path):
    return path.read_text(encoding="utf-8")


def name_of(page):
    return str(page.relative_to(ROOT))


def prose_of(page):
    return re.sub(r"^```.*?^```", "", read(page), flags=re.MULTILINE | re.DOTALL)


def links_of(page):
    """Returns the file and the anchor of each link within the repository."""
    links = []
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", prose_of(page)):
        path, _, anchor = target.partition("#")
        file = (page.parent / path).resolve() if path else page
        links.append((file, anchor))
    return links


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def source_files():
    yield ROOT / "Makefile"
    yield ROOT / "pyproject.toml"
    for folder in SOURCE_FOLDERS:
        for path in (ROOT / folder).rglob("*"):
            if path.is_file() and not {"__pycache__", "node_modules", "vendor"} & set(path.relative_to(ROOT).parts):
                yield path


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_every_link_leads_to_a_file(page):
    assert [file for file, _ in links_of(page) if not file.exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_every_anchor_is_a_heading(page):
    assert [(file.name, anchor) for file, anchor in links_of(page) if anchor and anchor not in anchors_of(file)] == []


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_every_source_path_that_a_page_names_exists(page):
    missing = []
    for path in re.findall(r"`([\w.]+/[\w./@-]*)`", prose_of(page)):
        folder = path.partition("/")[0]
        if folder in SOURCE_FOLDERS or folder == "docs":
            exists = (ROOT / path).exists()
        elif path.endswith(".py") or (folder in AGGREGATOR_FOLDERS and page.parent.name == "contributing"):
            exists = (ROOT / "aggregator" / path).exists()
        else:
            continue  # a path in the API, or in the user's own folders
        if not exists:
            missing.append(path)
    assert missing == []


def test_every_page_that_the_source_names_exists():
    missing = []
    for file in source_files():
        text = file.read_text(encoding="utf-8", errors="replace")
        for path in re.findall(r"(?<![\w./-])docs/[\w/.-]+\.(?:md|json|graphql|svg|png)\b", text):
            if not (ROOT / path).exists():
                missing.append(f"{name_of(file)}: {path}")
    assert missing == []


def test_the_index_lists_every_page():
    listed = {file for file, _ in links_of(DOCS / "README.md")}
    assert set(DOCS.glob("*/*.md")) - listed == set()


def test_the_readme_and_the_guides_are_short_enough_to_finish():
    words = sum(len(read(page).split()) for page in [ROOT / "README.md", *GUIDES])
    assert words < MAX_WORDS_IN_GUIDES


@pytest.mark.parametrize("page", [page for page in REFERENCE if GENERATED_PART.search(read(page))], ids=name_of)
def test_the_generated_parts_of_a_page_are_current(page):
    assert read(page) == regenerate(read(page)), "Run `make generate`."


def test_each_generated_part_stands_in_one_place():
    names = [name for page in REFERENCE for name in GENERATED_PART.findall(read(page))]
    assert sorted(names) == sorted(GENERATORS)


def test_the_schemas_command_replaces_only_the_generated_part_of_a_page(tmp_path):
    page = tmp_path / "reference/settings.md"
    page.parent.mkdir()
    page.write_text("Above\n<!-- generated: settings -->\nStale\n<!-- end generated -->\nBelow\n")
    call_command("schemas", tmp_path)
    table = GENERATORS["settings"]()
    assert read(page) == f"Above\n<!-- generated: settings -->\n\n{table}\n\n<!-- end generated -->\nBelow\n"


def test_every_sort_order_of_posts_is_explained():
    section = read(DOCS / "reference/listings.md").partition("## Sort orders of posts")[2].partition("\n## ")[0]
    assert [sort for sort in PostSort if f"`{sort}`" not in section] == []


def test_every_table_has_a_rule_of_retention():
    listed = re.findall(r"`(\w+)`", read(DOCS / "reference/retention.md"))
    tables = {model.__name__ for model in apps.get_app_config("aggregator").get_models() if not model._meta.proxy}
    assert tables - set(listed) == set()


@pytest.mark.parametrize("number", range(5))
def test_an_example_of_recognising_a_post_comes_out_as_the_page_says(blog, number):
    count, *lines = IDENTITY_EXAMPLE.findall(read(DOCS / "reference/posts.md"))[number]
    for line in lines:
        guid, link, title, date = (cell.strip() for cell in line.split("|"))
        blog.publish(item(title, link, guid=guid, date=date))
    assert len(blog.posts) == {"one": 1, "two": 2}[count]
    assert title in blog.titles
