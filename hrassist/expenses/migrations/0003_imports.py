import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("employees", "0006_withheld_columns"),
        ("expenses", "0002_spending_indexes"),
    ]

    operations = [
        migrations.CreateModel(
            name="ExpenseImport",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("filename", models.CharField(max_length=255, verbose_name="file")),
                ("imported_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="imported")),
                ("undone_at", models.DateTimeField(blank=True, null=True, verbose_name="undone")),
                ("added", models.PositiveIntegerField(default=0, verbose_name="added")),
                ("replaced", models.PositiveIntegerField(default=0, verbose_name="replaced or removed")),
                ("repeated", models.JSONField(default=list)),
            ],
            options={
                "verbose_name": "expense import",
            },
        ),
        migrations.AddField(
            model_name="expense",
            name="source",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="expenses",
                to="expenses.expenseimport",
            ),
        ),
        migrations.CreateModel(
            name="ReplacedExpense",
            fields=[
                ("date", models.DateField(verbose_name="date")),
                ("merchant", models.CharField(blank=True, max_length=200, verbose_name="merchant")),
                ("category", models.CharField(blank=True, max_length=200, verbose_name="category")),
                ("amount", models.DecimalField(decimal_places=3, max_digits=15, verbose_name="amount")),
                ("currency", models.CharField(max_length=3, verbose_name="currency")),
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("fingerprint", models.CharField(max_length=32)),
                ("successor", models.CharField(blank=True, max_length=32)),
                (
                    "employee",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="employees.employee"
                    ),
                ),
                (
                    "replaced_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="replacements",
                        to="expenses.expenseimport",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="expenses.expenseimport",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
    ]
