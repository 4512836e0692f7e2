from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("leave", "0003_kinds_of_balances")]
    operations = [
        migrations.AlterField(
            model_name="leaverequest",
            name="kind",
            field=models.ForeignKey(on_delete=models.PROTECT, related_name="requests", to="leave.leavekind"),
        ),
    ]
