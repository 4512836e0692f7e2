"""Made-up expenses that end today, so that questions about last month always have an answer."""

import csv
import random
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

from dateutil.relativedelta import relativedelta

from hrassist.employees.models import Employee

MONTHS = 14
DAYS_BETWEEN_EXPENSES = 12


def write(path: Path, merchants_file: Path, today: date) -> None:
    with merchants_file.open(encoding="utf-8", newline="") as file:
        merchants = list(csv.DictReader(file))
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["employee_id", "date", "merchant", "category", "amount", "currency"])
        for employee in Employee.objects.exclude(state=Employee.State.LEFT).order_by("employee_id"):
            chance = random.Random(employee.employee_id)
            first_day = max(today - relativedelta(months=MONTHS), employee.hire_date or date.min)
            day = today
            while (day := day - timedelta(days=chance.randrange(1, 2 * DAYS_BETWEEN_EXPENSES))) >= first_day:
                shop = chance.choice(merchants)
                amount = Decimal(chance.randint(100 * int(shop["low"]), 100 * int(shop["high"]))).scaleb(-2)
                rows.writerow(
                    [employee.employee_id, day, shop["merchant"], shop["category"], amount, employee.pay_currency]
                )
