"""Takes an app's read marks and stars."""

from django.http import HttpResponse

from aggregator.models import Pick
from aggregator.people.readers import marks, picks
from api.greader import names
from api.greader.base import WRITES, Call, endpoint, text_response
from api.greader.parameters import latest, post_ids


@endpoint(*WRITES)
def edit_tag(call: Call) -> HttpResponse:
    """Adds the states in `a` to some posts, and removes those in `r`. Any other tag is ignored."""
    ids = post_ids(call.parameters.getlist("i"))
    added = set(map(names.own, call.parameters.getlist("a")))
    removed = set(map(names.own, call.parameters.getlist("r")))
    if names.READ in added:
        marks.mark_posts(call.reader, ids, read=True)
    elif names.READ in removed:
        marks.mark_posts(call.reader, ids, read=False)
    if names.STARRED in added:
        picks.add_many(call.reader, Pick.Kind.SAVED, ids)
    elif names.STARRED in removed:
        picks.remove_many(call.reader, Pick.Kind.SAVED, ids)
    return text_response()


@endpoint(*WRITES)
def mark_all_as_read(call: Call) -> HttpResponse:
    """Marks a stream read, but for the posts that were found after the time `ts`."""
    listing = names.listing_of(names.own(call.parameters.get("s", "")), call.reader)
    marks.mark_listing(call.reader, listing, read=True, found_by=latest(call.parameters.get("ts")))
    return text_response()
