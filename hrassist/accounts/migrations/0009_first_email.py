from typing import Any

from django.db import migrations, models


def remember_addresses(apps: Any, schema_editor: Any) -> None:
    """Until now no import changed an account's own address, so it is still the first."""
    apps.get_model("accounts", "User").objects.update(first_email=models.F("email"))


class Migration(migrations.Migration):
    dependencies = [("accounts", "0008_confidential_matters")]

    operations = [migrations.RunPython(remember_addresses, migrations.RunPython.noop)]
