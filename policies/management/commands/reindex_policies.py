import time
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError

from hrassist.errors import Refusal
from policies.passages import embeddings

REPORT_EVERY_SECONDS = 5


class Command(BaseCommand):
    help = "Finish indexing the policies with HRASSIST_EMBEDDING_MODEL now. If interrupted, it resumes where it was."

    def handle(self, *args: Any, **options: Any) -> None:
        self._reported_at = time.monotonic()
        try:
            added = embeddings.reindex(progress=self._report)
        except Refusal as refusal:
            raise CommandError(str(refusal)) from None
        noun = "passage" if added == 1 else "passages"
        self.stdout.write(f"Indexed {added:,} {noun} with {settings.EMBEDDING_MODEL}.")

    def _report(self, done: int, total: int) -> None:
        if time.monotonic() - self._reported_at >= REPORT_EVERY_SECONDS:
            self._reported_at = time.monotonic()
            self.stderr.write(f"{done:,} of {total:,} passages", style_func=str)
