from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("sync", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="result",
            name="holds",
            field=models.JSONField(blank=True, db_default=[], default=list),
        ),
        migrations.AddField(
            model_name="source",
            name="listed_fields",
            field=models.JSONField(blank=True, db_default=[], default=list),
        ),
    ]
