from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("employees", "0004_leaving"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddIndex(
            model_name="employee",
            index=models.Index(fields=["unit", "name", "state", "imported_at"], name="employees_by_unit"),
        ),
        migrations.AddIndex(
            model_name="employee",
            index=models.Index(fields=["location", "name", "state", "imported_at"], name="employees_by_location"),
        ),
    ]
