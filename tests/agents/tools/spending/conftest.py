from datetime import date
from decimal import Decimal
from uuid import uuid4

import pytest
from django.utils import timezone

from agents import services
from hrassist.expenses.models import Expense
from hrassist.system import generations

LEDGER = """
employee  2025-03-10  Aer Lingus    Air Travel         200.00  EUR
employee  2025-08-02  Aer Lingus    Air Travel         150.00  EUR
employee  2026-01-15  Aer Lingus    Air Travel         310.10  EUR
employee  2026-02-03  Premier Inn   Accommodation      120.20  EUR
employee  2026-03-09  Bolt          Taxi & Rail         18.40  EUR
employee  2026-05-20  Bolt          Taxi & Rail         21.60  EUR
employee  2026-05-21  Bolt Food     Subsistence         14.00  EUR
employee  2026-06-11  FreeNow       Taxi & Rail         33.00  EUR
employee  2026-07-01  Nando's       Subsistence         26.50  EUR
employee  2026-09-14  Ryanair       Air Travel          89.99  EUR
employee  2026-10-02  JetBrains     Software Licences  249.00  EUR
manager   2026-02-04  Premier Inn   Accommodation      400.00  EUR
manager   2026-09-30  Nando's       Subsistence         61.00  EUR
colleague 2026-04-04  Quillfeather  Legal Advice       999.00  GBP
colleague 2026-10-09  Ryanair       Air Travel          70.00  GBP
"""


@pytest.fixture
def spending(cast, monkeypatch):
    monkeypatch.setattr(timezone, "localdate", lambda *arguments: date(2026, 10, 15))
    for line in LEDGER.strip().splitlines():
        who, day, rest = line.split(maxsplit=2)
        merchant, category, amount, currency = (cell.strip() for cell in rest.split("  ") if cell)
        Expense.objects.create(
            employee=getattr(cast, who),
            date=day,
            merchant=merchant,
            category=category,
            amount=Decimal(amount),
            currency=currency,
            fingerprint=uuid4().hex,
        )
    generations.advance(generations.EXPENSES)


@pytest.fixture
def ask(cast, labelled):
    """`ask("manager", lines)` gives the last message's run. Each line is a message, labelled or plain."""

    def ask(who, lines):
        user = getattr(cast, who).user
        conversation = services.start_conversation(user)
        messages = [labelled(line) if " | " in line else line for line in lines.splitlines()]
        return [services.ask(user, message, conversation) for message in messages][-1]

    return ask
