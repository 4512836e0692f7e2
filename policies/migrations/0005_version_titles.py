from typing import Any

from django.db import migrations
from django.db.models import OuterRef, Subquery


def copy_titles(apps: Any, schema_editor: Any) -> None:
    titles = apps.get_model("policies", "Document").objects.filter(pk=OuterRef("document")).values("title")
    apps.get_model("policies", "Version").objects.update(title=Subquery(titles))


class Migration(migrations.Migration):
    dependencies = [("policies", "0004_audiences_and_dates")]

    operations = [migrations.RunPython(copy_titles, migrations.RunPython.noop)]
