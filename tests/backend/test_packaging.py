import subprocess
import sys
from io import BytesIO

import pytest
from PIL import Image

from backend import __version__
from tests.support.instances import ROOT, Instance
from tests.support.servers import eventually
from tests.support.sites import item, rss

DEPENDENCIES = {
    "locked": ["-r", ROOT / "requirements.txt"],
    "lowest": ["-r", ROOT / "pyproject.toml", "--resolution", "lowest-direct"],
}


def uv(*args):
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *map(str, args)], check=True)


@pytest.mark.packaging
@pytest.mark.parametrize("versions", DEPENDENCIES)
def test_a_wheel_in_a_clean_environment_runs_from_any_folder(tmp_path, site, versions):
    uv("build", ROOT, "--out-dir", tmp_path / "dist")
    uv("venv", tmp_path / "venv", "--python", sys.executable)
    (wheel,) = (tmp_path / "dist").glob(f"blogwire-{__version__}-*.whl")
    uv("pip", "install", "--python", tmp_path / "venv", *DEPENDENCIES[versions])
    uv("pip", "install", "--python", tmp_path / "venv", "--no-deps", wheel)

    picture = BytesIO()
    Image.new("RGB", (400, 300)).save(picture, "AVIF")
    text = f'<img src="{site.url}/a.avif"> It rained all week, and the tanks are full again.'
    dated = item("One", f"{site.url}/1", text=text).replace("</item>", "<pubDate>2 février 2020</pubDate></item>")
    site.pages = {"/feed": rss(dated, site=site.url), "/a.avif": picture.getvalue()}
    program = [tmp_path / "venv/bin/blogwire"]
    with Instance(tmp_path / "anywhere", program=program, BLOGWIRE_THUMBNAILS="on") as blogwire:
        assert blogwire.run("--version").stdout == f"blogwire {__version__}\n"
        blogwire.start("up", site.url + "/feed")
        (post,) = eventually(lambda: blogwire.everything("posts/"))
        assert post["title"] == "One"
        assert post["language"] == "en"
        assert post["published_at"] == "2020-02-02T00:00:00Z"
        edges = blogwire.graphql("{ posts { edges { node { title blog { tier } } } } }")["data"]["posts"]["edges"]
        assert edges == [{"node": {"title": "One", "blog": {"tier": "dormant"}}}]

        token = blogwire.run("token", "test").stdout.strip()
        ours = []
        for folder in ROOT.glob("*/static"):
            ours += [f"/static/{file.relative_to(folder)}" for file in folder.glob("**/*.*")]
        site_folder = ROOT / "clients/web"
        ours += [f"/site/{file.relative_to(site_folder)}" for file in site_folder.rglob("*") if file.is_file()]
        ours += ["/site/", "/site/noscript.css"]
        paths = ["/admin/login/", "/static/admin/css/base.css", "docs/", "schema/", "/metrics", "posts.atom", *ours]
        paths.append(post["thumbnails"]["small"])
        assert ours
        assert {path: blogwire.call(path, token=token).status for path in paths} == dict.fromkeys(paths, 200)
        assert '"level":"error"' not in blogwire.log.read_text()
