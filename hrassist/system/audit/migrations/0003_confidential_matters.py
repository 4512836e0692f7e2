from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("audit", "0002_seals"),
    ]

    operations = [
        migrations.CreateModel(
            name="HiddenEntry",
            fields=[
                (
                    "entry",
                    models.OneToOneField(
                        on_delete=models.PROTECT,
                        primary_key=True,
                        related_name="hidden",
                        serialize=False,
                        to="audit.auditentry",
                    ),
                ),
            ],
        ),
    ]
