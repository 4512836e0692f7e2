import re
from typing import Any

from django.db import migrations

SICKNESS = re.compile(r"\b(?:sick|ill(?:ness)?\b|medical leave|krank|maladie|enferm|ziek)", re.I)
# The names by which leave could be asked for afterwards.
UNPLANNED = re.compile(r"\b(?:medical|bereave|compassion|emergenc)", re.I)


def add_kinds(apps: Any, schema_editor: Any) -> None:
    database = schema_editor.connection.alias
    requests = apps.get_model("leave", "LeaveRequest").objects.using(database)
    columns = apps.get_model("employees", "Column").objects.using(database)
    for column in (columns.filter(kind="leave") | columns.filter(pk__in=requests.values("leave_type"))).order_by("pk"):
        kind = (
            apps.get_model("leave", "LeaveKind")
            .objects.using(database)
            .create(
                key=column.key,
                label=column.label,
                balance=column,
                is_sickness=bool(SICKNESS.search(column.label)),
                is_unplanned=bool(UNPLANNED.search(column.label)),
            )
        )
        requests.filter(leave_type=column).update(kind=kind)


class Migration(migrations.Migration):
    dependencies = [("leave", "0002_kinds")]
    operations = [migrations.RunPython(add_kinds, migrations.RunPython.noop)]
