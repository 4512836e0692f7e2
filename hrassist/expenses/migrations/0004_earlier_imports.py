"""Give the stored expenses an import each, so that they can be undone."""

from typing import Any

from django.db import migrations


def name_sources(apps: Any, schema_editor: Any) -> None:
    imports, expenses = (
        apps.get_model("expenses", "ExpenseImport").objects,
        apps.get_model("expenses", "Expense").objects,
    )
    if not (count := expenses.count()):
        return
    entries = apps.get_model("audit", "AuditContent").objects.filter(entry__event="expenses.imported").order_by("pk")
    files = [(details, at) for details, at in entries.values_list("details", "entry__at") if details.get("added")]
    # Each import appended its rows, so the audit trail's counts divide them up, unless some have been erased since.
    if sum(details["added"] for details, _ in files) != count:
        expenses.update(source=imports.create(filename="Imported before the upgrade", added=count))
        return
    previous = 0
    for details, at in files:
        later = expenses.filter(pk__gt=previous)
        previous = later.order_by("pk").values_list("pk", flat=True)[details["added"] - 1]
        source = imports.create(filename=details.get("file", "")[:255], imported_at=at, added=details["added"])
        later.filter(pk__lte=previous).update(source=source)


class Migration(migrations.Migration):
    dependencies = [("expenses", "0003_imports"), ("audit", "0002_seals")]

    operations = [migrations.RunPython(name_sources, migrations.RunPython.noop)]
