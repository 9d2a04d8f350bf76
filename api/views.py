"""The addresses outside both APIs."""

from typing import Any

from django.db.models import QuerySet
from django.http import (
    FileResponse,
    Http404,
    HttpRequest,
    HttpResponse,
    HttpResponseBase,
    HttpResponseRedirect,
    JsonResponse,
)
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_safe
from django.views.decorators.vary import vary_on_headers

from aggregator.core.errors import TooSoon
from aggregator.listings import posts
from aggregator.models import Blog
from aggregator.operations import health
from aggregator.pictures import links, making
from aggregator.posts.clicks import clicked_post, count_click
from aggregator.websub import pushes, subscriptions
from api import doors, media_types
from api.origin import origin_of
from api.policies import Policy, Rate, after_waiting, always_a_file, always_slow, served_with
from api.problems import refusal_problem

PREFETCH_HEADERS = ("Sec-Purpose", "Purpose", "X-Purpose", "X-Moz")


@served_with(Policy(cors=True))
@require_safe
@vary_on_headers("Accept")
def index(request: HttpRequest) -> HttpResponse:
    if media_types.accepts_a_page(media_types.header_of(request)):
        return doors.signpost(origin_of(request))
    site = doors.Site.at(origin_of(request))
    return JsonResponse({"posts": site.posts, "docs": site.docs, "graphql": site.graphql, "admin": site.admin})


@served_with(Policy(cors=True))
@never_cache
@csrf_exempt  # a POST does no more than a GET
@require_http_methods(["GET", "HEAD", "POST"])
def go(request: HttpRequest, pk: int) -> HttpResponse:
    """A POST is a beacon, or a link's `ping`, from a page that shows the post itself or links straight to it."""
    if not (post := next(iter(clicked_post(pk)), None)):
        raise Http404
    if request.method != "HEAD" and not any(name in request.headers for name in PREFETCH_HEADERS):
        count_click(post, request.META["REMOTE_ADDR"], request.headers.get("User-Agent", ""))
    if request.method == "POST":
        return HttpResponse(status=204)
    target = post.url or post.blog.home_url
    return HttpResponseRedirect(target, headers={"X-Robots-Tag": "noindex"})


@served_with(Policy(cors=True, work=always_a_file, rate=Rate.TENFOLD))  # one page brings dozens of pictures
@require_safe
def thumbnail(request: HttpRequest, kind: str, pk: str, key: str, size: str) -> HttpResponseBase:
    owners: QuerySet[Any] = posts.public_posts() if kind == "post" else Blog.objects.public()
    owner = get_object_or_404(owners, pk=pk)
    if key != links.picture_key(owner) or size not in links.SIZES[type(owner)]:
        raise Http404
    try:
        file = making.thumbnail(owner, size)
    except TooSoon as not_yet:
        return after_waiting(refusal_problem(not_yet), making.make_or_await(owner))
    if not file:
        raise Http404
    return FileResponse(file, content_type="image/webp", headers={"Cache-Control": "public, max-age=86400"})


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
