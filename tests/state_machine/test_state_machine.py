"""Authors, staff, owners, a list and a reader use one site in any order, beside a model of what should come of it.

docs/contributing/testing.md says how to run it for longer.
"""

import os
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp

import hypothesis
import pytest
from django.db import transaction
from django.utils import timezone
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from aggregator.models import Blog as BlogRow
from aggregator.operations import retention
from aggregator.people.readers import mark_folding
from aggregator.store.changelog import catching_up
from aggregator.store.credentials import new_reader
from aggregator.store.posts import batches, reindexing
from api import limits
from tests.state_machine import checks
from tests.state_machine.model import SPAM, Blog, Model
from tests.state_machine.world import World
from tests.support.api import Api
from tests.support.greader import READ, STARRED
from tests.support.social import Recording
from tests.support.static_sites import assert_publishing_again_equals_publishing_afresh

NAMES = ("ann", "bo", "cy")
# Each rule takes the nth of whatever it can be applied to, so that few steps are wasted.
NTH = st.integers(0, 59)
YES_OR_NO = st.booleans()
WORD = st.sampled_from(["", "cats", "tea"])


def nth(number, things):
    things = list(things)
    return [things[number % len(things)]] if things else []


class SiteMachine(RuleBasedStateMachine):
    def __init__(self, server, folder, settings, smtp, service, publishes):
        super().__init__()
        self.transaction = transaction.atomic()
        self.transaction.__enter__()
        self.site_settings = settings
        settings.KEEP_POSTS_DAYS = 0
        self.world = World(server, folder)
        self.model = Model()
        self.follower = checks.Follower(self.world.public)
        self.addresses = {}
        self.mails = smtp.mails
        self.mails.clear()
        service.messages.clear()
        self.prompt_audience = checks.Audience(service, self.world.add_announcer(delay_minutes=0))
        self.delayed_audience = checks.Audience(service, self.world.add_announcer(delay_minutes=10))
        self.are_delays_over = False
        self.digests = {}
        self.has_changed = True
        for name in NAMES:
            self.world.feeds[name] = [self.world.new_entry(name), self.world.stock_entry(name)]
            self.addresses[name] = self.world.new_address()
        # Bo carries an article of Ann's, who has yet to join. Cy carries one of Bo's.
        for name, author in (("cy", "bo"), ("bo", "ann")):
            self.world.add_to_feed(name, self.world.feeds[author][0])
            self._join(name, by_asking=name == "cy")
        self.let_a_blog_go_on(0)  # This approves Cy, so that every run has an applicant to tell.
        self.static_folder = Path(mkdtemp(dir=folder)) if publishes else None

    def teardown(self):
        transaction.set_rollback(True)
        self.transaction.__exit__(None, None, None)

    def blogs(self, number, *statuses, on_trial=None):
        fitting = [blog for blog in self.model.blogs.values() if not statuses or blog.status in statuses]
        return self._chosen(number, [blog for blog in fitting if on_trial in (None, bool(blog.own_address))])

    def posts(self, number, fits):
        """Chooses a post. Faults cluster in articles that several blogs carry, so those are offered twice as often."""
        posts = [post for post in self.model.posts if not post.article.is_stock and fits(post)]
        carried = [entry.article.title for feed in self.world.feeds.values() for entry in feed]
        return self._chosen(number, [post for post in posts if carried.count(post.article.title) > 1] + posts)

    def _chosen(self, number, things):
        self.has_changed |= bool(things)
        return nth(number, things)

    # Authors

    @rule(name=st.sampled_from(NAMES), is_old=YES_OR_NO, is_polled=YES_OR_NO)
    def write(self, name, is_old, is_polled):
        self._publish(name, self.world.new_entry(name, is_old=is_old), is_polled)

    @rule(name=st.sampled_from(NAMES), number=NTH)
    def repost(self, name, number):
        others = [entry for feed in self.world.feeds.values() for entry in feed if not entry.article.is_stock]
        own = {entry.article for entry in self.world.feeds[name]}
        others = [entry for entry in others if not (entry.article.is_cross_posted or entry.article.page_url)]
        for entry in nth(number, [entry for entry in others if entry.article not in own]):
            self._publish(name, entry, is_polled=True)

    @rule(number=NTH)
    def write_more_than_the_feed_shows(self, number):
        for blog in self.blogs(number, "active", "held", on_trial=False):
            self._poll(blog)
            self._publish(blog.name, self.world.new_entry_with_a_page(blog.name), is_polled=True)
            self.model.posts[-1].page_is_due = blog.status == "active"

    @rule(names=st.permutations(NAMES), count=st.integers(2, 3))
    def cross_post(self, names, count):
        entry = self.world.new_entry(names[0])
        for name in names[:count]:
            article = replace(entry.article, site=name, is_cross_posted=True)
            self._publish(name, replace(entry, article=article), is_polled=True)

    @rule(number=NTH, which=NTH)
    def edit(self, number, which):
        for blog in self.blogs(number, "active", "pending", "held", on_trial=False):
            feed = self.world.feeds[blog.name]
            for place in nth(which, range(len(feed))):
                feed[place] = replace(feed[place], last_word="tea" if feed[place].last_word == "cats" else "cats")
            self._poll(blog)

    @rule(number=NTH)
    def poll(self, number):
        for blog in self.blogs(number, "active", "pending", "held", on_trial=False):
            self._poll(blog)

    @rule(number=NTH, is_spam_hidden=YES_OR_NO)
    def lose_the_domain_for_a_while(self, number, is_spam_hidden):
        for blog in self.blogs(number, "active", on_trial=False):
            self._publish(blog.name, self.world.new_entry(blog.name), is_polled=True)
            spam = [self.world.new_entry("casino"), self.world.stock_entry(blog.name)]
            blog.statuses[-1] = "held"
            self.world.serve(blog.address, spam, title="Casino", site=blog.site)
            self.world.poll(blog)
            self.model.store(blog, spam)
            if is_spam_hidden:
                self.world.press("hide_posts", blog)
                for post in self.model.posts_of(blog):
                    if post.is_held and not post.is_suspected:
                        self.model.take_down(post, erase=False)
            self._poll(blog)

    @rule(number=NTH, button=st.sampled_from(["", "release", "hide", "hide_as_spam"]))
    def break_in_and_post_spam(self, number, button):
        for blog in self._blogs_to_break_into(number):
            entries = [self.world.new_spam(blog.name), *self.world.feeds[blog.name]]
            self.world.serve(blog.address, entries, title=blog.name, site=blog.name)
            self.world.poll(blog)
            self.model.store(blog, entries)
            checks.nothing_is_destroyed_unasked(self.model)  # This gives the model the new post's id.
            self._decide_on_spam(self.model.posts[-1], button)

    @rule(number=NTH)
    def break_in_and_add_spam_to_a_post(self, number):
        """The model does not hear of the edit, since nothing may change."""
        for blog in self._blogs_to_break_into(number):
            shown = [post.entry for post in self.model.public_posts() if post.blog is blog]
            feed = self.world.feeds[blog.name]
            entries = [
                replace(entry, last_word=f"{entry.last_word}. {SPAM}") if entry in shown else entry for entry in feed
            ]
            self.world.serve(blog.address, entries, title=blog.name, site=blog.name)
            self.world.poll(blog)

    # Changes of address

    @rule(number=NTH, by=st.sampled_from(["staff", "list", "owner"]))
    def move(self, number, by):
        for blog in self.blogs(number, "active", on_trial=False):
            self._give_address(blog, self.world.new_address(), by)
            self._poll(blog)

    @rule(number=NTH)
    def ask_to_move_to_another_host_until_it_is_accepted(self, number):
        for blog in self.blogs(number, "active", on_trial=False):
            owner = self.world.as_owner_of(blog)
            path = f"me/blogs/{blog.id}/"
            for answer in ("withdraw", "decline_move", "accept_move"):
                owner.expect(202, "PATCH", f"blogs/{blog.id}/", {"feed_url": f"https://{blog.name}.example/feed"})
                if answer == "withdraw":
                    owner.expect(200, "PATCH", path, {"wanted_feed_url": None})
                else:
                    self.world.press(answer, blog)
                claim = owner.get(path)
                assert claim["wanted_feed_url"] is None
                assert claim["verified"] == (answer != "accept_move")
                assert (claim["last_move"] is None) == (answer == "withdraw")
            # That host is made up, so the blog moves on before anything polls it.
            self._give_address(blog, self.world.new_address(), "staff")
            self._poll(blog)

    @rule(number=NTH, by=st.sampled_from(["staff", "list"]), is_a_planet=YES_OR_NO)
    def give_a_strangers_feed(self, number, by, is_a_planet):
        for blog in self.blogs(number, "active", on_trial=False):
            own = self.world.new_entry(blog.name)
            self._publish(blog.name, own, is_polled=True)
            shared = replace(own, last_word="planets") if is_a_planet else self.world.stock_entry(blog.name)
            entries = [self.world.new_entry("stranger"), shared]
            own_address = blog.address
            address = self.world.new_address()
            self.world.serve(address, entries, title="Stranger", site="stranger")
            self._give_address(blog, address, by)
            blog.own_address = own_address
            blog.site = "stranger"
            self.world.poll(blog)
            self.model.store(blog, entries)

    @rule(number=NTH, by=st.sampled_from(["staff", "list"]), is_undone=YES_OR_NO)
    def correct_the_address(self, number, by, is_undone):
        for blog in self.blogs(number, "active", on_trial=True):
            self._give_address(blog, blog.own_address if is_undone else self.world.new_address(), by)
            blog.own_address = ""
            blog.site = blog.name
            for post in self.model.posts_of(blog):
                post.is_stray |= post.came_on_trial
                post.came_on_trial = False
            self._poll(blog)

    # Archives, lists and time

    @rule(number=NTH)
    def load(self, number):
        for blog in self.blogs(number, "active", "paused", "hidden"):
            entries = [self.world.new_entry(blog.name), self.world.new_entry(blog.name, is_old=True)]
            self.world.load(blog, entries)
            self.model.store(blog, entries, archived=True)

    @rule(number=NTH)
    def apply_a_list_that_lacks_one(self, number):
        for left_out in self.blogs(number):
            self._apply([blog for blog in self.model.blogs.values() if blog is not left_out])

    @rule()
    def drop_old_posts(self):
        self.site_settings.KEEP_POSTS_DAYS = 30
        self.model.drops_old_posts = True
        self.has_changed = True
        retention.prune_hourly(timezone.now())
        self.model.posts = [post for post in self.model.posts if not post.article.is_old]

    @rule()
    def wait_ten_minutes(self):
        self.world.end_the_delays()
        self.are_delays_over = True
        self.has_changed = True

    # Staff

    @rule(number=NTH, by_asking=YES_OR_NO)
    def join(self, number, by_asking):
        for name in self._chosen(number, [name for name in NAMES if name not in self.model.blogs]):
            self._join(name, by_asking)

    @rule(number=NTH, button=st.sampled_from(["hide", "pause", "hold"]))
    def stop_a_blog(self, number, button):
        statuses = {"hide": ("active", "pending", "held", "paused"), "pause": ("active", "held"), "hold": ("active",)}
        for blog in self.blogs(number, *statuses[button]):
            self.world.press(button, blog)
            self.model.note_decision_on(blog)
            if button == "hold":
                blog.statuses[-1] = "held"
            else:
                blog.statuses.append({"hide": "hidden", "pause": "paused"}[button])

    @rule(number=NTH)
    def let_a_blog_go_on(self, number):
        for blog in self.blogs(number, "pending", "held", "paused", "hidden"):
            buttons = {"pending": "approve", "held": "release", "paused": "resume", "hidden": "restore"}
            button = buttons[blog.status]
            self.world.press(button, blog)
            self.model.note_decision_on(blog)
            blog.statuses = blog.statuses[:-1] or ["active"]
            if button == "restore" and blog.in_list == "dropped":
                blog.in_list = ""
            for post in self.model.posts_of(blog):
                post.is_held &= button != "release" or post.is_suspected

    @rule(number=NTH)
    def remove_a_blog(self, number):
        for blog in self.blogs(number):
            self.world.staff.expect(204, "DELETE", f"blogs/{blog.id}/")
            self.model.note_decision_on(blog)
            self.addresses[blog.name] = blog.own_address or blog.address
            self.model.posts = [post for post in self.model.posts if post.blog is not blog]
            del self.model.blogs[blog.name]

    @rule(number=NTH)
    def hide(self, number):
        for post in self.posts(number, lambda post: not self.model.decision_on(post)):
            self.world.staff.expect(200, "PATCH", f"posts/{post.id}/", {"hidden": True})
            self.model.take_down(post, erase=False)

    @rule(number=NTH)
    def erase(self, number):
        for post in self.posts(number, lambda post: not self.model.is_erased(post)):
            self.world.staff.expect(204, "DELETE", f"posts/{post.id}/")
            self.model.take_down(post, erase=True)

    @rule(number=NTH)
    def restore(self, number):
        model = self.model

        def is_hidden(post):
            is_by_rule = (post.is_stray or model.decisions_reaching(post)) and not (post.is_held or post.is_retracted)
            return (model.decision_on(post) or is_by_rule) and not model.is_erased(post)

        for post in self.posts(number, is_hidden):
            status = 200
            reaching = model.decisions_reaching(post)
            if decision := model.decision_on(post):
                model.decisions.remove(decision)
            elif any(not decision.is_erasure and decision.post in model.posts for decision in reaching):
                status = 409  # it is the original that has to be restored
            else:
                post.is_stray = False
                for decision in reaching:
                    decision.spared.append(post)
            self.world.staff.expect(status, "PATCH", f"posts/{post.id}/", {"hidden": False})

    @rule(number=NTH)
    def hide_a_new_post_for_a_moment(self, number):
        for blog in self.blogs(number, "active", on_trial=False):
            self._publish(blog.name, self.world.new_entry(blog.name), is_polled=True)
            self.the_site_is_as_the_model_says()
            post = self.model.posts[-1]
            self.world.staff.expect(200, "PATCH", f"posts/{post.id}/", {"hidden": True})
            self.world.staff.expect(200, "PATCH", f"posts/{post.id}/", {"hidden": False})
            self.delayed_audience.waiting.discard(post.id)
            self.wait_ten_minutes()

    @rule(number=NTH, button=st.sampled_from(["release", "hide_as_spam"]))
    def decide_on_spam(self, number, button):
        for post in self.posts(number, lambda post: post.is_suspected and not self.model.decision_on(post)):
            self._decide_on_spam(post, button)

    @rule(number=NTH, button=st.sampled_from(["hide", "dismiss"]))
    def answer_reports(self, number, button):
        for post in self.posts(number, lambda post: post.reports and self.model.is_public(post)):
            self._answer_reports(post, button)

    @rule(word=WORD)
    def filter_the_site(self, word):
        self.world.set_site_filter(word)
        self.model.site_exclude = word
        self.has_changed = True

    # Owners

    @rule(number=NTH, word=WORD, by_owner=YES_OR_NO)
    def filter_and_rename(self, number, word, by_owner):
        for blog in self.blogs(number, "active", "paused"):
            caller = self.world.as_owner_of(blog) if by_owner else self.world.staff
            caller.expect(200, "PATCH", f"blogs/{blog.id}/", {"exclude": word, "name": f"{blog.name} {word}"})
            blog.exclude = word

    @rule(number=NTH, name=st.sampled_from(["read_pages", "excerpt_only", "announce"]))
    def flip_a_switch(self, number, name):
        for blog in self.blogs(number, "active", "paused"):
            setattr(blog, name, not getattr(blog, name))
            self.world.as_owner_of(blog).expect(200, "PATCH", f"blogs/{blog.id}/", {name: getattr(blog, name)})

    @rule(number=NTH, language=st.sampled_from(["", "si"]))
    def correct_a_language(self, number, language):
        for post in self.posts(number, lambda post: post.blog.is_public and not self.model.is_erased(post)):
            self.world.as_owner_of(post.blog).expect(200, "PATCH", f"posts/{post.id}/", {"language": language})
            post.language = language

    @rule(number=NTH)
    def retract_or_reinstate(self, number):
        def is_the_owners(post):
            is_hidden = self.model.decision_on(post) or self.model.decisions_reaching(post)
            return post.blog.is_public and not (is_hidden or post.is_held or post.is_stray)

        for post in self.posts(number, is_the_owners):
            post.is_retracted = not post.is_retracted
            self.model.retracted ^= {(post.blog.name, post.article)}
            self.world.as_owner_of(post.blog).expect(200, "PATCH", f"posts/{post.id}/", {"hidden": post.is_retracted})

    @rule(number=NTH)
    def leave(self, number):
        for blog in self.blogs(number, "active", "paused"):
            self.world.as_owner_of(blog).expect(204, "DELETE", f"blogs/{blog.id}/")
            blog.statuses.append("hidden")

    # A reader

    @rule(number=NTH, button=st.sampled_from(["", "dismiss", "hide"]))
    def report(self, number, button):
        for post in self.posts(number, lambda post: True):
            reason = "spam" if post.article.is_spam else "off_topic"
            assert self.world.report(post, reason) == (202 if self.model.is_public(post) else 404)
            if self.model.is_public(post):
                post.reports.append(reason)
                if button:
                    self._answer_reports(post, button)

    @rule()
    def read_the_digests(self):
        self.digests = self.digests or checks.ids_in_digests(self.world.public)

    @rule(number=NTH, is_read=YES_OR_NO)
    def mark_a_post(self, number, is_read):
        for post in self.posts(number, self.model.is_public):
            self.world.reader.post("me/read/" if is_read else "me/unread/", {"posts": [post.id]}, 204)
            post.is_read = is_read
            post.is_marked = True

    @rule(number=NTH, is_on=YES_OR_NO)
    def read_and_star_in_an_app(self, number, is_on):
        for post in self.posts(number, self.model.is_public):
            self.world.app.write("edit-tag", i=post.id, **{"a" if is_on else "r": [READ, STARRED]})
            post.is_read = is_on
            post.is_starred = is_on
            post.is_marked = True

    @rule(number=NTH)
    def dispute_a_mark_from_a_device_that_was_offline(self, number):
        for post in self.posts(number, lambda post: post.is_marked and self.model.is_public(post)):
            earlier = {"posts": [post.id], "at": self.world.start.isoformat()}
            self.world.reader.post("me/unread/" if post.is_read else "me/read/", earlier, 204)

    @rule(number=NTH)
    def mark_a_blog(self, number):
        for blog in self.blogs(number, "active", "held", "paused"):
            self.world.reader.post("me/read/", {"blog": blog.id}, 204)
            for post in self.model.public_posts():
                post.is_read |= post.blog is blog

    @rule(number=NTH, shows_the_code=YES_OR_NO)
    def follow_on_another_device_and_mark_all_that_is_followed(self, number, shows_the_code):
        for blog in self.blogs(number, "active", "held", "paused"):
            if blog.is_followed:
                continue
            devices = [self.world.reader, Api(new_reader())]
            blog.is_followed = True
            devices[1].expect(204, "PUT", f"me/following/{blog.id}/")
            showing, typing = reversed(devices) if shows_the_code else devices
            typing.post("readers/", {"code": showing.post("me/devices/")["code"]})
            self.world.reader.post("me/read/", {"all": True, "filter": {"following": True}}, 204)
            for post in self.model.public_posts():
                post.is_read |= post.blog.is_followed

    @invariant()
    def the_site_is_as_the_model_says(self):
        if not self.has_changed:
            return
        self.has_changed = False
        model = self.model
        api = self.world.public
        self.world.let_the_worker_finish()
        model.notice_authors()
        checks.nothing_is_destroyed_unasked(model)
        shown = checks.each_blog_shows_its_own_posts(model, api)
        checks.what_is_hidden_shows_nowhere(model, api)
        checks.each_article_shows_once_in_every_order(model, api, shown)
        checks.pages_add_only_what_they_may(model, api, shown)
        checks.only_public_posts_lend_words(api, shown)
        checks.totals_agree(model, api, shown)
        checks.applicants_hear_at_most_once_of_each_decision(model, self.mails)
        self.follower.agrees(shown)
        self._check_announcements(shown)
        checks.staff_are_asked_about_spam_and_reports(model)
        if self.digests:
            checks.past_digests_only_lose_posts(self.digests, api, shown)
        checks.the_reader_has_lost_nothing(model, self.world.reader)
        checks.the_app_agrees_with_the_site(model, self.world.app)
        if self.static_folder:
            assert_publishing_again_equals_publishing_afresh(self.static_folder)

    def _check_announcements(self, shown):
        self.prompt_audience.watch(shown)
        self.prompt_audience.hears_each_new_article_once(self.model, shown)
        self.delayed_audience.watch(shown)
        if self.are_delays_over:
            self.delayed_audience.hears_each_new_article_once(self.model, shown)
        self.are_delays_over = False

    def _blogs_to_break_into(self, number):
        blogs = [blog for blog in self.blogs(number, "active", on_trial=False) if not blog.has_had_spam_released]
        for blog in blogs:
            self._poll(blog)
        return blogs

    def _answer_reports(self, post, button):
        self.world.press(button, post, "reportedpost")
        if button == "hide":
            self.model.take_down(post, erase=False)
        post.reports.clear()

    def _decide_on_spam(self, post, button):
        if button:
            self.world.press(button, post, "post")
        if button == "release":
            post.is_held = False
            post.blog.has_had_spam_released = True
        elif button:
            self.model.take_down(post, erase=False)

    def _join(self, name, by_asking):
        address = self.addresses[name]
        self.world.serve(address, self.world.feeds[name], title=name, site=name)
        contact = f"{name}-{next(self.world.numbers)}@mail.example" if by_asking else ""
        if by_asking:
            self.world.public.post("submissions/", {"url": address, "contact": contact})
        else:
            self.world.staff.post("blogs/", {"url": address})
        blog_id = BlogRow.objects.get(feed_url=address).pk
        self.model.blogs[name] = Blog(name, blog_id, address, ["pending" if by_asking else "active"], site=name)
        self.model.blogs[name].contact = contact
        self._poll(self.model.blogs[name])

    def _publish(self, name, entry, is_polled):
        self.world.add_to_feed(name, entry)
        blog = self.model.blogs.get(name)
        if is_polled and blog and blog.status in ("active", "pending", "held") and not blog.own_address:
            self._poll(blog)

    def _poll(self, blog):
        self.world.serve(blog.address, self.world.feeds[blog.name], title=blog.name, site=blog.name)
        self.world.poll(blog)
        self.model.store(blog, self.world.feeds[blog.name])
        self.model.notice_authors()
        self.has_changed = True

    def _give_address(self, blog, address, by):
        if by == "list":
            listed = [other for other in self.model.blogs.values() if other is blog or other.in_list == "applied"]
            self._apply(listed)
            blog.address = address
            self._apply(listed)
        else:
            caller = self.world.as_owner_of(blog) if by == "owner" else self.world.staff
            caller.expect(200, "PATCH", f"blogs/{blog.id}/", {"feed_url": address})
            blog.address = address

    def _apply(self, blogs):
        listed = [blog for blog in blogs if "pending" not in blog.statuses]
        if not listed:
            return
        self.world.apply(listed)
        for blog in self.model.blogs.values():
            if blog in listed:
                if blog.in_list == "dropped":
                    blog.statuses.pop()
                blog.in_list = "applied"
            elif blog.in_list == "applied" and blog.is_public:
                blog.statuses.append("hidden")
                blog.in_list = "dropped"


