"""Each case is a feed before and after. Posts that survive keep their ids; `new` says how many are added."""

from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aggregator.feeds.reading import read_feed
from aggregator.rules.identity.planning import IncomingEntry, make_plan
from tests.support.sites import item, rss

MON = "2020-03-02T08:14:09"
TUE = "2020-03-03T09:30:41"
WED = "2020-03-04T10:05:00"
RAIN = "The monsoon came early to the hills this year, and the tea pickers stayed at home all week."
TRAIN = "We took the night mail to Badulla and slept very little, because the windows would not close."
A = "https://a.example"
B = "https://b.example"


def read(*items):
    feed = read_feed(rss(*items).encode(), url="https://feeds.example/")
    return feed, [IncomingEntry.of(entry) for entry in feed.entries]


def plan(before, after):
    stored = {number: incoming.traits for number, incoming in enumerate(read(*before)[1])}
    return make_plan(*read(*after), stored, [[0, number] for number in stored])


SAME = {
    "title edited": (item("Teh rain", f"{A}/1", guid="1"), item("The rain, at last", f"{A}/1", guid="1")),
    "title edited, no guid": (item("Rain", f"{A}/1", date=MON), item("Monsoon", f"{A}/1", date=MON)),
    "typo mended, no guid or date": (item("Teh monsoon", f"{A}/1"), item("The monsoon", f"{A}/1")),
    "title and text edited, no guid": (
        item("Rain", f"{A}/1", date=MON, text=RAIN),
        item("Trains", f"{A}/1", date=MON, text=TRAIN),
    ),
    "everything rewritten under its own guid and link": (
        item("Rain", f"{A}/1", guid="7", date=MON, text=RAIN),
        item("Trains", f"{A}/1", guid="7", date=TUE, text=TRAIN),
    ),
    "slug and title edited": (
        item("Rain", f"{A}/rain", guid="7", date=MON),
        item("Wet", f"{A}/wet", guid="7", date=MON),
    ),
    "slug and title edited where the guid is the link": (
        item("Rain", f"{A}/rain", guid=f"{A}/rain", date=MON, text=RAIN),
        item("Wet", f"{A}/wet", guid=f"{A}/wet", date=MON, text=RAIN),
    ),
    "slug mended": (item("Rain", f"{A}/rian", date=MON), item("Rain", f"{A}/rain", date=MON)),
    "date moved, and the link with it": (
        item("Rain", f"{A}/03/02/rain", guid="7", date=MON),
        item("Rain", f"{A}/03/04/rain", guid="7", date=WED),
    ),
    "guid made up each time": (item("Rain", f"{A}/1", guid="x"), item("Rain", f"{A}/1", guid="y")),
    "guid and date made up each time": (
        item("Rain", f"{A}/1", guid="x", date=MON, text=RAIN),
        item("Rain", f"{A}/1", guid="y", date=WED, text=RAIN),
    ),
    "scheme, www, slash and tracking": (
        item("Rain", "http://www.a.example/rain/"),
        item("Rain", "https://a.example/rain?utm_source=feed&fbclid=1"),
    ),
    "escapes in the link": (item("වැසි", f"{A}/වැසි"), item("වැසි", f"{A}/%e0%b7%80%e0%b7%90%e0%b7%83%e0%b7%92")),
    "new domain, undated": (item("Rain", f"{A}/rain", guid=f"{A}/?p=1"), item("Rain", f"{B}/rain", guid=f"{B}/?p=1")),
    "new platform, with the day alone and a summary": (
        item("Rain", f"{A}/2020/03/rain.html", guid="tag:1", date=MON, text=RAIN),
        item("Rain", f"{B}/posts/rain/", guid="p1", date="2020-03-02T00:00:00", text="A wet week."),
    ),
    "new platform, in the wrong zone": (
        item("Rain", f"{A}/1", guid="1", date=MON),
        item("Rain", f"{B}/rain", guid="r", date="2020-03-02T13:44:09"),
    ),
    "new platform, undated, same text": (item("Rain", f"{A}/1", text=RAIN), item("Rain", f"{B}/rain", text=RAIN)),
    "typo mended in title and slug": (item("Teh rain", f"{A}/teh", date=MON), item("The rain", f"{A}/the", date=MON)),
    "moved to another section": (
        item("Rain", f"{A}/post/rain", date="2020-03-02T00:00:00"),
        item("Rain", f"{A}/blog/rain", date="2020-03-02T00:00:00"),
    ),
    "new domain, and dates of the import": (item("Rain", f"{A}/rain", date=MON), item("Rain", f"{B}/rain", date=WED)),
    "a session and a referrer in the link": (
        item("Rain", f"{A}/r?PHPSESSID=1"),
        item("Rain", f"{A}/r?PHPSESSID=2&ref=mail"),
    ),
    "no link or guid at all": (item("Rain", None, date=MON), item("Rain", None, date=MON, text=RAIN)),
}
DISTINCT = {
    "a daily column": (item("Today", f"{A}/1", guid="1", date=MON), item("Today", f"{A}/2", guid="2", date=TUE)),
    "an undated column": (item("Today", f"{A}/1"), item("Today", f"{A}/2")),
    "a column with the day alone": (
        item("Today", f"{A}/1", date="2020-03-02T00:00:00"),
        item("Today", f"{A}/2", date="2020-03-03T00:00:00"),
    ),
    "a column twice in a day": (
        item("Photo", f"{A}/1", date="2020-03-02T08:00:00"),
        item("Photo", f"{A}/2", date="2020-03-02T10:00:00"),
    ),
    "a column with fixed text": (
        item("Open thread", f"{A}/1", date=MON, text=RAIN),
        item("Open thread", f"{A}/2", date=TUE, text=RAIN),
    ),
    "a column at one address": (
        item("Today", f"{A}/today", date=MON, text=RAIN),
        item("Today", f"{A}/today", date=TUE, text=TRAIN),
    ),
    "a column at one address, with guids": (
        item("Today", f"{A}/today", guid="1", date=MON),
        item("Today", f"{A}/today", guid="2", date=TUE),
    ),
    "one title and one moment, but other words": (
        item("Photo", f"{A}/1", guid="1", date=MON, text=RAIN),
        item("Photo", f"{A}/2", guid="2", date=MON, text=TRAIN),
    ),
    "a link blog returns to its target": (
        item("Worth a look", f"{B}/essay", guid="1", date=MON),
        item("On second thoughts", f"{B}/essay", guid="2", date=TUE),
    ),
    "an undated column with a stock opening": (item("Today", f"{A}/1", text=RAIN), item("Today", f"{A}/2", text=RAIN)),
    "a morning and an evening bulletin": (
        item("Bulletin", f"{A}/1", date="2020-03-02T06:00:00", text=RAIN),
        item("Bulletin", f"{A}/2", date="2020-03-02T18:00:00", text=RAIN),
    ),
    "two posts dated at local midnight, with the site's blurb": tuple(
        item(title, text=RAIN, date=datetime.fromisoformat("2020-03-02T00:00:00+05:30"))
        for title in ("Buses", "Cricket")
    ),
    "a link blog's stock title, twice in a day": (
        item("Worth reading", f"{A}/bees", guid="1", date="2020-03-02T09:00:00"),
        item("Worth reading", f"{B}/rail", guid="2", date="2020-03-02T15:30:00"),
    ),
    "a link blog whose guid is the target": (
        item("Worth a look", f"{B}/essay", guid=f"{B}/essay", date=MON),
        item("Again", f"{B}/essay", guid=f"{B}/essay", date=TUE),
    ),
    "the home page as every guid": (item("Rain", guid=f"{A}/", date=MON), item("Trains", guid=f"{A}/", date=MON)),
    "notices that differ in a word": (item("Power cut on Monday", f"{A}/n"), item("Power cut on Sunday", f"{A}/n")),
    "a link blog with no guids": (item("Worth a look", f"{B}/essay", date=MON), item("Again", f"{B}/essay", date=TUE)),
    "a guid used again after a reinstall": (
        item("Rain", f"{A}/rain", guid="1", date=MON),
        item("Trains", f"{A}/trains", guid="1", date=TUE),
    ),
    "a guid used again, undated": (item("Rain", f"{A}/rain", guid="1"), item("Trains", f"{A}/trains", guid="1")),
    "one address as guid and link for ever": (
        item("Rain", f"{A}/", guid=f"{A}/", date=MON, text=RAIN),
        item("Trains", f"{A}/", guid=f"{A}/", date=TUE, text=TRAIN),
    ),
    "numbered notices at one address": (
        item("Water board notice 11", f"{A}/n"),
        item("Water board notice 12", f"{A}/n"),
    ),
    "the same path on another's domain": (
        item("Rain", f"{A}/1", guid=f"{A}/1"),
        item("Slots", f"{B}/1", guid=f"{B}/1"),
    ),
}


