from typing import Any

from django.core.management import CommandError, CommandParser

from aggregator.feeds.topic_filters import TOPIC_RULE_NAMES
from aggregator.intake.joining import applying, sources
from aggregator.intake.joining.differences import Difference, difference
from aggregator.operations.moderation.trials import try_feeds
from aggregator.operations.startup import PreparedCommand
from aggregator.rules.blogrolls.results import BlogList, Fault
from aggregator.store.mirror import refuse_on_mirror

MAX_FAULTS_SHOWN = 20


class Command(PreparedCommand):
    help = "Makes the members equal to a list: it adds, changes, pauses and hides blogs, and deletes none."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", help="the list of blogs")
        parser.add_argument("--dry-run", action="store_true", help="print the difference, and try each new feed")
        parser.add_argument(
            "--force", action="store_true", help="apply the list even if it hides or moves over a fifth of the blogs"
        )

    def handle(self, *args: Any, file: str, dry_run: bool, force: bool, **options: Any) -> None:
        refuse_on_mirror()
        found = sources.read_file(file)
        faults = [f"{file}: {skipped}" for skipped in found.skipped if skipped.fault == Fault.LIST]
        if faults:
            raise CommandError("\n".join([*faults[:MAX_FAULTS_SHOWN], "Nothing was changed."]))
        for line in sources.remarks(found):
            self.stdout.write(f"{file}: {line}")
        wanted = difference(found)
        refusal = "" if force else applying.reason_to_refuse(wanted)
        if refusal and not dry_run:
            raise CommandError(f"{refusal} Nothing was changed. See which with --dry-run, and insist with --force.")
        if not dry_run:
            applying.apply(found, wanted)
        for line in applying.in_words(wanted):
            self.stdout.write(line)
        if dry_run:
            self.stdout.write(
                f"{refusal} That needs --force." if refusal else "Nothing was changed: this is a dry run."
            )
            self._try_feeds(found, wanted)

    def _try_feeds(self, found: BlogList, wanted: Difference) -> None:
        """Fetches the feeds that the list adds or moves, and fails if any is broken.

        A feed whose filter changes is tried too, but it is not new, so its troubles fail nothing.
        """
        moved = [kept.listed for kept in wanted.kept if kept.returns or kept.changes.keys() & {"feed_url", "paused"}]
        new = dict.fromkeys([*wanted.new, *moved])
        refiltered = [
            kept.listed for kept in wanted.kept if kept.changes.keys() & TOPIC_RULE_NAMES and kept.listed not in new
        ]
        trials = try_feeds(listed for listed in (*new, *refiltered) if not listed.paused)
        for trial in trials:
            for line in trial.lines():
                self.stdout.write(line)
        broken = [trial.listed.feed_url for trial in trials if trial.problem and trial.listed in new]
        broken += [skipped.where for skipped in applying.newly_skipped(found)]
        if broken:
            raise CommandError(f"Broken, and new in this list: {', '.join(broken)}")
