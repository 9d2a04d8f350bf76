"""The addresses outside both APIs."""

from django.http import (
    FileResponse,
    Http404,
    HttpRequest,
    HttpResponse,
    HttpResponseBase,
    HttpResponseNotModified,
    HttpResponseRedirect,
    JsonResponse,
)
from django.utils.http import parse_etags
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_safe
from django.views.decorators.vary import vary_on_headers

from aggregator.core.errors import TooSoon
from aggregator.intake.websub import pushes, subscriptions
from aggregator.operations import health
from aggregator.store.pictures import links, thumbnails
from aggregator.store.posts.clicks import clicked_post, count_click
from api import landing_pages, media_types
from api.origin import origin_of
from api.policies import Policy, Rate, after_waiting, always_a_file, always_slow, served_with
from api.problems import refusal_problem

PREFETCH_HEADERS = ("Sec-Purpose", "Purpose", "X-Purpose", "X-Moz")
MEDIA_TYPES = ("image/", "video/", "audio/")
THUMBNAIL_SECONDS = 10  # for which a browser or a CDN may go on showing the thumbnail of a post that has been hidden


@served_with(Policy(cors=True))
@require_safe
@vary_on_headers("Accept")
def index(request: HttpRequest) -> HttpResponse:
    if media_types.accepts_a_page(media_types.header_of(request)):
        return landing_pages.signpost(origin_of(request))
    site = landing_pages.Site.at(origin_of(request))
    return JsonResponse({"posts": site.posts, "docs": site.docs, "graphql": site.graphql, "admin": site.admin})


@served_with(Policy(cors=True))
@never_cache
@csrf_exempt  # a POST does no more than a GET
@require_http_methods(["GET", "HEAD", "POST"])
def go(request: HttpRequest, pk: int) -> HttpResponse:
    """A POST is a beacon, or a link's `ping`, from a page that shows the post itself or links straight to it."""
    if not (post := next(iter(clicked_post(pk)), None)):
        raise Http404
    if _is_a_click(request):
        count_click(post, request.META["REMOTE_ADDR"], request.headers.get("User-Agent", ""))
    if request.method == "POST":
        return HttpResponse(status=204)
    target = post.url or post.blog.home_url
    return HttpResponseRedirect(target, headers={"X-Robots-Tag": "noindex"})


def _is_a_click(request: HttpRequest) -> bool:
    """Tells a reader's own act from what a page loads unasked, such as an image that has this address."""
    headers = request.headers
    if request.method == "HEAD" or any(name in headers for name in PREFETCH_HEADERS):
        return False
    if request.method == "POST":
        return True
    if "Sec-Fetch-Dest" in headers:
        return headers["Sec-Fetch-Dest"] == "document"
    # Apps send no Sec-Fetch-Dest, nor do browsers over plain HTTP. They ask for images by type, and media by range.
    accept = headers.get("Accept", "")
    is_for_media = accept.startswith(MEDIA_TYPES) or "Range" in headers
    return media_types.HTML in accept or not is_for_media


@served_with(Policy(cors=True, work=always_a_file, rate=Rate.TENFOLD))  # one page brings dozens of pictures
@require_safe
def thumbnail(request: HttpRequest, kind: str, pk: str, key: str, size: str) -> HttpResponseBase:
    """Caches soon ask again, so that a hidden post's picture goes too. Telling them that it stays opens no file."""
    owner = links.public_owner(kind, int(pk))
    if not owner or key != links.picture_key(owner) or size not in links.SIZES[type(owner)]:
        raise Http404
    etag = f'W/"{key}-{size}"'  # weak, since a thumbnail that is made again may differ in its bytes
    headers = {"Cache-Control": f"public, max-age={THUMBNAIL_SECONDS}", "ETag": etag}
    if etag in parse_etags(request.headers.get("If-None-Match", "")):
        return HttpResponseNotModified(headers=headers)
    try:
        file = thumbnails.thumbnail(owner, size)
    except TooSoon as not_yet:
        return after_waiting(refusal_problem(not_yet), thumbnails.make_or_await(owner))
    if not file:
        raise Http404
    return FileResponse(file, content_type="image/webp", headers=headers)


@served_with(Policy(rate=Rate.UNLIMITED))
def static_file(request: HttpRequest, name: str) -> HttpResponse:
    """WhiteNoise answers first for every file that exists."""
    raise Http404


# One hub speaks for thousands of blogs.
@served_with(Policy(work=always_slow, rate=Rate.TENFOLD, largest_body=5 * 1024 * 1024))
@csrf_exempt
@require_http_methods(["GET", "POST"])
def websub(request: HttpRequest, key: str) -> HttpResponse:
    if request.method == "POST":
        content_type, signature = request.headers.get("Content-Type", ""), request.headers.get("X-Hub-Signature", "")
        return HttpResponse(status=204 if pushes.receive(key, request.read(), content_type, signature) else 410)
    if (challenge := subscriptions.verify(key, request.GET.dict())) is None:
        raise Http404
    return HttpResponse(challenge, "application/octet-stream")


@served_with(Policy(rate=Rate.UNLIMITED))
@never_cache
@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    trouble = health.trouble()
    return JsonResponse({"status": "failing" if trouble else "ok", "detail": trouble}, status=503 if trouble else 200)
