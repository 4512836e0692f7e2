from typing import Any

from django.db import migrations

import hrassist.system.encryption


def encrypt_links(apps: Any, schema_editor: Any) -> None:
    calendars = apps.get_model("calendars", "Calendar").objects
    for pk, link in list(calendars.exclude(link="").values_list("pk", "link")):
        # No key opens plain text, so it is read as `Unreadable`; an ordinary string is encrypted when it is saved.
        calendars.filter(pk=pk).update(link="".join(link))


class Migration(migrations.Migration):
    dependencies = [("calendars", "0001_initial")]

    operations = [
        migrations.AlterField("calendar", "link", hrassist.system.encryption.EncryptedTextField(blank=True)),
        migrations.RunPython(encrypt_links, migrations.RunPython.noop),
    ]
