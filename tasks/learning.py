"""Defines the tasks of the `learning` queue, which work on what is already stored and which no reader waits for."""

from celery import shared_task

from aggregator.operations import retention
from aggregator.store.learning import rounds, vocabulary
from aggregator.store.posts import categories, clicks, mentions, reindexing, resanitising
from tasks.recent_changes import RecentChanges


@shared_task(has_work=RecentChanges())
def record_links() -> None:
    """Records the links in new and changed posts."""
    mentions.update_links()


@shared_task(has_work=RecentChanges())
def update_vocabulary() -> None:
    """Records the words of new and changed posts, for suggestions."""
    vocabulary.update_vocabulary()


@shared_task(has_work=rounds.is_due)
def learn_from_posts() -> None:
    """Learns categories and stories from new and changed posts."""
    rounds.learn_if_due()


@shared_task(has_work=categories.is_rebuilding)
def rebuild_categories() -> None:
    """Categorises every post again after the categories' rules have changed."""
    categories.rebuild()


@shared_task
def update_blog_spice() -> None:
    """Works out each blog's spice from readers' clicks."""
    clicks.update_blog_spice()


@shared_task
def reindex_posts() -> None:
    """Indexes stored posts again after an upgrade has changed how words are indexed."""
    reindexing.reindex_posts()


@shared_task
def resanitise_posts() -> None:
    """Sanitises stored posts again after an upgrade has changed the sanitiser."""
    resanitising.resanitise_posts()


@shared_task
def prune_old_rows() -> None:
    """Deletes the rows and files that are past their retention."""
    retention.prune()
