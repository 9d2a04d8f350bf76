import subprocess
import sys

import pytest

from tests.support.instances import ROOT, Instance
from tests.support.servers import eventually
from tests.support.sites import item, rss


@pytest.mark.packaging
def test_a_wheel_in_a_clean_environment_runs_from_any_folder(tmp_path, site):
    def uv(*args):
        subprocess.run([sys.executable, "-m", "uv", "--quiet", *map(str, args)], check=True)

    uv("build", ROOT, "--out-dir", tmp_path / "dist")
    uv("venv", tmp_path / "venv", "--python", sys.executable)
    (wheel,) = (tmp_path / "dist").glob("*.whl")
    uv("pip", "install", "--python", tmp_path / "venv", "--constraint", ROOT / "requirements.txt", wheel)

    site.pages["/feed"] = rss(item("One"))
    with Instance(tmp_path / "anywhere", program=[tmp_path / "venv/bin/blogwire"]) as blogwire:
        blogwire.start("up", site.url + "/feed")
        assert eventually(lambda: blogwire.everything("posts/"))[0]["title"] == "One"
        ours = [
            f"/static/{file.relative_to(ROOT / 'aggregator/static')}"
            for file in ROOT.glob("aggregator/static/**/*.css")
        ]
        paths = ["/admin/login/", "/static/admin/css/base.css", "/api/v1/docs/", *ours]
        assert ours and {path: blogwire.call(path).status for path in paths} == dict.fromkeys(paths, 200)
