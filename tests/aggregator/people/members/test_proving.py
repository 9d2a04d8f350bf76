from datetime import timedelta

import pytest
from django.utils import timezone

from aggregator.models import Ownership, Reader
from aggregator.operations.retention import prune_hourly
from aggregator.store.blogs import editing
from aggregator.store.credentials import new_reader
from tests.support.api import Api
from tests.support.sites import Reply, item, rss

HOME = "<!doctype html><html><head><title>Ann</title>{}</head><body>{}</body></html>"
META = '<meta name="blogwire" content="PROOF">'


@pytest.mark.parametrize(
    ("in_feed", "page", "counts"),
    [
        ("<description>" + "A long story. " * 50 + "PROOF</description>", "", True),
        ("", HOME.format(META, ""), True),
        (item("PROOF", text="PROOF " + META), HOME.format("", "PROOF " + META), False),
        (
            "",
            HOME.format(META.replace("blogwire", "description") + META.replace("blogwire", "twitter:label"), ""),
            False,
        ),
        ("", HOME.format(f"<title>PROOF</title><script>{META}</script>", ""), False),
        ("<description>blogwire-000000000000000000000000</description>", "", False),
    ],
    ids=["description", "head", "a post", "a post's echo", "a post's data", "another's"],
)
def test_a_proof_counts_only_where_the_owner_alone_can_write(blog, site, reader, api, in_feed, page, counts):
    claim = reader.post("me/blogs/", {"blog": blog.id})
    assert claim["blog"] == blog.id
    assert claim["verified"] is False
    assert site.requests == []
    site.pages["/"] = page.replace("PROOF", claim["proof"])
    blog.publish(site=site.url, head=in_feed.replace("PROOF", claim["proof"]))
    again = reader.post("me/blogs/", {"blog": blog.id}, 200)
    assert again["proof"] == claim["proof"]
    assert again["verified"] == counts
    assert reader.call("PATCH", f"blogs/{blog.id}/", {"name": "Mine"}).status_code == (200 if counts else 403)
    assert "blogwire-" not in api.get(f"blogs/{blog.id}/")["description"]


def test_a_home_page_on_another_domain_counts_only_once_a_person_has_vouched_for_it(blog, site, other_site, reader):
    elsewhere = other_site()
    elsewhere.pages["/"] = HOME.format(META.replace("PROOF", reader.post("me/blogs/", {"blog": blog.id})["proof"]), "")
    blog.publish(site=elsewhere.url)
    assert "not on the feed's domain" in reader.post("me/blogs/", {"blog": blog.id}, 200)["detail"]
    site.pages["/"] = Reply(status=302, headers={"Location": elsewhere.url})
    editing.edit(blog.id, url=site.url)
    assert not reader.post("me/blogs/", {"blog": blog.id}, 200)["verified"]
    editing.edit(blog.id, url=elsewhere.url)
    assert reader.post("me/blogs/", {"blog": blog.id}, 200)["verified"]


def test_adding_a_blog_by_the_root_of_its_host_vouches_for_a_home_page_below_that(db, site, other_site, staff, reader):
    home = other_site()
    site.pages["/feed"] = rss(item("Rain"), site=f"{home.url}/blog/")
    home.pages["/"] = HOME.format(f'<link rel="alternate" type="application/rss+xml" href="{site.url}/feed">', "")
    claim = {"blog": staff.post("blogs/", {"url": f"{home.url}/"})["id"]}
    home.pages["/blog/"] = HOME.format(META.replace("PROOF", reader.post("me/blogs/", claim)["proof"]), "")
    assert reader.post("me/blogs/", claim, 200)["verified"]


def test_looking_again_ends_a_claim_whose_proof_is_gone_but_not_one_whose_feed_is_down(own, reader):
    own.site.pages[own.path] = Reply(status=500)
    again = reader.post("me/blogs/", {"blog": own.id}, 200)
    assert again["verified"]
    assert "500" in again["detail"]
    own.site.pages[own.path] = rss()
    assert not reader.post("me/blogs/", {"blog": own.id}, 200)["verified"]


def test_a_new_owner_ends_the_claims_of_those_who_no_longer_show_a_proof(own, reader, prove):
    stranger = Api(new_reader())
    own.publish(item("Rain"))
    stranger.post("me/blogs/", {"blog": own.id})
    assert not stranger.post("me/blogs/", {"blog": own.id}, 200)["verified"]
    assert reader.get(f"me/blogs/{own.id}/")["verified"]
    prove(own, item("Rain"), by=Api(new_reader()))
    assert reader.everything("me/blogs/") == []


@pytest.mark.parametrize("event", ["held by an admin", "taken over", "moved by staff", "redirected"])
def test_a_hold_or_another_host_ends_the_claim_and_its_proof(own, reader, other_site, event):
    proof = reader.get(f"me/blogs/{own.id}/")["proof"]
    elsewhere = other_site()
    elsewhere.pages["/feed"] = own.site.pages[own.path]
    if event == "taken over":
        own.publish(item("Pills", "https://pills.example/"), name="Pills")
    elif event == "redirected":
        own.answer(Reply(status=301, headers={"Location": f"{elsewhere.url}/feed"}))
    else:
        editing.edit(own.id, **{"status": "held"} if "held" in event else {"feed_url": f"{elsewhere.url}/feed"})
    reader.expect(403, "PATCH", f"blogs/{own.id}/", {"name": "Mine"})
    assert reader.post("me/blogs/", {"blog": own.id}, 409 if own.row.status == "held" else 201).get("proof") != proof


def test_only_a_reader_claims_only_a_member_and_not_while_its_server_rests(member, reader, api, staff):
    hidden = member().set(status="hidden")
    resting = member().set(retry_after=timezone.now() + timedelta(hours=1))
    for caller, status in ((api, 401), (staff, 403), (reader, 201), (reader, 429)):
        caller.post("me/blogs/", {"blog": resting.id}, status)
    assert reader.post("me/blogs/", {"blog": hidden.id}, 400)["parameter"] == "blog"


def test_an_owner_is_kept_however_long_they_stay_away_and_an_unproved_claim_is_not(own):
    Api(new_reader()).post("me/blogs/", {"blog": own.id})
    prune_hourly(timezone.now() + timedelta(days=200))
    assert Reader.objects.count() == 1
    assert Ownership.objects.get().verified_at is not None


def test_a_new_owner_ends_no_claim_whose_proof_was_in_a_place_that_cannot_be_read(blog, site, reader, prove):
    site.pages["/"] = HOME.format(META.replace("PROOF", reader.post("me/blogs/", {"blog": blog.id})["proof"]), "")
    blog.publish().set(url=site.url, chosen=["url"])
    assert reader.post("me/blogs/", {"blog": blog.id}, 200)["verified"]
    site.pages["/"] = Reply(status=500)
    prove(blog, by=Api(new_reader()))
    assert reader.get(f"me/blogs/{blog.id}/")["verified"]
