from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0007_sign_in"),
    ]

    operations = [
        migrations.AddField(
            model_name="user",
            name="first_email",
            field=models.CharField(blank=True, db_default="", default="", editable=False, max_length=254),
        ),
        migrations.AddField(
            model_name="user",
            name="handed_over_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
    ]
