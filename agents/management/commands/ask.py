import json
from typing import Any

from django.core.management.base import BaseCommand, CommandParser
from rest_framework.utils.encoders import JSONEncoder

from agents import services
from agents.channels.api.serializers import RunSerializer
from agents.models import Run
from hrassist.access.logins.services import account_for
from hrassist.employees.lookup import find_employee
from hrassist.errors import Refusal


class Command(BaseCommand):
    help = "Ask one question as an employee, without a server. The conversation is stored like any other."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("question")
        parser.add_argument("--as", dest="employee_id", metavar="ID", required=True, help="who is asking")
        parser.add_argument("--choose", type=int, metavar="N", help="take this one of the choices that are offered")
        parser.add_argument("--json", dest="as_json", action="store_true", help="print the run as the API returns it")

    def handle(self, *args: Any, question: str, employee_id: str, as_json: bool, **options: Any) -> None:
        question = services.clean_message(question)
        employee = find_employee(employee_id)
        user = account_for(employee)
        if not user.is_active:
            raise Refusal(f"The account of {employee} is switched off.")
        run = services.ask(user, question)
        if options["choose"] is not None:
            run = services.choose_now(run, options["choose"])
        if as_json:
            self.stdout.write(json.dumps(RunSerializer(run).data, cls=JSONEncoder, indent=2))
        if run.status != Run.Status.DONE:
            raise Refusal(run.answer or "The question could not be answered.")
        if not as_json:
            self.stdout.write(_printable(_with_sources(run)))


def _with_sources(run: Run) -> str:
    lines = [run.answer, "", "Sources:"] if run.citations else [run.answer]
    for number, citation in enumerate(run.citations, 1):
        lines.append(f"[{number}] " + " › ".join(filter(None, (citation["document"], citation["section"]))))
        lines.append("    “" + " ".join(citation["quote"].split()) + "”")
    return "\n".join(lines)


def _printable(text: str) -> str:
    """Without control characters, by which a document could command the terminal."""
    return text.translate({code: None for code in (*range(0x20), *range(0x7F, 0xA0)) if chr(code) not in "\n\t"})
