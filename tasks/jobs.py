"""Everything that runs in the background, and how many seconds pass between its looks for work."""

from aggregator.discovery import rounds
from aggregator.members import emails
from aggregator.moderation import digest
from aggregator.operations import clock, retention
from aggregator.pictures import making
from aggregator.poll_queue import spending
from aggregator.polling import deletions, loop
from aggregator.posts import articles, categories, clicks, mentions, reindexing, resanitising, sifting
from aggregator.site.mirror import is_mirror
from aggregator.sync import mirroring, snapshots, webhooks
from aggregator.websub import subscriptions
from api.front import warming
from tasks.beat import every

every(1, webhooks.deliver_due)
every(2, making.prepare_front_page)
every(2, snapshots.build_if_stale)
every(2, mentions.keep_links)
every(3, rounds.learn_if_due)
every(5, clock.heal)
every(5, reindexing.reindex_posts)
every(warming.EVERY / 4, warming.warm_responses)
every(20, clicks.update_blog_spice)
every(60, retention.prune)
every(60, digest.send_if_due)

if is_mirror():
    every(1, mirroring.catch_up)
else:
    every(1, loop.poll_due)
    every(1, deletions.check_missing_posts)
    every(2, subscriptions.subscribe_due)
    every(2, articles.settle_waiting)
    every(2, categories.rebuild)
    every(2, sifting.sift_waiting)
    every(10, resanitising.resanitise_posts)
    every(15, spending.keep_to_budget)
    every(60, emails.warn_owners)
