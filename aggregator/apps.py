from django.apps import AppConfig
from django.db.models.signals import post_migrate, pre_migrate

from aggregator.operations import last_ids


class AggregatorConfig(AppConfig):
    name = "aggregator"

    def ready(self) -> None:
        pre_migrate.connect(last_ids.note_before_migrating, sender=self)
        post_migrate.connect(last_ids.put_back_after_migrating, sender=self)
