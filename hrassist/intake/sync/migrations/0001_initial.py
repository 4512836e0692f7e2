import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Source",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100, unique=True, verbose_name="name")),
                (
                    "kind",
                    models.CharField(
                        choices=[("employees", "Employees"), ("balances", "Leave balances"), ("expenses", "Expenses")],
                        default="employees",
                        max_length=10,
                        verbose_name="the files hold",
                    ),
                ),
                ("root", models.CharField(max_length=500, verbose_name="location")),
                ("folder", models.CharField(blank=True, max_length=300, verbose_name="folder")),
                ("pattern", models.CharField(default="*.csv", max_length=100, verbose_name="file names")),
                (
                    "interval_minutes",
                    models.PositiveIntegerField(
                        choices=[
                            (5, "Every 5 minutes"),
                            (15, "Every 15 minutes"),
                            (60, "Every hour"),
                            (360, "Every 6 hours"),
                            (1440, "Every day"),
                        ],
                        default=60,
                        verbose_name="look for files",
                    ),
                ),
                ("lists_everyone", models.BooleanField(default=False, verbose_name="each file lists everyone")),
                ("currency", models.CharField(blank=True, max_length=3, verbose_name="currency")),
                (
                    "date_order",
                    models.CharField(
                        blank=True,
                        choices=[("dmy", "Day first"), ("mdy", "Month first")],
                        max_length=3,
                        verbose_name="dates",
                    ),
                ),
                (
                    "decimal_mark",
                    models.CharField(
                        blank=True, choices=[(".", "1,234.50"), (",", "1.234,50")], max_length=1, verbose_name="numbers"
                    ),
                ),
                ("paused", models.BooleanField(default=False, verbose_name="paused")),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("checked_at", models.DateTimeField(blank=True, null=True, verbose_name="last checked")),
                ("note", models.TextField(blank=True)),
                ("failure", models.TextField(blank=True)),
                ("listed_ids", models.JSONField(blank=True, default=list)),
            ],
            options={
                "verbose_name": "sync source",
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("lists_everyone", True)), fields=("lists_everyone",), name="one_full_list"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Result",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="when")),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("imported", "Imported"),
                            ("same", "Same as before"),
                            ("refused", "Refused"),
                            ("failed", "Failed"),
                            ("waiting", "Waiting for HR"),
                            ("approved", "Approved, about to be imported"),
                            ("rejected", "Rejected"),
                            ("superseded", "Superseded"),
                        ],
                        max_length=10,
                        verbose_name="outcome",
                    ),
                ),
                ("file", models.CharField(blank=True, max_length=1024, verbose_name="file")),
                ("modified_at", models.DateTimeField(blank=True, null=True)),
                ("stamp", models.CharField(blank=True, max_length=64)),
                ("digest", models.CharField(blank=True, max_length=64)),
                ("summary", models.TextField(verbose_name="result")),
                ("notices", models.JSONField(blank=True, default=list)),
                ("leavers", models.JSONField(blank=True, default=dict)),
                (
                    "decided_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="results", to="sync.source"
                    ),
                ),
            ],
            options={
                "verbose_name": "sync result",
            },
        ),
    ]
