from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("employees", "0003_defaults"),
    ]

    operations = [
        migrations.AlterField(
            model_name="employee",
            name="leaving_date",
            field=models.DateField(blank=True, null=True, verbose_name="leaving date"),
        ),
    ]
