from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("employees", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="StatusWord",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=200, unique=True)),
                ("word", models.CharField(max_length=100, verbose_name="status in the file")),
                (
                    "state",
                    models.CharField(
                        blank=True,
                        choices=[("active", "active"), ("on_leave", "on leave"), ("left", "left")],
                        max_length=8,
                        verbose_name="means",
                    ),
                ),
            ],
            options={
                "verbose_name": "status word",
            },
        ),
        migrations.AddField(
            model_name="employee",
            name="activity",
            field=models.CharField(blank=True, db_default="", max_length=100, verbose_name="status in the HR system"),
        ),
        migrations.AddField(
            model_name="employee",
            name="leaving_date",
            field=models.DateField(blank=True, null=True, verbose_name="last day"),
        ),
        migrations.AddField(
            model_name="employee",
            name="state",
            field=models.CharField(
                choices=[("active", "active"), ("on_leave", "on leave"), ("left", "left")],
                db_default="active",
                default="active",
                max_length=8,
                verbose_name="state",
            ),
        ),
    ]
