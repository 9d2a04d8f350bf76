"""Makes up posts in which a subject's words are mixed with everyday ones."""

import random

from aggregator.core.words import words

EVERYDAY = words("the of and to in we was that it for with on this they at but from have were there when after very")
SUBJECTS = {
    "food": words("curry rice coconut onion chilli simmer recipe spice garlic kitchen lentils flavour"),
    "sport": words("wicket innings bowler batsman boundary umpire stadium captain century overs spinner fielding"),
    "travel": words("railway hostel luggage ticket beach passport journey ferry harbour itinerary scenery platform"),
}


def prose(seed, subject=(), own=8):
    """Returns a post's text, which includes `own` words that no other post has."""
    draw = random.Random(seed)
    unique = ["".join(draw.choices("bcdfghjklmnprstvw", k=7)) for _ in range(own)]
    chosen = [*draw.sample(list(subject), min(len(subject), 8)), *unique, *EVERYDAY]
    return "This is what we have been thinking about. " + " ".join(draw.sample(chosen, len(chosen)))
