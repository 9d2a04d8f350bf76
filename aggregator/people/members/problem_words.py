"""Says each kind of problem to a blogger. The site says the same, in clients/web/views/findings.js."""

from aggregator.core.catalogues import Catalogue
from aggregator.core.problem_codes import ProblemCode


def problem_in_words(words: Catalogue, code: ProblemCode | None) -> str:
    sentences = {
        ProblemCode.UNREACHABLE: words.say("We could not reach the blog. Check its address, and that it is online."),
        ProblemCode.INSECURE: words.say("No secure connection could be made. Check your blog's certificate."),
        ProblemCode.NOT_FOUND: words.say("There is nothing at the address that we were given. Check that it is right."),
        ProblemCode.GONE: words.say("Your blog's server says that the feed is gone for good."),
        ProblemCode.ACCESS_DENIED: words.say(
            "The blog's server would not let us in. It may be private, or set to block robots."
        ),
        ProblemCode.SERVER_ERROR: words.say("Your blog's server answered with an error."),
        ProblemCode.NO_FEED: words.say("We found a web page, but no working feed. Try the address of the feed itself."),
        ProblemCode.UNREADABLE_FEED: words.say("What we found is not a feed that we can read."),
        ProblemCode.INCOMPLETE: words.say("Only part of the feed could be read."),
        ProblemCode.NEEDS_ADMIN: words.say("The feed seems to have moved, and an admin must approve its new address."),
        ProblemCode.OUR_FAULT: words.say("The fault is probably this site's, and not your blog's."),
        ProblemCode.UNANSWERED: words.say("Nobody answered this request in time."),
        ProblemCode.OTHER: words.say("Something went wrong when we read the feed."),
    }
    return sentences[code or ProblemCode.OTHER]
