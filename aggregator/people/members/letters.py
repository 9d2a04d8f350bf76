"""Words the emails to a blog's owner, in the language in which they gave their address."""

from datetime import datetime
from typing import NamedTuple
from urllib.parse import urlencode

from django.conf import settings

from aggregator.core.addresses import host_of
from aggregator.core.catalogues import Catalogue, catalogue
from aggregator.core.local_time import day_of
from aggregator.core.secrecy import address_without_secret
from aggregator.models import Ownership
from aggregator.queries.poll_problems import PollProblem, problem_in
from aggregator.store.origin import site_address, site_origin


class Letter(NamedTuple):
    subject: str
    paragraphs: list[str]


def request_to_confirm(ownership: Ownership) -> Letter:
    """Quotes nothing that the owner wrote, because the address may be a stranger's."""
    words = catalogue(ownership.email_language)
    paragraphs = [
        words.say(
            "Someone has asked {site} to write to this address if the feed of the blog at {host} breaks or is moved.",
            site=settings.SITE_NAME,
            host=host_of(ownership.blog.feed_url),
        ),
        _with_link(words.say("If that was you, confirm it here:"), _email_page(ownership)),
        words.say("If not, do nothing, and you will hear no more."),
    ]
    return Letter(words.say("Confirm your address"), paragraphs)


def warning(ownership: Ownership, failing_since: datetime) -> Letter:
    words = catalogue(ownership.email_language)
    blog = ownership.blog
    opening = words.say(
        "{site} has not been able to read the feed of {blog} since {day}, so your new posts do not show there.",
        site=settings.SITE_NAME,
        blog=blog.name,
        day=_day(words, failing_since),
    )
    feed_url = address_without_secret(blog.feed_url, is_withheld=not blog.public_feed_url)
    facts = [
        _problem_in_words(words, problem_in(blog.health.last_error)),
        words.say("The feed: {address}", address=feed_url),
        words.say("Technical detail: {detail}", detail=blog.health.last_error),
    ]
    if blog.queue.due_at:
        advice = words.say("We keep trying, but less often. Once the feed is mended, choose “Read it now”.")
    else:
        advice = words.say("We have stopped reading the feed. Once it is back, choose “Read it now”.")
    moved = words.say("If the feed has moved, give its new address. You can do either on your blog's page:")
    closing = words.say("This is the only email about this fault.")
    paragraphs = [opening, "\n".join(facts), _with_link(f"{advice}\n{moved}", own_page(ownership))]
    return Letter(words.say("Your feed is broken"), [*paragraphs, f"{closing}\n{_way_to_stop(words, ownership)}"])


def answer_to_move(ownership: Ownership) -> Letter:
    words = catalogue(ownership.email_language)
    names = {"blog": ownership.blog.name, "address": ownership.answered_feed_url}
    if ownership.move_answer == Ownership.MoveAnswer.ACCEPTED:
        subject = words.say("Your feed has been moved")
        news = words.say("The feed of {blog} is now read from {address}", **names)
    else:
        subject = words.say("Your feed has not been moved")
        news = words.say("An admin declined to move the feed of {blog} to {address}", **names)
    if ownership.verified_at:
        next_step = words.say("Your blog's page:")
    else:
        next_step = words.say(
            "Put this proof in the new feed's description: {proof}\n"
            "Then choose “Look for it now” on your blog's page, in the browser that you used before. "
            "Until then you can change nothing and get no warnings, and on {day} your email address will be deleted.",
            proof=ownership.proof,
            day=_day(words, ownership.created_at + Ownership.KEPT_UNPROVED),
        )
    return Letter(subject, [news, _with_link(next_step, own_page(ownership)), _way_to_stop(words, ownership)])


def own_page(ownership: Ownership) -> str:
    """Returns the address of the page of the site on which an owner looks after their blog."""
    return site_address() + _query(own=ownership.blog_id, lang=ownership.email_language)


def _email_page(ownership: Ownership, stop: str = "") -> str:
    # The language is in the address too, so that the page can still speak it once the key is gone.
    return f"{site_origin()}/email/{ownership.email_key}/" + _query(stop=stop, lang=ownership.email_language)


def _query(**parameters: object) -> str:
    given = {name: value for name, value in parameters.items() if value}
    return f"?{urlencode(given)}" if given else ""


def _way_to_stop(words: Catalogue, ownership: Ownership) -> str:
    return _with_link(words.say("To get no more emails:"), _email_page(ownership, stop="yes"))


def _with_link(text: str, url: str) -> str:
    return f"{text}\n{url}"


def _day(words: Catalogue, moment: datetime) -> str:
    return words.day_in_words(day_of(moment))


def _problem_in_words(words: Catalogue, problem: PollProblem | None) -> str:
    sentences: dict[PollProblem | None, str] = {
        PollProblem.NEEDS_ADMIN: words.say("The feed seems to have moved, and an admin must approve its new address."),
        PollProblem.OUR_FAULT: words.say("The fault is probably this site's, and not your blog's."),
        PollProblem.INCOMPLETE: words.say("Only part of the feed could be read."),
        PollProblem.GONE: words.say("Your blog's server says that the feed is gone for good."),
        PollProblem.MISSING: words.say("There is nothing at the feed's address."),
        PollProblem.REFUSED: words.say("Your blog's server refused to give us the feed."),
        PollProblem.SERVER_ERROR: words.say("Your blog's server answered with an error."),
        PollProblem.INSECURE: words.say("No secure connection could be made. Check your blog's certificate."),
        PollProblem.UNREACHABLE: words.say("Your blog's server could not be reached."),
        PollProblem.NOT_A_FEED: words.say("What is at the feed's address is not a feed that we can read."),
    }
    return sentences.get(problem) or words.say("The feed could not be read.")
