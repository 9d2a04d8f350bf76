from functools import partial
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from aggregator.core.db.statistics import refresh_statistics
from aggregator.intake.archives.loading import MAX_PROBLEMS_SHOWN, load
from aggregator.management.progress import progress
from aggregator.operations.startup import PreparedCommand
from aggregator.store.mirror import refuse_on_mirror
from aggregator.store.posts import articles, indexing


class Command(PreparedCommand):
    help = "Stores an archive's posts under their blogs: JSON Lines, a Venus cache folder, or a planet's own feed."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="an archive's file or folder")
        parser.add_argument("--add", action="store_true", help="add the blogs that are not here, as paused ones")

    def handle(self, *args: Any, paths: list[Path], add: bool, **options: Any) -> None:
        refuse_on_mirror()
        indexing.prepare_for_bulk_indexing()
        loaded = load(paths, partial(progress, "posts"), adds_blogs=add)
        articles.reconcile_waiting()
        refresh_statistics()
        lines = [f"skipped {where}: {why}" for where, why in loaded.first_unusable]
        lines += [f"not used: {key}, in {count} posts" for key, count in loaded.unused_keys.items()]
        lines += [
            f"no such blog: {blog}, with {count} posts"
            for blog, count in loaded.strangers.most_common(MAX_PROBLEMS_SHOWN)
        ]
        posts_of_other_blogs = loaded.strangers.total()
        if posts_of_other_blogs:
            lines.append(f"{len(loaded.strangers)} blogs are not here. Add them first, or pass --add.")
        lines.append(f"{loaded.counts}, {loaded.unusable} skipped, {posts_of_other_blogs} of other blogs")
        self.stdout.write("\n".join(lines))
        if not (loaded.counts.added or loaded.counts.known):
            raise CommandError("No post was loaded.")
