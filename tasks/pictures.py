"""Defines the tasks of the `pictures` queue, which make thumbnails before anyone asks for them."""

from celery import shared_task

from aggregator.store.pictures import backlog, thumbnails
from tasks.recent_changes import RecentChanges


@shared_task(has_work=RecentChanges())
def prepare_thumbnails() -> None:
    """Makes the thumbnails of the front page."""
    thumbnails.prepare_front_page()


@shared_task(has_work=backlog.any_due)
def measure_pictures() -> None:
    """Finds the size and colour of the posts' pictures, a few at a time and the newest first."""
    backlog.measure_some()