@pytest.mark.parametrize("case", SAME)
def test_a_post_keeps_its_identity(case):
    before, after = SAME[case]
    found = plan([before], [after])
    assert list(found.known) == [0]
    assert found.new == []


@pytest.mark.parametrize("case", DISTINCT)
def test_distinct_posts_stay_distinct_though_the_first_has_left_the_feed(case):
    before, after = DISTINCT[case]
    found = plan([before], [after])
    assert found.known == {}
    assert len(found.new) == 1


@pytest.mark.parametrize("case", DISTINCT)
def test_distinct_posts_stay_distinct_in_one_document(case):
    before, after = DISTINCT[case]
    found = plan([before], [after, before])
    assert found.known[0].entry == read(before)[1][0].entry
    assert [incoming.entry for incoming in found.new] == [read(after)[1][0].entry]


def test_a_change_of_platform_on_one_domain_is_known_by_several_titles_moving_together():
    before = [item("Rain", f"{A}/?p=1", guid="1", date=MON), item("Trains", f"{A}/?p=2", guid="2", date=TUE)]
    after = [
        item("Trains", f"{A}/trains/", guid="t", date="2020-03-03T00:00:00"),
        item("Rain", f"{A}/rain/", guid="r", date="2020-03-02T00:00:00"),
    ]
    assert {number: incoming.entry.title for number, incoming in plan(before, after).known.items()} == {
        0: "Rain",
        1: "Trains",
    }


