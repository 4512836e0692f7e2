from typing import Any

from django.db import migrations, models


def find_their_emails(apps: Any, schema_editor: Any) -> None:
    """An invitation that is unsent or was refused still has its email in the outbox."""
    unsent = apps.get_model("mail", "Message").objects.filter(status__in=["waiting", "failed"])
    invitations = apps.get_model("invitations", "Invitation").objects
    for key, recipient, created_at in unsent.order_by("-pk").values_list("key", "recipient", "created_at"):
        invitations.filter(sent_to=recipient, issued_at__lte=created_at, mail_key="").exclude(sent_to="").update(
            mail_key=key
        )


class Migration(migrations.Migration):
    dependencies = [("invitations", "0001_sign_in"), ("mail", "0001_initial")]

    operations = [
        migrations.AddField("invitation", "mail_key", models.CharField(blank=True, db_default="", max_length=64)),
        migrations.RunPython(find_their_emails, migrations.RunPython.noop),
    ]
