"""Serves the site's scripts, styles, fonts and catalogues.

Their names carry no version, so a browser must ask about each one every time, or it could mix two versions' files.
"""

from dataclasses import dataclass
from functools import cache, lru_cache
from hashlib import blake2b
from pathlib import Path

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.cache import get_conditional_response
from django.views.decorators.http import require_safe
from whitenoise.media_types import MediaTypes
from zlib_ng import gzip_ng

from aggregator.core.catalogues import catalogues
from aggregator.outputs.publishing.theme import BUILT_IN_TEMPLATES
from api.gateway.compression import allows_gzip
from api.policies import Policy, Rate, served_with
from api.site.pages import origin_of_the_site

MAX_FILES_IN_MEMORY = 500
MEDIA_TYPES = MediaTypes(extra_types={".json": "application/json"})


@dataclass(frozen=True)
class Asset:
    plain: bytes
    gzipped: bytes | None  # A font or a picture is compressed already.
    etag: str


@served_with(Policy(rate=Rate.UNLIMITED))
@require_safe
def asset(request: HttpRequest, name: str) -> HttpResponse:
    origin_of_the_site(request)
    # A name is only ever looked up, and never joined to a path, so none can lead out of the folder.
    file = _files_outside_the_folder().get(name) or _files_in(settings.SITE_FOLDER).get(name)
    if not file or not file.is_file():
        raise Http404
    found = _read(file, file.stat().st_mtime_ns)

    media_type = MEDIA_TYPES.get_type(name)
    content_type = f"{media_type}; charset=utf-8" if media_type.startswith("text/") else media_type
    headers = {"Cache-Control": "no-cache", "ETag": found.etag, "Vary": "Accept-Encoding"}
    body = found.plain
    if found.gzipped and allows_gzip(request.headers.get("Accept-Encoding", "").encode("latin-1")):
        body = found.gzipped
        headers["Content-Encoding"] = "gzip"
    response = HttpResponse(body, content_type, headers=headers)
    return get_conditional_response(request, etag=found.etag, response=response) or response


def _files_outside_the_folder() -> dict[str, Path]:
    files = {f"languages/{code}.json": catalogue.file for code, catalogue in catalogues().items()}
    return files | {"noscript.css": BUILT_IN_TEMPLATES / "style.css"}


@cache
def _files_in(folder: Path) -> dict[str, Path]:
    files = {file.relative_to(folder).as_posix(): file for file in folder.rglob("*")}
    return {name: file for name, file in files.items() if "/." not in f"/{name}"}


@lru_cache(MAX_FILES_IN_MEMORY)
def _read(file: Path, changed_at: int) -> Asset:
    """`changed_at` is only part of the memo's key, so that a file which has been edited is read again."""
    plain = file.read_bytes()
    gzipped = gzip_ng.compress(plain, mtime=0)
    is_worth_it = len(gzipped) < 0.95 * len(plain)
    return Asset(plain, gzipped if is_worth_it else None, f'W/"{blake2b(plain, digest_size=12).hexdigest()}"')
