from collections import Counter
from typing import Any

from django.core.management.base import BaseCommand, CommandParser
from django.urls import reverse

from agents.oversight.replays import services
from agents.oversight.replays.models import Comparison, Replay
from hrassist.errors import Refusal

Finding = Comparison.Finding


class Command(BaseCommand):
    help = "Answer the reviewed questions again, without side effects, and count what changed."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--resume", action="store_true", help="finish the latest unfinished replay")
        parser.add_argument("--check", action="store_true", help="fail if a right answer differs, or one fails")

    def handle(self, *args: Any, resume: bool, check: bool, **options: Any) -> None:
        if not resume:
            replay = services.start(actor=None, in_background=False)
        elif unfinished := Replay.objects.exclude(status=Replay.Status.DONE).order_by("-status", "-pk").first():
            replay = unfinished
            services.resume(replay, actor=None, in_background=False)
        else:
            raise Refusal("There is no unfinished replay.")
        try:
            while services.compare_next(replay.pk):
                pass
        except KeyboardInterrupt:
            services.pause(replay, actor=None)
        replay.refresh_from_db()
        # Only counts: the answers are for those who may review them, in the admin.
        counts = Counter(replay.comparisons.values_list("finding", flat=True))
        for finding in sorted(counts):
            self.stdout.write(f"{Finding(finding).label}: {counts[finding]}")
        self.stdout.write(f"See what changed at {reverse('admin:regression_replay_change', args=[replay.pk])}")
        if replay.status != Replay.Status.DONE:
            raise Refusal(f"{replay.note or 'The replay is paused.'} Continue with --resume.")
        if check and (counts[Finding.RIGHT_DIFFERS] or counts[Finding.FAILED]):
            raise Refusal("An answer that was right now differs, or a question could not be answered.")
