"""Each clause of handbooks.txt, from import to answer. The reading and the search are taken as given."""

import re
from datetime import timedelta
from decimal import Decimal
from pathlib import Path

import pytest
from django.utils import timezone

from hrassist.employees.models import Employee
from hrassist.system import generations
from tests.agents.tools.calculator.asking import ask

pytestmark = pytest.mark.usefixtures("keywords_only")


def cases():
    for block in Path(__file__).with_name("handbooks.txt").read_text("utf-8").split("\n\n")[1:]:
        heading, text, *questions = block.strip().split("\n")
        pairs = [line.removeprefix("? ").rsplit(" = ", 1) for line in questions]
        yield pytest.param(
            heading[:3], f"# Handbook\n\n## {heading[4:]}\n\n{text.replace('~', chr(10))}\n", pairs, id=heading
        )


@pytest.mark.parametrize(("currency", "document", "pairs"), list(cases()))
def test_a_clause_gives_the_right_sum_or_none(library, cast, currency, document, pairs):
    hired = timezone.localdate() - timedelta(days=2380)
    Employee.objects.update(pay=Decimal(62400), pay_period="year", pay_currency=currency, hire_date=hired)
    cast.employee.balances.filter(leave_type__key="annual_leave").update(amount=14)
    cast.employee.refresh_from_db()
    generations.advance(generations.EMPLOYEES)
    library.publish(document)

    replies = [ask(cast.employee, question).reply for question, _ in pairs]

    results = [re.search(r"\*\*([\d,.]+ \w+)", reply) for reply in replies]
    assert [found[1] if found else "none" for found in results] == [result for _, result in pairs], replies
    assert all(len(reply) <= 900 for reply in replies)
