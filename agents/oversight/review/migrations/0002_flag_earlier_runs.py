from typing import Any

from django.db import migrations

from agents.oversight.review import flags


def flag_earlier_runs(apps: Any, schema_editor: Any) -> None:
    flags.note_all(apps.get_model("agents", "Step"), apps.get_model("review", "Flag"))


class Migration(migrations.Migration):
    dependencies = [("review", "0001_initial")]

    operations = [migrations.RunPython(flag_earlier_runs, migrations.RunPython.noop)]