def test_a_long_column_under_one_title_survives_a_move():
    def column(host):
        return [item("Today", f"{host}/{host[8]}{day}", date=f"2020-03-{day:02}T08:14:09") for day in range(1, 29)]

    found = plan(column(A), column(B))
    assert [found.known[number].entry.published_at.day for number in range(28)] == list(range(1, 29))


def test_an_item_printed_twice_is_one_post():
    twice = [item("Rain", guid="1", date=MON, text=RAIN), item("Rain", guid="1", date=MON, text=RAIN + " Then sun.")]
    found = plan([], twice)
    assert [incoming.entry.text for incoming in found.new] == [RAIN + " Then sun."]


items = st.builds(
    item,
    st.sampled_from(["Rain", "Today", "Trains"]),
    st.sampled_from([f"{A}/1", f"{A}/2", f"{B}/1", None]),
    guid=st.sampled_from([None, "1", "2", f"{A}/1"]),
    date=st.sampled_from([None, MON, TUE]),
    text=st.sampled_from([None, RAIN, TRAIN]),
)


@given(st.lists(items, max_size=6), st.lists(items, max_size=6), st.randoms(use_true_random=False))
def test_the_order_of_items_does_not_matter(before, after, random):
    one = plan(before, after)
    other = plan(before, random.sample(after, len(after)))
    assert one.known == other.known
    assert {incoming.entry for incoming in one.new} == {incoming.entry for incoming in other.new}
