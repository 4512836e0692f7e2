from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("accounts", "0002_password_link")]

    operations = [
        migrations.AddField(
            model_name="user", name="password_via_hr", field=models.BooleanField(default=False, editable=False)
        ),
    ]
