"""Everything that runs in the background, by the queue that it goes to."""

from functools import partial

from aggregator.intake.polling import deletions, loop
from aggregator.intake.websub import subscriptions
from aggregator.operations import clock, health, retention
from aggregator.operations.moderation import daily_email
from aggregator.outputs.sync import mirroring, snapshots, webhooks
from aggregator.people.members import emails
from aggregator.store.learning import rounds
from aggregator.store.mirror import is_mirror
from aggregator.store.pictures import thumbnails
from aggregator.store.poll_queue import spending
from aggregator.store.posts import articles, blog_work, categories, clicks, mentions, reindexing, resanitising
from api.gateway import warming
from tasks.ticks import Job, after_changes

QUEUES = {
    "polling": [Job(5, clock.heal, clock.was_ahead), Job(2, blog_work.finish, blog_work.any_waiting)],
    "pictures": [Job(2, thumbnails.prepare_front_page, after_changes())],
    "deliveries": [
        Job(1, webhooks.deliver_due, webhooks.any_waiting),
        Job(1, snapshots.build_if_stale, after_changes()),
        Job(warming.EVERY // 4, warming.warm_responses, warming.has_readers),
        Job(60, daily_email.send_if_due),
    ],
    "learning": [
        Job(2, mentions.keep_links, after_changes()),
        Job(3, rounds.learn_if_due, rounds.is_due),
        Job(20, clicks.update_blog_spice),
        Job(60, reindexing.reindex_posts),
        Job(60, retention.prune),
    ],
}

if is_mirror():
    QUEUES["polling"] += [Job(1, mirroring.catch_up)]
else:
    QUEUES["polling"] += [
        Job(1, loop.poll_due, loop.has_work),
        Job(2, deletions.check_missing_posts, deletions.any_due),
        Job(2, subscriptions.subscribe_due, subscriptions.any_due),
        Job(2, articles.reconcile_waiting, articles.any_waiting),
        Job(60, spending.keep_to_budget),
    ]
    QUEUES["deliveries"] += [Job(60, emails.warn_owners)]
    QUEUES["learning"] += [Job(2, categories.rebuild, categories.is_rebuilding), Job(60, resanitising.resanitise_posts)]

for queue, jobs in QUEUES.items():
    jobs.append(Job(60, partial(health.note_attended, queue, QUEUES)))
