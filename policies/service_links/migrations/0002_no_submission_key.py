from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("errands", "0001_initial")]

    operations = [
        migrations.RemoveConstraint(model_name="submission", name="one_submission_per_key"),
        migrations.RemoveField(model_name="submission", name="key"),
    ]
