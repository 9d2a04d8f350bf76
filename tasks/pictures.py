"""Defines the task of the `pictures` queue, which makes the front page's thumbnails before anyone asks for them."""

from celery import shared_task

from aggregator.store.pictures import thumbnails
from tasks.recent_changes import RecentChanges


@shared_task(has_work=RecentChanges())
def prepare_thumbnails() -> None:
    """Makes the thumbnails of the front page."""
    thumbnails.prepare_front_page()