@pytest.mark.parametrize("part", range(4))
def test_nothing_is_lost_where_features_meet(smtp, site, tmp_path, settings, monkeypatch, move_to_zone, part):
    move_to_zone(["UTC", "Asia/Colombo", "America/Santiago", "Asia/Kathmandu"][part])
    # Work on a whole blog then takes several transactions.
    monkeypatch.setattr(batches, "MAX_POSTS_PER_TRANSACTION", 3)
    monkeypatch.setattr(mark_folding, "MARKS_BETWEEN_FOLDS", 1)
    monkeypatch.setattr(limits, "CODES", replace(limits.CODES, count=10_000))  # every run is from one address
    monkeypatch.setattr(catching_up, "IMPORT_CHANGES", 10**6)  # The quick steps would be taken for an import.
    reindexing.reindex_posts()  # An earlier test may have flushed the state for which the vocabulary waits.
    runs = int(os.environ.get("STATE_MACHINE_RUNS", 8))
    seed = int(os.environ.get("STATE_MACHINE_SEED", 0))
    service = Recording(monkeypatch)
    publishes = part == 1  # Publishing twice after every step is too slow for all the parts.
    machine = hypothesis.seed(4 * seed + part)(lambda: SiteMachine(site, tmp_path, settings, smtp, service, publishes))
    # Shrinking a failure takes many minutes, so only a run by hand does it.
    phases = list(hypothesis.Phase) if "STATE_MACHINE_SHRINK" in os.environ else [hypothesis.Phase.generate]
    options = hypothesis.settings(max_examples=runs // 4, stateful_step_count=30, phases=phases, database=None)
    run_state_machine_as_test(machine, settings=options)
