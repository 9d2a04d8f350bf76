"""Serves the addresses outside both APIs: the index, clicks, thumbnails, WebSub callbacks and the health check."""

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

from aggregator.core.error_codes import Code
from aggregator.core.errors import TooSoon
from aggregator.intake.websub import pushes, subscriptions
from aggregator.operations import health
from aggregator.store.pictures import links, thumbnails
from aggregator.store.posts.clicks import click_target, count_click
from api import landing_pages, media_types
from api.origin import origin_of
from api.policies import Policy, Rate, always_a_file, always_slow, retry_after_steps, served_with
from api.problems import refusal_problem

PREFETCH_HEADERS = ("Sec-Purpose", "Purpose", "X-Purpose", "X-Moz")
EMBEDDED_MEDIA_PREFIXES = ("image/", "video/", "audio/")
# For this long, a browser or a CDN may go on showing the thumbnail of a post that has been hidden.
THUMBNAIL_MAX_AGE_SECONDS = 10
MAX_PUSH_BYTES = 5 * 1024 * 1024


@served_with(Policy(cors=True))
@require_safe
@vary_on_headers("Accept")
def index(request: HttpRequest) -> HttpResponse:
    if media_types.accepts_a_page(media_types.header_reader(request)):
        return landing_pages.index_page(origin_of(request))
    site = landing_pages.Site.at(origin_of(request))
    return JsonResponse({"posts": site.posts, "docs": site.docs, "graphql": site.graphql, "admin": site.admin})


@served_with(Policy(cors=True))
@never_cache
@csrf_exempt  # A POST does no more than a GET.
@require_http_methods(["GET", "HEAD", "POST"])
def go(request: HttpRequest, pk: int) -> HttpResponse:
    """Counts a click on a post, and redirects to the post.

    A POST is only counted. It is a beacon, or a link's `ping`, from a page that shows the post or links straight to it.
    """
    post = click_target(pk)
    if post is None:
        raise Http404
    if _is_a_click(request):
        count_click(post, request.META["REMOTE_ADDR"], request.headers.get("User-Agent", ""))
    if request.method == "POST":
        return HttpResponse(status=204)
    target = post.url or post.blog.home_url
    return HttpResponseRedirect(target, headers={"X-Robots-Tag": "noindex"})


def _is_a_click(request: HttpRequest) -> bool:
    """Returns whether a person asked for this address, rather than a page that loads it unasked, as for an image."""
    headers = request.headers
    if request.method == "HEAD" or any(name in headers for name in PREFETCH_HEADERS):
        return False
    if request.method == "POST":
        return True
    if "Sec-Fetch-Dest" in headers:
        return headers["Sec-Fetch-Dest"] == "document"
    # Apps send no Sec-Fetch-Dest, nor do browsers over plain HTTP. They ask for images by type, and media by range.
    accept = headers.get("Accept", "")
    is_for_media = accept.startswith(EMBEDDED_MEDIA_PREFIXES) or "Range" in headers
    return media_types.HTML in accept or not is_for_media


@served_with(Policy(cors=True, work=always_a_file, rate=Rate.TENFOLD))  # One page brings dozens of pictures.
@require_safe
def thumbnail(request: HttpRequest, kind: str, pk: str, key: str, size: str) -> HttpResponseBase:
    """Serves a post's thumbnail or a blog's icon.

    Caches are told to ask again soon, so that a hidden post's picture goes too. Answering them with 304 opens no file.
    """
    owner = links.public_owner(kind, int(pk))
    if not owner or key != links.picture_key(owner) or size not in links.SIZES[type(owner)]:
        raise Http404
    etag = f'W/"{key}-{size}"'  # It is weak, since a thumbnail that is made again may differ in its bytes.
    headers = {"Cache-Control": f"public, max-age={THUMBNAIL_MAX_AGE_SECONDS}", "ETag": etag}
    if etag in parse_etags(request.headers.get("If-None-Match", "")):
        return HttpResponseNotModified(headers=headers)
    try:
        file = thumbnails.thumbnail(owner, size)
    except TooSoon as not_yet:
        not_yet.code = Code.THUMBNAIL_NOT_READY
        return retry_after_steps(refusal_problem(not_yet), thumbnails.make_or_await(owner))
    if not file:
        raise Http404
    return FileResponse(file, content_type="image/webp", headers=headers)


@served_with(Policy(rate=Rate.UNLIMITED))
def static_file(request: HttpRequest, name: str) -> HttpResponse:
    """Carries the policy for static files. WhiteNoise answers before this view for every file that exists."""
    raise Http404


# The rate limit is higher because one hub speaks for thousands of blogs.
@served_with(Policy(work=always_slow, rate=Rate.TENFOLD, max_body_bytes=MAX_PUSH_BYTES))
@csrf_exempt
@require_http_methods(["GET", "POST"])
def websub(request: HttpRequest, key: str) -> HttpResponse:
    """Takes a hub's push by POST, and answers its check of a subscription by GET."""
    if request.method == "POST":
        content_type = request.headers.get("Content-Type", "")
        signature = request.headers.get("X-Hub-Signature", "")
        is_subscribed = pushes.receive(key, request.read(), content_type, signature)
        return HttpResponse(status=204 if is_subscribed else 410)
    challenge = subscriptions.verify(key, request.GET.dict())
    if challenge is None:
        raise Http404
    return HttpResponse(challenge, "application/octet-stream")


@served_with(Policy(rate=Rate.UNLIMITED))
@never_cache
@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    trouble = health.current_problem()
    if trouble:
        return JsonResponse({"status": "failing", "detail": trouble}, status=503)
    return JsonResponse({"status": "ok", "detail": trouble})
