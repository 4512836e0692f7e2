from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied

from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.schedule.leave import chasing, services
from hrassist.schedule.leave.models import LeaveRequest
from hrassist.schedule.leave.templatetags.leave_menu import leave_news
from hrassist.system.audit.models import AuditEntry
from tests.hrassist.schedule.leave.booking import approved, clock_fixture, march, now_is, request  # noqa: F401

pytestmark = pytest.mark.usefixtures("clock")


def mail(smtp):
    return [(message["To"], message["Subject"]) for message in smtp.deliver(days=4000)]


def test_the_manager_is_asked_and_the_employee_told(cast, smtp):
    leave = request(cast.employee, march(8))
    assert [leave_news(person.user) for person in (cast.manager, cast.employee, cast.hr)] == [1, 0, 0]

    services.decide(leave, actor=cast.manager.user, approve=False, comment="Launch week")

    assert [leave_news(person.user) for person in (cast.manager, cast.employee)] == [0, 1]
    assert mail(smtp) == [
        ("odile@example.com", "Tariq Whitlock asks for leave"),
        ("tariq@example.com", "Your leave request was declined"),
    ]
    body = smtp.messages[0].get_body().get_content()
    assert f"/leave/{leave.pk}/" in body and "annual" not in body
    with pytest.raises(Refusal, match="already been declined"):
        services.decide(leave, actor=cast.hr.user, approve=True)


def test_nobody_decides_their_own_leave_or_a_strangers(cast):
    for asker, decider in ((cast.employee, cast.employee), (cast.hr, cast.hr), (cast.manager, cast.colleague)):
        leave = request(asker, march(8))
        with pytest.raises(PermissionDenied):
            services.decide(leave, actor=decider.user, approve=True)
        assert now_is(leave) == ["pending"]


def test_without_a_manager_who_works_here_hr_is_asked(cast, smtp):
    before = request(cast.employee, march(8))
    Employee.objects.filter(pk=cast.manager.pk).update(state="left")

    after, alone = request(cast.employee, march(9)), request(cast.colleague, march(9))
    chasing.chase_unanswered()

    assert set(LeaveRequest.objects.filter(approver=None)) == {before, after, alone}
    assert [to for to, _subject in mail(smtp)].count("henrike@example.com") == leave_news(cast.hr.user) == 3


def test_an_unanswered_request_is_chased_then_passes_up_and_ends_with_hr(cast, smtp):
    Employee.objects.filter(pk=cast.manager.pk).update(manager=cast.colleague)
    leave = request(cast.employee, march(29))
    with pytest.raises(PermissionDenied):
        services.decide(leave, actor=cast.colleague.user, approve=True)

    approvers = []
    for day in range(20):
        chasing.chase_unanswered(leave.created_at + timedelta(days=day))
        approvers.append(LeaveRequest.objects.get().approver)

    assert approvers == [cast.manager] * 6 + [cast.colleague] * 6 + [None] * 8
    sent = [(to.split("@")[0], subject.startswith("Reminder")) for to, subject in mail(smtp)]
    assert sent == [(name, is_chased) for name in ("odile", "corwin", "henrike") for is_chased in (False, True)]
    assert AuditEntry.objects.filter(event="leave.passed_on").count() == 2
    services.decide(leave, actor=cast.manager.user, approve=True)
    assert now_is(leave) == ["approved"]


def test_a_request_follows_the_employee_to_a_new_manager(cast):
    leave = request(cast.employee, march(8))
    Employee.objects.filter(pk=cast.employee.pk).update(manager=cast.colleague)

    with pytest.raises(PermissionDenied):
        services.decide(leave, actor=cast.manager.user, approve=True)
    chasing.chase_unanswered()

    assert (leave_news(cast.manager.user), leave_news(cast.colleague.user)) == (0, 1)


def test_the_manager_hears_of_a_cancellation(cast, smtp):
    services.cancel(approved(cast.employee, march(8)), actor=cast.employee.user)

    assert mail(smtp)[-1] == ("odile@example.com", "The leave of Tariq Whitlock was cancelled")
