from typing import Any

from django.db import migrations
from django.db.models import OuterRef, Subquery, Value
from django.db.models.functions import Coalesce


def file_again(apps: Any, schema_editor: Any) -> None:
    """An unanswered question took its topic from the last agent tried, and now takes it from the first."""
    steps = apps.get_model("agents", "Step").objects.filter(run=OuterRef("run")).order_by("number")
    first = steps.exclude(agent__in=["screen", "director", "supervisor", "validator"]).values("agent")[:1]
    facts = apps.get_model("dashboard", "Fact").objects.exclude(result="answered").exclude(topic="")
    facts.exclude(topic__startswith="document:").update(topic=Coalesce(Subquery(first), Value("")))


class Migration(migrations.Migration):
    dependencies = [("dashboard", "0001_initial")]

    operations = [migrations.RunPython(file_again, migrations.RunPython.noop)]
