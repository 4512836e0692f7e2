"""Keeping the list of services, and taking in the forms that employees send."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.forms.models import model_to_dict
from django.utils import timezone
from django.utils.translation import gettext as _

from hrassist.accounts.models import User
from hrassist.employees.access import Viewer
from hrassist.errors import Refusal
from hrassist.system import generations
from hrassist.system.audit import services as audit
from policies.service_links import questions
from policies.service_links.models import SERVICES, Service, Submission

MAX_SERVICES = 200
SUBMISSIONS_PER_HOUR = 20


class TooManySubmissions(Refusal):
    pass


def add_service(*, actor: User | None, **fields: Any) -> Service:
    return save_service(Service(**fields), actor=actor)


@transaction.atomic
def save_service(service: Service, *, actor: User | None) -> Service:
    _require_hr(actor)
    try:
        service.full_clean()
    except ValidationError as error:
        raise Refusal(error.messages[0]) from None
    is_new = service.pk is None
    if is_new and Service.objects.count() >= MAX_SERVICES:
        raise Refusal(_("There can be at most %d services; delete one first.") % MAX_SERVICES)
    service.save()
    generations.advance(SERVICES)
    event = "errands.service_added" if is_new else "errands.service_changed"
    audit.record(event, actor=actor, subject=service, **model_to_dict(service, exclude=["id", "name"]))
    return service


@transaction.atomic
def delete_service(service: Service, *, actor: User | None) -> None:
    _require_hr(actor)
    audit.record("errands.service_deleted", actor=actor, subject=service)
    service.delete()
    generations.advance(SERVICES)


@transaction.atomic
def submit(service: Service, data: Mapping[str, Any], *, sender: User) -> Submission:
    # The lock puts one person's submissions in order, for the rate.
    User.objects.select_for_update(no_key=True).get(pk=sender.pk)
    if not Service.objects.visible_to(Viewer.of(sender)).filter(pk=service.pk, link="").exists():
        raise Refusal(_("This form is not available."))
    answers = _answers(service, data)
    own = Submission.objects.filter(sender=sender)
    if own.filter(created_at__gt=timezone.now() - timedelta(hours=1)).count() >= SUBMISSIONS_PER_HOUR:
        raise TooManySubmissions(_("You can send %d forms an hour; try again later.") % SUBMISSIONS_PER_HOUR)
    sent = own.create(service=service, service_name=service.name, sender=sender, answers=answers)
    # The answers may be bank details, so they stay out of the audit trail.
    audit.record("errands.form_sent", actor=sender, subject=sent)
    return sent


@transaction.atomic
def set_status(submission: Submission, status: str, *, actor: User) -> None:
    _require_hr(actor)
    if status not in Submission.Status.values:
        raise Refusal(_("A form is either open or done."))
    if Submission.objects.filter(pk=submission.pk).exclude(status=status).update(status=status):
        event = "errands.form_done" if status == Submission.Status.DONE else "errands.form_reopened"
        audit.record(event, actor=actor, subject=submission, sender=str(submission.sender))
    submission.status = status


def _answers(service: Service, data: Mapping[str, Any]) -> list[list[str]]:
    form = questions.form_for(service.questions, data)
    for name, errors in form.errors.items():
        raise Refusal(f"{form.fields[name].label}: {errors[0]}")
    given = ((question.label, form.cleaned_data[question.name]) for question in questions.parse(service.questions))
    return [[label, "" if value is None else str(value)] for label, value in given]


def _require_hr(actor: User | None) -> None:
    if actor is not None and not actor.is_hr:
        raise PermissionDenied
