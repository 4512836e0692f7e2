import re
from typing import Any

from django.db import migrations

THEIR_MANAGER = re.compile(r"\b(my|our) (\w+ )?(manager|boss|supervisor|team lead(er)?)\b")


def keep_closed(apps: Any, schema_editor: Any) -> None:
    """Naming someone used to close an ordinary case to them. It stays closed, unless they own it or have answered."""
    staff = list(apps.get_model("accounts", "User").objects.filter(role_grants__role__in=["hr", "auditor"]).distinct())
    employees = apps.get_model("employees", "Employee").objects
    records = {record.user_id: record for record in employees.filter(user__in=staff)}
    for case in apps.get_model("cases", "Case").objects.filter(conversation__is_confidential=False).iterator():
        reporter = case.conversation.user_id
        texts = list(case.messages.filter(is_from_hr=False).values_list("text", flat=True))
        if case.transcript_until:
            texts += case.conversation.runs.filter(created_at__lte=case.transcript_until).values_list("text", flat=True)
        text = "\n".join(texts).lower()
        involved = {reporter, case.owner_id, *case.messages.values_list("author", flat=True)}
        for user in staff:
            record = records.get(user.pk)
            marks = {user.email, *re.findall(r"[^\W\d_]{2,}", f"{user.name} {record.name if record else ''}")}
            if record:
                marks |= {record.email, "" if record.employee_id.isdigit() else record.employee_id}
            marks = {mark.lower() for mark in marks} - {"", "hr", "the", "team", "admin", "administrator"}
            is_named = any(re.search(rf"(?<!\w){re.escape(mark)}(?!\w)", text) for mark in marks)
            if record and THEIR_MANAGER.search(text):
                is_named |= employees.filter(user=reporter, manager=record).exists()
            if is_named and user.pk not in involved:
                case.kept_from.add(user)


class Migration(migrations.Migration):
    dependencies = [
        ("cases", "0002_confidential_matters"),
        ("accounts", "0009_first_email"),
        ("agents", "0005_confidential_index"),
        ("employees", "0001_initial"),
    ]

    operations = [migrations.RunPython(keep_closed, migrations.RunPython.noop)]
