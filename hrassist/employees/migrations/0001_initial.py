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
            name="Column",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=100, unique=True)),
                ("label", models.CharField(max_length=200, verbose_name="label")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("standard", "standard field"),
                            ("leave", "leave balance"),
                            ("text", "text"),
                            ("number", "number"),
                            ("date", "date"),
                        ],
                        max_length=10,
                        verbose_name="kind",
                    ),
                ),
                (
                    "unit",
                    models.CharField(
                        blank=True,
                        choices=[("days", "days"), ("hours", "hours"), ("weeks", "weeks")],
                        max_length=10,
                        verbose_name="unit",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Employee",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("employee_id", models.CharField(max_length=64, unique=True, verbose_name="employee id")),
                ("name", models.CharField(max_length=200, verbose_name="name")),
                ("email", models.CharField(blank=True, max_length=254, verbose_name="work email")),
                ("position", models.CharField(blank=True, max_length=200, verbose_name="position")),
                ("unit", models.CharField(blank=True, max_length=200, verbose_name="unit")),
                ("location", models.CharField(blank=True, max_length=200, verbose_name="location")),
                ("time_zone", models.CharField(blank=True, max_length=64, verbose_name="time zone")),
                ("unlinked_manager", models.CharField(blank=True, max_length=254, verbose_name="manager not found")),
                ("status", models.CharField(blank=True, max_length=100, verbose_name="employment status")),
                ("grade", models.CharField(blank=True, max_length=100, verbose_name="grade")),
                ("hire_date", models.DateField(blank=True, null=True, verbose_name="hire date")),
                ("confirmation_date", models.DateField(blank=True, null=True, verbose_name="end of probation")),
                (
                    "pay",
                    models.DecimalField(blank=True, decimal_places=4, max_digits=15, null=True, verbose_name="pay"),
                ),
                ("pay_currency", models.CharField(blank=True, max_length=3, verbose_name="currency")),
                (
                    "pay_period",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("hour", "an hour"),
                            ("day", "a day"),
                            ("week", "a week"),
                            ("fortnight", "every two weeks"),
                            ("half_month", "twice a month"),
                            ("month", "a month"),
                            ("year", "a year"),
                        ],
                        max_length=12,
                        verbose_name="pay period",
                    ),
                ),
                ("extra", models.JSONField(blank=True, default=dict)),
                ("imported_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="last imported")),
                (
                    "manager",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="reports",
                        to="employees.employee",
                    ),
                ),
                (
                    "user",
                    models.OneToOneField(
                        blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "verbose_name": "employee",
            },
        ),
        migrations.CreateModel(
            name="LeaveBalance",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("amount", models.DecimalField(decimal_places=5, max_digits=12, verbose_name="left")),
                (
                    "employee",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="balances", to="employees.employee"
                    ),
                ),
                (
                    "leave_type",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="balances", to="employees.column"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("employee", "leave_type"), name="one_balance_per_type")
                ],
            },
        ),
    ]
