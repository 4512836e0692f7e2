from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from hrassist.errors import Refusal
from policies.models import Document, RuleDrafting
from policies.rules.proposals import services


class Command(BaseCommand):
    help = "Have the language model draft rules for a document's unread formulas. HR must approve each draft."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("document", help="Its title, or the path it was imported from.")

    def handle(self, *args: Any, **options: Any) -> None:
        name = options["document"]
        found = list(Document.objects.filter(source=name) or Document.objects.filter(title__iexact=name))
        if not found:
            raise CommandError(f"No document has the title or path “{name}”.")
        if len(found) > 1:
            raise CommandError(f"Several documents have this title; name one of: {', '.join(d.source for d in found)}.")
        try:
            drafting = services.request(found[0], actor=None)
        except Refusal as refusal:
            raise CommandError(str(refusal)) from None
        services.run(drafting.pk)
        drafting.refresh_from_db()
        if drafting.status == RuleDrafting.Status.FAILED:
            raise CommandError(drafting.note)
        self.stdout.write(drafting.note)
