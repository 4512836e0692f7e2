from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("agents", "0006_any_kind_of_proposal"),
    ]

    operations = [
        migrations.AddField(
            model_name="conversation",
            name="erased_people",
            field=models.TextField(blank=True, db_default="", default=""),
        ),
        migrations.AddField(
            model_name="conversation",
            name="released_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
    ]
