from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("cases", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="case",
            name="kept_from",
            field=models.ManyToManyField(related_name="cases_closed_to", to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name="case",
            name="report_until",
            field=models.DateTimeField(blank=True, null=True),
        ),
    ]
