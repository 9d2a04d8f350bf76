"""Reads from the site's index.html what a first answer needs for the scripts to take over, so that it is said once."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from django.conf import settings
from selectolax.lexbor import LexborHTMLParser

SCRIPTED = "(scripting: enabled)"
FIRST_MODULES = ("main.js", "app.js")
IMPORTED_FILE = re.compile(r'^(?:import .*|}) from "(\.[^"]+)";$', re.MULTILINE)


@dataclass(frozen=True)
class Frame:
    policy: str  # This is the content security policy.
    assets_html: str  # These are its links and scripts. Its stylesheets apply only where scripts run.
    modules: list[str]  # Unless a page names these, a browser finds them one level of imports at a time.


def site_frame() -> Frame:
    return _read(settings.SITE_FOLDER / "index.html")


@cache
def _read(file: Path) -> Frame:
    document = LexborHTMLParser(file.read_text(encoding="utf-8"))
    for stylesheet in document.css("head link[rel=stylesheet]"):
        media = stylesheet.attributes.get("media")
        stylesheet.attrs["media"] = f"{media} and {SCRIPTED}" if media else SCRIPTED
    assets = document.css("head > :is(link:not([rel=canonical], [rel=alternate]), script)")
    (policy,) = document.css("meta[http-equiv=Content-Security-Policy]")
    assets_html = "\n".join(asset.html or "" for asset in assets)
    return Frame(policy.attributes["content"] or "", assets_html, _modules_in(file.parent.resolve()))


def _modules_in(folder: Path) -> list[str]:
    """Returns the modules that every view needs, which leaves out those that are imported only on demand."""
    found = [folder / name for name in FIRST_MODULES]
    for module in found:  # The list grows as it is walked.
        for name in IMPORTED_FILE.findall(module.read_text(encoding="utf-8")):
            imported = (module.parent / name).resolve()
            if imported not in found:
                found.append(imported)
    return [module.relative_to(folder).as_posix() for module in found]
