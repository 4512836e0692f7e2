from datetime import date, timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from agents import services
from agents.inbox.gathering import waiting_for
from agents.life import checklists, guides
from agents.life.models import Checklist
from agents.loop import proposals
from hrassist.access.logins.services import grant_role
from hrassist.employees.access import Viewer
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.system.audit.models import AuditContent
from tests.agents.life.test_guides import tap


def seen_by(person):
    return [step.text for step in checklists.steps_for(Viewer.of(person.user))]


def start(cast, guide, *shared):
    return checklists.start(guide, timezone.localdate(), actor=cast.employee.user, shared=shared)


@pytest.fixture
def offered(cast, resigning, labelled):
    return tap(services.ask(cast.employee.user, labelled("life event=resigning | I am off")), "Keep a checklist")


def test_a_checklist_kept_private_shows_to_nobody_and_the_trail_names_neither_person_nor_event(
    cast, offered, signed_in
):
    proposal = offered.proposals.get()
    assert [option["label"] for option in proposal.options] == [
        "Keep it to myself",
        "Share it with my manager",
        "Share it with HR",
        "Share it with my manager and HR",
    ]
    assert "shared with nobody" in proposals.confirm(proposal, 1).answer
    checklist = Checklist.objects.get()
    step = checklist.steps.first()
    signed_in(cast.employee.user).post(checklist.url, {"action": f"done:{step.pk}"})
    assert checklist.steps.first().done_on == timezone.localdate()

    for other in (cast.manager, cast.hr, cast.colleague):
        assert waiting_for(Viewer.of(other.user)) == []
        assert signed_in(other.user).get(checklist.url).status_code == 404
    entries = AuditContent.objects.filter(entry__event__in=["life.checklist_started", "life.step_done"])
    assert len(entries) == 2
    for content in entries:
        assert "Resigning" not in str(content.details)
        page = signed_in(cast.hr.user).get(reverse("admin:audit_auditentry_change", args=[content.entry_id]))
        assert "Tariq" not in page.text
        assert "An employee" in page.text


def test_the_due_dates_follow_the_day_on_the_card(offered, django_capture_on_commit_callbacks):
    day = date.today() + timedelta(days=40)
    with django_capture_on_commit_callbacks(execute=True):
        edited = services.edit_card(offered, {"day": day.isoformat()})
    proposals.confirm(edited.proposals.get(), 1)
    assert [(step.due_on - day).days for step in Checklist.objects.get().steps.all()] == [0, 2, 30]


def test_a_checklist_that_hr_changed_since_it_was_shown_is_not_started(cast, offered):
    guide = guides.get("resigning")
    guide.steps = "Something else | HR | 1"
    guides.save(guide, actor=cast.hr.user)
    assert "HR has changed" in proposals.confirm(offered.proposals.get(), 4).answer
    assert not Checklist.objects.exists()


def test_each_owner_sees_and_ticks_only_their_own_steps_while_it_is_shared(cast, resigning, signed_in):
    checklist = start(cast, resigning, "manager", "hr")
    assert (seen_by(cast.manager), seen_by(cast.hr)) == (["Agree a handover"], ["Confirm final pay"])
    letter, handover, _pay = checklist.steps.all()
    manager = signed_in(cast.manager.user)
    assert "Write your letter" not in manager.get(checklist.url).text
    for action in (f"done:{letter.pk}", f"done:{handover.pk}", "unshare:hr", "delete", "done:x", ""):
        assert manager.post(checklist.url, {"action": action}).status_code == 302
    assert [bool(step.done_on) for step in checklist.steps.all()] == [False, True, False]
    assert seen_by(cast.hr)

    signed_in(cast.employee.user).post(checklist.url, {"action": "unshare:hr"})
    assert (seen_by(cast.manager), seen_by(cast.hr)) == (["Agree a handover"], [])
    signed_in(cast.employee.user).post(checklist.url, {"action": "delete"})
    assert not Checklist.objects.exists()


def test_neither_a_new_manager_nor_hr_for_another_place_is_told(cast, resigning):
    start(cast, resigning, "manager", "hr")
    Employee.objects.filter(pk=cast.employee.pk).update(manager=cast.colleague)
    grant_role(cast.colleague.user, "hr", actor=None, locations=["York"])
    colleague = Employee.objects.get(pk=cast.colleague.pk)
    assert (seen_by(cast.manager), seen_by(colleague)) == ([], [])
    Employee.objects.filter(pk=cast.employee.pk).update(location="York")
    assert seen_by(colleague) == ["Confirm final pay"]


@pytest.mark.parametrize(("shared", "counts"), [((), [2, 0, 0]), (("manager", "hr"), [1, 1, 0])])
def test_a_step_that_is_nearly_due_waits_for_its_owner_or_else_for_the_employee(cast, resigning, shared, counts):
    start(cast, resigning, *shared)
    assert [len(waiting_for(Viewer.of(each.user))) for each in (cast.employee, cast.manager, cast.hr)] == counts


def test_the_number_of_checklists_is_limited(cast, resigning, monkeypatch):
    monkeypatch.setattr(checklists, "MAX_KEPT", 1)
    start(cast, resigning)
    with pytest.raises(Refusal, match="limit"):
        start(cast, resigning)
