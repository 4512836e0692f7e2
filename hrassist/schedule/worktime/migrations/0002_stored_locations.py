from django.apps.registry import Apps
from django.db import migrations

from hrassist.schedule.worktime import guessing


def add_locations(apps: Apps, schema_editor: object) -> None:
    records = apps.get_model("employees", "Employee").objects.values_list("location", "time_zone").distinct()
    location = apps.get_model("worktime", "Location")
    location.objects.bulk_create(
        [location(key=key, **fields) for key, fields in guessing.for_records(records).items()], ignore_conflicts=True
    )


class Migration(migrations.Migration):
    dependencies = [("worktime", "0001_initial")]

    operations = [migrations.RunPython(add_locations, migrations.RunPython.noop)]
