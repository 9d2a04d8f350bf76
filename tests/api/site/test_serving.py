"""Asks for the site's files, and for the site where another has taken its place."""

import gzip
import json

import pytest
from django.core.management import CommandError

from aggregator.store.origin import site_address
from backend import services
from tests.support.instances import ROOT

pytestmark = pytest.mark.django_db


def test_a_file_is_compressed_and_asked_about_every_time_with_no_rate_limit(client, settings, no_tries_yet):
    settings.RATE_LIMIT = (1, 3600)
    content = (ROOT / "clients/web/api.js").read_bytes()
    response = client.get("/site/api.js", headers={"Accept-Encoding": "gzip"})
    assert gzip.decompress(response.content) == content
    assert (response["Content-Type"], response["Cache-Control"]) == ("text/javascript; charset=utf-8", "no-cache")
    assert client.get("/site/api.js").content == content
    assert client.get("/site/api.js", headers={"If-None-Match": response["ETag"]}).status_code == 304
    assert client.get("/site/main.js", headers={"If-None-Match": response["ETag"]}).status_code == 200


def test_nothing_is_served_from_outside_the_folder_nor_what_is_hidden_in_it(client, settings, tmp_path):
    settings.SITE_FOLDER = tmp_path / "web"
    (tmp_path / "web/fonts").mkdir(parents=True)
    for name in ("secret", "web/.secret", "web/fonts/a.woff2"):
        (tmp_path / name).write_text("Some")
    assert client.get("/site/fonts/a.woff2")["Content-Type"] == "font/woff2"
    names = ["../secret", "fonts/%2e%2e/%2e%2e/secret", f"{tmp_path}/secret", ".secret", "fonts", "%00", "a" * 5000]
    assert {client.get(f"/site/{name}").status_code for name in names} == {404}


def test_an_operators_catalogue_is_served_and_a_wrong_one_stops_the_start(client, settings, tmp_path):
    built_in = settings.CATALOGUE_FOLDERS
    own = json.dumps({"name": "Ours", "direction": "ltr", "months": list("ABCDEFGHIJKL"), "phrases": {}})
    for name in ("si.json", "pl.json"):
        (tmp_path / name).write_text(own)
    settings.CATALOGUE_FOLDERS = [*built_in, tmp_path]
    assert [client.get(f"/site/languages/{code}.json").text for code in ("si", "pl")] == [own, own]

    (tmp_path / "wrong").mkdir()
    (tmp_path / "wrong/pl.json").write_text("[]")
    settings.CATALOGUE_FOLDERS = [*built_in, tmp_path / "wrong"]
    with pytest.raises(CommandError, match=r"pl\.json is wrong: it needs"):
        services.prepare_once.__wrapped__()


@pytest.mark.parametrize(
    ("site_url", "status"),
    [
        ("", 200),
        ("https://blogs.example/", 200),
        ("https://blogs.example/site/", 200),
        ("https://blogs.example/planet/", 404),
        ("https://other.example/", 404),
    ],
)
def test_the_site_is_served_unless_another_is_named_and_all_links_lead_to_the_one(client, settings, site_url, status):
    settings.PUBLIC_URL = "https://blogs.example"
    settings.ALLOWED_HOSTS = ["blogs.example"]
    settings.SITE_URL = site_url
    address = site_url or "https://blogs.example/site/"
    assert {client.get(path).status_code for path in ("/site/", "/site/main.js", "/sitemap.xml")} == {status}
    assert ("Sitemap:" in client.get("/robots.txt").text) == (status == 200)
    assert site_address() == address
    assert f'href="{address}"' in client.get("/", headers={"Accept": "text/html"}).text
    assert f"<link>{address}</link>" in client.get("/api/v1/posts.rss").text
