"""docs/moving-in.md, followed as it stands."""

import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing

import feedparser
import pytest
import yaml

from tests.support.instances import ROOT, Instance
from tests.support.planets import entry, source, write_cache
from tests.support.sites import item, rss

PAGE = (ROOT / "docs/moving-in.md").read_text()
WORKFLOW = yaml.safe_load(re.search(r"```yaml\n(.*?)```", PAGE, re.DOTALL)[1])
COMMIT = "git add config.ini; git -c user.name=a -c user.email=a@mail.example commit -qm Members"
VENUS = """[Planet]
name = Planet Example
[DEFAULT]
filter = [Tt]ea
[{0}/ann]
name = Ann
face = ann.png
"""
PLUTO = """title = Planet Example
[ann]
  title = Ann
  feed = {0}/ann
  avatar = ann.png
  includes = tea
"""
PLUTOS_TABLES = """
CREATE TABLE feeds (id INTEGER PRIMARY KEY, key, title, url, feed_url, summary, updated, published);
CREATE TABLE items (id INTEGER PRIMARY KEY, guid, url, title, summary, content, updated, published, feed_id);
"""
OLD = {"urn:ann:1": ("First tea", "2015-03-02T08:00:00"), "urn:ann:2": ("Second tea", "2016-03-02T08:00:00")}

pytestmark = pytest.mark.skipif(not shutil.which("sqlite3") or not shutil.which("git"), reason="needs sqlite3 and git")


@pytest.fixture
def shell(tmp_path, site):
    """In the planet's folder, with `blogwire` on the path and no database server."""
    guid, (title, date) = list(OLD.items())[1]
    site.pages["/ann"] = rss(item("New tea", guid="urn:ann:3"), item("Cats"), item(title, guid=guid, date=date))
    environment = Instance(tmp_path).environment

    def run(script, check=True, **more):
        script = f'set -eo pipefail; blogwire() {{ "{sys.executable}" "{ROOT}/manage.py" "$@"; }}\n{script}'
        done = subprocess.run(
            ["bash", "-c", script], cwd=tmp_path, env=environment | more, capture_output=True, text=True
        )
        assert done.returncode == 0 or not check, done.stderr
        return done

    return run


def old_venus(folder, url, name="cache"):
    (folder / "config.ini").write_text(VENUS.format(url))
    write_cache(folder / name, [entry(it[0], source(f"{url}/ann"), guid, f"{it[1]}Z") for guid, it in OLD.items()])


def old_pluto(folder, url):
    (folder / "planet.ini").write_text(PLUTO.format(url))
    with closing(sqlite3.connect(folder / "planet.db")) as database, database:
        database.executescript(PLUTOS_TABLES)
        database.execute("INSERT INTO feeds (id, feed_url) VALUES (1, ?)", [f"{url}/ann"])
        for guid, (title, date) in OLD.items():
            row = guid, f"https://blog.example/{title.lower().replace(' ', '-')}", title, date.replace("T", " ")
            database.execute("INSERT INTO items VALUES (NULL, ?, ?, ?, 'Two\nlines', NULL, ?, NULL, 1)", row)


def assert_has_moved_in(folder):
    for name in ("atom.xml", "rss20.xml"):
        feed = feedparser.parse((folder / "site" / name).read_bytes())
        assert [it.id for it in feed.entries] == ["urn:ann:2", "urn:ann:1", "urn:ann:3"]
        assert (feed.feed.title, feed.feed.link) == ("Planet Example", "https://planet.example.org/")
    page = (folder / "site/index.html").read_text()
    assert "https://planet.example.org/images/ann.png" in page
    assert "First tea" in page
    assert "Cats" not in page


@pytest.mark.parametrize("planet", ["venus", "pluto"])
def test_a_planet_moves_in_by_the_pages_steps(planet, shell, site, tmp_path):
    (old_venus if planet == "venus" else old_pluto)(tmp_path, site.url)
    steps = "".join(re.findall(rf"```sh(?: {planet})?\n(.*?)```", PAGE, re.DOTALL))
    printed = shell(steps.replace("config.ini", "planet.ini") if planet == "pluto" else steps).stdout
    assert "0 added, 0 changed, 0 hidden, 1 unchanged" in printed
    assert_has_moved_in(tmp_path)


@pytest.fixture
def run_job(shell, tmp_path):
    """Runs each of a job's steps that uses Blogwire in a shell of its own, as GitHub does, until one fails."""

    def run(name):
        with tempfile.TemporaryDirectory() as runner_temp:
            for step in WORKFLOW["jobs"][name]["steps"]:
                if "blogwire " in step.get("run", ""):
                    done = shell(step["run"], check=False, RUNNER_TEMP=runner_temp, **WORKFLOW["env"])
                    if done.returncode:
                        break
        return done

    return run


def test_the_scheduled_job_loses_no_post_with_its_cache(shell, run_job, site, tmp_path):
    old_venus(tmp_path, site.url, "archive")
    shell(f"git init -q; {COMMIT}; git init -q --bare remote.git; git remote add origin remote.git")
    assert run_job("publish").returncode == 0
    assert_has_moved_in(tmp_path)

    site.pages["/ann"] = rss(item("Cats"))  # so "New tea" is in neither the archive nor the feed
    for folder in ("data", "site"):
        shutil.rmtree(tmp_path / folder)
    (tmp_path / "remote.git").rename(tmp_path / "unreachable.git")
    assert run_job("publish").returncode != 0
    assert not (tmp_path / "data").exists()

    (tmp_path / "unreachable.git").rename(tmp_path / "remote.git")
    assert run_job("publish").returncode == 0
    assert_has_moved_in(tmp_path)
    assert shell("git -C remote.git ls-tree --name-only blogwire-backup").stdout == "backup.gz.aa\n"


def test_the_review_fails_for_a_broken_feed_and_tries_no_other(shell, run_job, site, tmp_path):
    old_venus(tmp_path, site.url, "archive")
    shell(f"git init -q; {COMMIT}; echo '[{site.url}/none]' >> config.ini; {COMMIT}")
    del site.pages["/ann"]
    review = run_job("review")
    assert (review.returncode, review.stderr.split()[-1]) == (1, f"{site.url}/none")
    assert "/ann" not in review.stdout


def test_the_review_uses_nothing_that_a_forks_pull_request_lacks():
    assert not re.search(r"\b(vars|secrets)\.|write", yaml.dump([WORKFLOW["env"], WORKFLOW["jobs"]["review"]]))
