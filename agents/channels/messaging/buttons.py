"""A button carries what it does, signed for the one person who may press it."""

from enum import StrEnum
from typing import Literal

from django.core import signing
from django.utils.translation import gettext as _

from agents.channels.messaging.models import Link
from agents.channels.messaging.reply import Button
from hrassist.errors import Refusal
from hrassist.schedule.leave.models import LeaveRequest


class Action(StrEnum):
    CHOOSE = "choose"
    ANSWER_PROPOSAL = "proposal"
    UNFOLD = "unfold"
    EDIT = "edit"
    RATE = "rate"
    DECIDE_LEAVE = "leave"
    START_AFRESH = "new"


def button(
    link: Link,
    label: str,
    action: Action,
    target: object = "",
    value: object = "",
    style: Literal["", "primary", "danger"] = "",
) -> Button:
    return Button(label, _signer(link).sign(f"{action} {target} {value}"), style)


def leave_target(request: LeaveRequest) -> str:
    """With the time, since another request can get the same number after a restore."""
    return f"{request.pk}@{int(request.created_at.timestamp())}"


def read(link: Link, token: str) -> tuple[Action, str, str]:
    """The action, its target and its value."""
    try:
        action, target, value = _signer(link).unsign(token).split(" ")
    except signing.BadSignature:
        raise Refusal(_("That button was sent to someone else, or no longer works.")) from None
    return Action(action), target, value


def _signer(link: Link) -> signing.Signer:
    return signing.Signer(salt=f"chat button {link.platform} {link.person_id} {link.user_id}")
