"""News for people in Slack and Teams, beside the email. Like an email, it must hold nothing private."""

from collections.abc import Sequence

from django.conf import settings
from django.db.models import Model
from django.utils.module_loading import import_string


def in_chat(
    key: str, people: Sequence[Model], text: str, path: str, *, about: Model | None = None, leave_id: int | None = None
) -> None:
    """Queue the text and a link to `path` for these employees or accounts, once for each `key`.

    While unsent, it is erased with the employee whom it is `about`. A `leave_id` adds buttons to decide it.
    """
    import_string(settings.TELL_IN_CHAT)(key, people, text, path, about, leave_id)
