from typing import Any

from django.db import migrations, models

import policies.fields


def keep_vectors_in_their_rows(apps: Any, schema_editor: Any) -> None:
    """By default PostgreSQL moves a long vector to a side table, which costs every search a lookup for each row."""
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.execute("ALTER TABLE policies_embedding ALTER COLUMN vector SET STORAGE MAIN")


class Migration(migrations.Migration):
    dependencies = [("policies", "0005_version_titles")]

    # Vectors of whole passages are of no use for windows. The periodic task embeds the library again.
    operations = [
        migrations.DeleteModel(name="Embedding"),
        migrations.CreateModel(
            name="Embedding",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("model", models.CharField(max_length=300)),
                ("dimensions", models.PositiveSmallIntegerField()),
                ("digest", models.CharField(max_length=64)),
                ("window", models.PositiveIntegerField()),
                ("vector", policies.fields.HalfVectorField()),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("model", "dimensions", "digest", "window"), name="one_vector_per_window"
                    )
                ],
            },
        ),
        migrations.RunPython(keep_vectors_in_their_rows, migrations.RunPython.noop),
    ]
