"""Everything that runs in the background, and how often it looks for work."""

from aggregator import clock, digest, retention
from aggregator.pictures import making
from aggregator.polling import deletions, hubs, pacing, poller
from aggregator.posts import categories, clicks
from aggregator.sync import mirroring, snapshots, webhooks
from tasks.beat import every

every(1, poller.poll_due)
every(1, deletions.check_missing_posts)
every(1, webhooks.deliver_due)
every(1, mirroring.catch_up)
every(2, hubs.subscribe_due)
every(2, categories.rebuild)
every(2, making.prepare_front_page)
every(2, snapshots.build_if_stale)
every(5, clock.heal)
every(15, pacing.keep_to_budget)
every(20, clicks.season_blogs)
every(60, retention.prune)
every(60, digest.send_if_due)
