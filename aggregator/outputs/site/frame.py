"""Reads from the site's index.html what a first answer needs for the scripts to take over, so that it is said once."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from django.conf import settings
from selectolax.lexbor import LexborHTMLParser

SCRIPTED = "(scripting: enabled)"


@dataclass(frozen=True)
class Frame:
    policy: str  # This is the content security policy.
    assets_html: str  # These are its links and scripts. Its stylesheets apply only where scripts run.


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
    return Frame(policy.attributes["content"] or "", "\n".join(asset.html or "" for asset in assets))
