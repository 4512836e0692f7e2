from typing import Any

from django.db import migrations


def forget_misfiled(apps: Any, schema_editor: Any) -> None:
    """An unanswered question took its topic from the last agent tried. The periodic job counts these again."""
    facts = apps.get_model("dashboard", "Fact").objects
    facts.exclude(result="answered").exclude(topic="").exclude(topic__startswith="document:").delete()
    facts.filter(topic__in=["errands", "director"]).delete()


class Migration(migrations.Migration):
    dependencies = [("dashboard", "0001_initial")]

    operations = [migrations.RunPython(forget_misfiled, migrations.RunPython.noop)]
