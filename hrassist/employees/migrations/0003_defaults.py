from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("employees", "0002_state"),
    ]

    operations = [
        migrations.AlterField(
            model_name="employee",
            name="activity",
            field=models.CharField(
                blank=True, db_default="", default="", max_length=100, verbose_name="status in the HR system"
            ),
        ),
    ]
