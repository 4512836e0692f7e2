"""Queue email in the transaction that causes it. A thread of each server or worker sends it after the commit."""

import hashlib
import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from django.conf import settings

from hrassist.accounts.models import User
from hrassist.system.mail import addresses
from hrassist.system.mail.delivery import deliver_due, is_configured
from hrassist.system.mail.models import Message

__all__ = ["Letter", "absolute", "deliver_due", "has_queued", "is_configured", "queue", "queue_many"]

METHODS = ("REQUEST", "CANCEL", "PUBLISH")
LONGEST_SUBJECT = 200


def absolute(path: str) -> str:
    return f"{settings.PUBLIC_URL or settings.SERVED_URL}{path}"


def queue(
    key: str,
    to: Sequence[str],
    subject: str,
    body: str,
    *,
    calendar: bytes = b"",
    method: str = "REQUEST",
    about: User | None = None,
    is_confidential: bool = False,
) -> bool:
    """Queue one message for each recipient, once for each `key`. False: mail is not set up, or no address is usable.

    Unsent mail is deleted with the account that it is `about`. Confidential mail is listed only for its recipient.
    """
    if method not in METHODS:
        raise ValueError(f"{method!r} is not a calendar method.")
    if not is_configured():
        return False
    recipients: dict[str, str] = {}
    for address in filter(None, map(str.strip, to)):
        recipients.setdefault(address.casefold(), address)
    uid = re.search(rb"(?m)^UID[:;].*", re.sub(rb"\r?\n[ \t]", b"", calendar))
    messages = []
    for position, recipient in enumerate(recipients.values()):
        message = Message(key=_digest(key), position=position, about=about, is_confidential=is_confidential)
        message.recipient = _one_line(recipient)[: addresses.LONGEST]
        if addresses.is_valid(recipient):
            message.subject = _one_line(subject)[:LONGEST_SUBJECT]
            message.body = str(body).replace("\0", "").encode(errors="replace").decode()
            message.calendar, message.method = calendar, method
            message.series = _digest(f"{uid[0].strip()!r} {recipient.casefold()}") if uid else ""
        else:
            message.status, message.problem = Message.Status.FAILED, "This is not an email address."
        messages.append(message)
    if not has_queued(key):
        Message.objects.bulk_create(messages, ignore_conflicts=True)
    return any(message.status == Message.Status.WAITING for message in messages)


def has_queued(key: str) -> bool:
    return Message.objects.filter(key=_digest(key)).exists()


class Letter(NamedTuple):
    to: str
    subject: str
    body: str
    about_id: int | None = None


def queue_many(letters: Sequence[Letter], *, first_at: datetime, spacing: timedelta) -> list[str]:
    """Queue a different text for each of many people, and return the keys. Nothing stops a repeat."""
    messages = []
    for number, letter in enumerate(letters):
        message = Message(position=0, about_id=letter.about_id, due_at=first_at + number * spacing)
        message.key, message.recipient = message.token.hex, _one_line(letter.to)[: addresses.LONGEST]
        if addresses.is_valid(letter.to):
            message.subject = _one_line(letter.subject)[:LONGEST_SUBJECT]
            message.body = letter.body.replace("\0", "").encode(errors="replace").decode()
        else:
            message.status, message.problem = Message.Status.FAILED, "This is not an email address."
        messages.append(message)
    return [message.key for message in Message.objects.bulk_create(messages)]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _one_line(text: str) -> str:
    """Without line breaks or control characters, and without "=?", which a reader would decode into them."""
    return " ".join("".join(char if char.isprintable() else " " for char in str(text)).split()).replace("=?", "= ?")
