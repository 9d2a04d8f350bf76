from mimetypes import guess_type

import pytest

from tests.support.instances import ROOT
from tests.support.sites import Reply


@pytest.fixture
def put_up(serve, site):
    """Starts a web process, and serves clients/web for it from a folder of another origin, at `web.home`."""

    def start(**environment):
        web = serve(BLOGWIRE_SITE_NAME="Hill Blogs", **environment)
        folder = ROOT / "clients/web"
        for file in folder.rglob("*.*"):
            body = file.read_bytes().replace(b'API = ""', f'API = "{web.url}"'.encode())
            site.pages[f"/planet/{file.relative_to(folder)}"] = Reply(
                body, headers={"Content-Type": guess_type(file)[0] or "application/octet-stream"}
            )
        site.pages["/planet/"] = site.pages["/planet/index.html"]
        web.home = f"{site.url}/planet/"
        return web

    return start
