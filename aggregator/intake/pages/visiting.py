"""Makes one visit to a blog's site: reads the posts' pages that are due, and now and then the home page."""

import logging
import time
from datetime import datetime, timedelta
from http import HTTPStatus

from django.utils import timezone

from aggregator.core.addresses import comparable_url
from aggregator.core.db.outages import DATABASE_DOWN
from aggregator.core.local_time import day_of, day_start
from aggregator.core.steps import Steps
from aggregator.feeds.home_pages import read_home_page
from aggregator.feeds.pages import reading
from aggregator.feeds.pages.results import Article, KnownPost, Page
from aggregator.intake.ingest import quota
from aggregator.intake.pages import backlog, storing
from aggregator.intake.pages.requesting import (
    AskedToWait,
    Disallowed,
    PageFailed,
    PageRefused,
    PageRequester,
    sandbox_for_pages,
)
from aggregator.intake.pages.storing import Attempt
from aggregator.intake.polling.one_poll import platform_pause
from aggregator.models import BlogSite, Post
from aggregator.sandbox import lanes
from aggregator.store.blogs import details
from aggregator.store.changelog.recording import recording
from aggregator.store.homes import own_site_of
from aggregator.store.poll_queue import visits

logger = logging.getLogger(__name__)

MAX_PAGES = 20
MAX_SECONDS = 20  # No further page is requested after this long, so that the platform's other blogs get their turn.
CHECK_LEASE_SECONDS = 2  # A visit notices this soon that it has been ended, or that its platform has been paused.
REVIEW_EVERY = timedelta(days=30)
WAIT_FOR_HOME_PAGE = timedelta(days=1)  # after it has failed
WAIT_AFTER_OUR_FAULT = timedelta(hours=1)
# Reading has a daily quota of its own, as large as that of polls. Each page costs this, besides what is stored of it.
BYTES_PER_ATTEMPT = 50_000
OUR_FAULT = "Blogwire could not process this page. The fault is its own, and the cause is in its log."


