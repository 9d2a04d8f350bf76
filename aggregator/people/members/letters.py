"""Words the emails to applicants and owners, in the language in which they gave their address.

An address that nobody has confirmed may be a stranger's, so an email to one quotes nothing that whoever gave it wrote.
An applicant's does not even name the blog or its host. The links lead to all that.
"""

from datetime import datetime
from typing import NamedTuple
from urllib.parse import urlencode

from django.conf import settings

from aggregator.core.addresses import host_of
from aggregator.core.catalogues import Catalogue, catalogue
from aggregator.core.local_time import day_of
from aggregator.core.secrecy import address_without_secret
from aggregator.models import Ownership, Submission
from aggregator.people.members.problem_words import problem_in_words
from aggregator.store.origin import site_address, site_origin


class Letter(NamedTuple):
    subject: str
    paragraphs: list[str]


def welcome(request: Submission) -> Letter:
    words = catalogue(request.language)
    paragraphs = [
        words.say("Your blog is now a member of {site}, and its new posts will appear there.", site=settings.SITE_NAME),
        _with_link(words.say("This is its page:"), _view(request.language, blog=request.blog_id)),
        _with_link(
            words.say("Prove that it is yours here, to see its visits and choose what is listed:"),
            _view(request.language, own=request.blog_id),
        ),
    ]
    return Letter(words.say("Your blog has been accepted"), [*paragraphs, _why_you_got_this(words)])


def refusal(request: Submission) -> Letter:
    words = catalogue(request.language)
    paragraphs = [words.say("Your request to join {site} was not accepted.", site=settings.SITE_NAME)]
    # A reason that has a code is a feed's error, which may quote an address that the applicant chose.
    if request.reason and not request.reason_code:
        paragraphs.append(words.say("The admin wrote: {reason}", reason=request.reason))
    request_page = _view(request.language, request=request.key)
    paragraphs.append(_with_link(words.say("You can see the request here, and ask again:"), request_page))
    return Letter(words.say("Your request was not accepted"), [*paragraphs, _why_you_got_this(words)])


def request_to_confirm(ownership: Ownership) -> Letter:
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
        problem_in_words(words, blog.health.problem_code),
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
    return _view(ownership.email_language, own=ownership.blog_id)


def _view(language: str, **view: object) -> str:
    return site_address() + _query(**view, lang=language)


def _email_page(ownership: Ownership, stop: str = "") -> str:
    # The language is in the address too, so that the page can still speak it once the key is gone.
    return f"{site_origin()}/email/{ownership.email_key}/" + _query(stop=stop, lang=ownership.email_language)


def _query(**parameters: object) -> str:
    given = {name: value for name, value in parameters.items() if value}
    return f"?{urlencode(given)}" if given else ""


def _why_you_got_this(words: Catalogue) -> str:
    return words.say("This address was given with a request to join. If that was not you, you need do nothing.")


def _way_to_stop(words: Catalogue, ownership: Ownership) -> str:
    return _with_link(words.say("To get no more emails:"), _email_page(ownership, stop="yes"))


def _with_link(text: str, url: str) -> str:
    return f"{text}\n{url}"


def _day(words: Catalogue, moment: datetime) -> str:
    return words.day_in_words(day_of(moment))