class Visit:
    def __init__(self, site: BlogSite) -> None:
        self.site = site
        self.blog = site.blog
        self.requester = PageRequester(own_site_of(self.blog))
        self.ends_at = time.monotonic() + MAX_SECONDS
        self.check_lease_at = 0.0
        self.not_before = timezone.now()  # for the next visit
        self.pages_read = 0
        today = day_of(self.not_before)
        if site.spent_on != today:
            site.spent_on = today
            site.spent_bytes = 0

    def run(self) -> Steps[int]:
        """Makes the visit, and returns how many posts' pages it read. Only a failure of the database is raised."""
        try:
            yield from self._read_everything_due()
        except DATABASE_DOWN:
            raise
        except Exception:
            logger.exception("A visit to read pages failed", extra={"facts": {"blog": self.blog.pk}})
            self.not_before = timezone.now() + WAIT_AFTER_OUR_FAULT
        finally:
            visits.release(self.site, self._next_visit_at())
        return self.pages_read

    def _read_everything_due(self) -> Steps[None]:
        now = timezone.now()
        is_review = bool(self.site.review_at and self.site.review_at <= now)
        if is_review:
            with recording():
                if blog := visits.lock_if_held(self.site):
                    backlog.queue_newest(blog, now)
        yield from self._read_posts_pages(now)
        if is_review and self._may_request():
            yield from self._read_home_page()

    def _may_request(self) -> bool:
        now = time.monotonic()
        if now >= self.check_lease_at:
            self.check_lease_at = now + CHECK_LEASE_SECONDS
            if not visits.may_go_on(self.site):
                self.ends_at = now
        has_time = now + self.requester.seconds_to_wait() < self.ends_at
        return has_time and self.site.spent_bytes < quota.DAILY_BYTES

    def _read_posts_pages(self, now: datetime) -> Steps[None]:
        due = visits.awaiting_their_pages(now).filter(blog=self.blog).order_by("-listed_at", "-pk")
        pages: dict[Post, Page] = {}
        attempts = []
        for post in list(due.defer(*Post.TEXTS)[:MAX_PAGES]):
            if not self._has_page_of_its_own(post):
                Post.objects.filter(pk=post.pk, updated_at=post.updated_at).update(page_due_at=None)
                continue
            if not self._may_request():
                break
            self.site.spent_bytes += BYTES_PER_ATTEMPT
            try:
                pages[post] = yield from self._read_page(post)
            except AskedToWait as request:
                attempts.append(Attempt(post, problem=str(request), is_worth_retrying=True, was_put_off=True))
                self._wait_as_asked(request)
            except (PageFailed, lanes.TooCostly, lanes.Crash) as error:
                attempts.append(self._failed_attempt(post, error))

        attempts += yield from self._find_articles(pages)
        # Text is stored a second time, as words for search.
        self.site.spent_bytes += 2 * sum(attempt.characters for attempt in attempts)
        storing.store_attempts(self.site, attempts)

    def _has_page_of_its_own(self, post: Post) -> bool:
        if not self.requester.own_site.has(post.url):
            return False
        is_home_page = comparable_url(post.url) == comparable_url(self.blog.url)
        is_attachment = any(attachment["url"] == post.url for attachment in post.attachments)
        return not is_home_page and not is_attachment

    def _read_page(self, post: Post) -> Steps[Page]:
        body, source = yield from self.requester.fetch(post.url)
        texts = Post.objects.filter(pk=post.pk).only(*Post.TEXTS).first() or Post()
        known = KnownPost(post.title, texts.full_html, post.feed_value("language"), self.blog.name)
        return (yield from lanes.call(sandbox_for_pages(), reading.read_page, body, source, known))

    def _failed_attempt(self, post: Post, error: Exception) -> Attempt:
        if isinstance(error, lanes.Crash):
            logger.error("A page could not be read: %s", error, extra={"facts": {"post": post.pk}})
            return Attempt(post, problem=OUR_FAULT)
        if isinstance(error, Disallowed):
            return Attempt(post, Article(is_refused=True), str(error))
        return Attempt(post, problem=str(error), is_worth_retrying=not isinstance(error, PageRefused | lanes.TooCostly))

    def _find_articles(self, pages: dict[Post, Page]) -> Steps[list[Attempt]]:
        """Compares the pages with each other and with earlier ones, to tell their articles from what they share."""
        if not pages:
            return []
        by_id = {post.pk: page for post, page in pages.items()}
        try:
            found = yield from lanes.call(sandbox_for_pages(), reading.find_articles, by_id, self.site.memory)
        except (lanes.TooCostly, lanes.Crash) as error:
            return [self._failed_attempt(post, error) for post in pages]
        articles, self.site.memory = found
        self.pages_read += len(pages)
        return [Attempt(post, articles[post.pk], _problem_with(articles[post.pk])) for post in pages]

    def _read_home_page(self) -> Steps[None]:
        """Ends a review. If the home page fails, what it gave before is kept."""
        found: dict[str, str] | None = {}
        wait = REVIEW_EVERY
        if details.needs_home_page(self.blog) and self.requester.own_site.has(self.blog.url):
            self.site.spent_bytes += BYTES_PER_ATTEMPT
            try:
                body, source = yield from self.requester.fetch(self.blog.url)
                name = self.blog.memory.feed_title
                found = yield from lanes.call(sandbox_for_pages(), read_home_page, body, source, name)
            except Disallowed:
                found = {}
            except (PageRefused, lanes.TooCostly):
                found = None
            except PageFailed:
                found = None
                wait = WAIT_FOR_HOME_PAGE
            except AskedToWait as request:
                self._wait_as_asked(request)
                found = None
                wait = WAIT_FOR_HOME_PAGE
        with recording() as log:
            if blog := visits.lock_if_held(self.site):
                self.site.review_at = timezone.now() + wait
                self.site.save(update_fields=["review_at"])
                if found is not None:
                    details.save_home_details(blog, found, log)

    def _wait_as_asked(self, request: AskedToWait) -> None:
        """Ends this visit's requests, and puts off the next visit."""
        now = timezone.now()
        self.ends_at = time.monotonic()
        self.not_before = now + timedelta(seconds=request.seconds)
        if request.status == HTTPStatus.TOO_MANY_REQUESTS:
            visits.pause_visits(self.site.platform, now + platform_pause(request.seconds))

    def _next_visit_at(self) -> datetime:
        now = timezone.now()
        times = [self.not_before, now + timedelta(seconds=self.requester.seconds_to_wait())]
        if self.site.spent_bytes >= quota.DAILY_BYTES:
            times.append(day_start(day_of(now) + timedelta(days=1)))
        return max(times)


def _problem_with(article: Article | None) -> str:
    if not article:
        return "The page does not seem to hold this post."
    return "The page asks robots not to index it." if article.is_refused else ""
