"""HR that is limited to Leeds. Corwin works in York, and everyone else in Leeds."""

from datetime import date
from io import StringIO

import pytest
from django.core.management import call_command
from django.urls import reverse

from agents.models import Conversation
from agents.oversight.cases import confidential, owners
from agents.oversight.cases import services as cases
from agents.tools.records import wording
from agents.tools.spending import wording as spending_wording
from hrassist.access.logins import leaving, services
from hrassist.accounts.models import User
from hrassist.employees import reports
from hrassist.employees.access import Viewer
from hrassist.employees.models import Column, Employee
from hrassist.employees.query import RecordQuery
from hrassist.employees.selection import NotPermitted
from hrassist.errors import Refusal
from hrassist.expenses import reports as spending
from hrassist.expenses.models import Expense
from hrassist.expenses.names import names_for
from hrassist.expenses.query import SpendingQuery
from hrassist.intake.employees.exporting import export_employees
from hrassist.schedule.leave import approvers, notices
from hrassist.schedule.leave.exporting import export_leave
from hrassist.schedule.leave.models import LeaveRequest
from hrassist.system import generations
from hrassist.system.audit import services as audit
from policies.models import Document

IN_YORK = {"field": "location", "op": "is", "values": ["York"]}


def fresh(user):
    return User.objects.get(pk=user.pk)


def answer(user, **query):
    viewer = Viewer.of(fresh(user))
    return wording.reply(reports.run(viewer, RecordQuery(**query)), viewer)


def test_the_command_limits_the_role_in_the_records_spelling_and_can_lift_the_limit(cast):
    out = StringIO()
    call_command("grant_role", "E2", "hr", "--location", "leeds", "--location", "York", "--unit", "design", stdout=out)
    assert "HR role for Design in Leeds or York." in out.getvalue()
    user = fresh(cast.employee.user)
    assert (user.is_hr, user.is_reviewer) == (False, True)
    assert set(Employee.objects.filter(Viewer.of(user).looks_after())) == {cast.employee, cast.manager}
    call_command("grant_role", "E2", "hr", stdout=out)
    assert fresh(user).is_hr


@pytest.mark.parametrize(
    ("role", "location", "cause"),
    [("hr", "Lids", "No employee has the location"), ("hr", "", "No employee"), ("auditor", "Leeds", "Only the HR")],
)
def test_a_mistaken_limit_gives_no_role_at_all(cast, role, location, cause):
    with pytest.raises(Refusal, match=cause):
        services.grant_role(cast.employee.user, role, actor=None, locations=[location])
    assert not fresh(cast.employee.user).roles


def test_an_administrator_sets_the_limit_and_giving_the_role_again_keeps_it(cast, staff, signed_in):
    url, client = reverse("admin:accounts_user_role", args=[cast.employee.user.pk]), signed_in(staff.administrator)
    client.post(url, {"limit": "hr", "location": ["York"]})
    assert "HR (York)" in client.post(url, {"give": "hr"}, follow=True).text


def test_limited_hr_cannot_lift_its_own_limit(staff, signed_in):
    url = reverse("admin:employees_employee_role", args=[staff.limited_hr.employee.pk])
    for form in ({"limit": "hr"}, {"give": "administrator"}):
        assert "Only an administrator" in signed_in(staff.limited_hr).post(url, form, follow=True).text
    assert (fresh(staff.limited_hr).roles, str(fresh(staff.limited_hr).hr_limit)) == ({"hr"}, "Leeds")


def test_totals_rankings_and_filters_stop_at_the_limit_and_say_so(staff):
    total = answer(staff.limited_hr, fields=["pay"], measure="sum")
    assert "15,700" in total
    assert "within your HR role (Leeds)" in total
    assert "Tariq" in answer(staff.limited_hr, fields=["pay"], order_by="pay", descending=False, limit=1)
    under = {"field": "pay", "op": "below", "values": ["4000"]}
    assert "Corwin" in answer(staff.hr, where=[under])
    assert answer(staff.limited_hr, where=[under]).startswith("I found nobody")


@pytest.mark.parametrize("subject", [{"people": ["E4"]}, {"people": ["E2", "E4"]}, {"where": [IN_YORK]}])
@pytest.mark.parametrize("field", ["pay", "annual_leave"])
def test_people_outside_the_limit_are_refused(staff, subject, field):
    with pytest.raises(NotPermitted):
        answer(staff.limited_hr, fields=[field], **subject)


def test_the_directory_stays_whole(staff):
    assert "Corwin" in answer(staff.limited_hr, where=[IN_YORK])
    assert answer(staff.limited_hr, measure="count").startswith("**8 people**")


def test_an_auditor_gains_nothing_in_chat(staff):
    with pytest.raises(NotPermitted):
        answer(staff.auditor, people=["E2"], fields=["annual_leave"])


def test_spending_and_its_merchants_follow_the_limit_when_it_changes(cast, staff):
    for person, merchant, amount in ((cast.employee, "Kiosk", 5), (cast.colleague, "Tollgate", 70)):
        spent = {"merchant": merchant, "amount": amount, "currency": "GBP", "fingerprint": merchant}
        Expense.objects.create(employee=person, date=date(2026, 3, 1), **spent)
    generations.advance(generations.EXPENSES)
    viewer = Viewer.of(fresh(staff.limited_hr))
    report = spending.run(viewer, SpendingQuery())
    assert [total.amount for total in report.overall] == [5]
    assert "within your HR role (Leeds)" in spending_wording.reply(report, viewer)
    assert not names_for(viewer).merchant("Tollgate").names
    services.grant_role(staff.limited_hr, "hr", actor=None, locations=["York"])
    assert not names_for(Viewer.of(fresh(staff.limited_hr))).merchant("Kiosk").names


def test_leave_decisions_notices_and_exports_stop_at_the_limit(cast, staff):
    days = {"first_day": date(2026, 3, 2), "last_day": date(2026, 3, 2), "amount": 1, "status": "approved"}
    column = Column.objects.get(key="annual_leave")
    inside, outside = (
        LeaveRequest.objects.create(employee=person, kind=column.leave_kind, leave_type=column, **days)
        for person in (cast.manager, cast.colleague)
    )
    assert [approvers.may_decide(staff.limited_hr, leave) for leave in (inside, outside)] == [True, False]
    assert ["lotte@example.com" in notices.approver_addresses(leave) for leave in (inside, outside)] == [True, False]
    for text in (export_leave(actor=staff.limited_hr), "".join(export_employees("csv", actor=staff.limited_hr))):
        assert ("Odile" in text, "Corwin" in text) == (True, False)


def test_it_reads_the_documents_of_its_people_and_is_told_only_its_own_rules(staff):
    services.grant_role(staff.limited_hr, "hr", actor=None, locations=["York"])
    for place in ("Leeds", "York", "Hull"):
        Document.objects.create(source=place, title=place, locations=place)
    viewer = Viewer.of(fresh(staff.limited_hr))
    assert {each.title for each in Document.objects.visible_to(viewer)} == {"Leeds", "York"}
    assert {each.title for each in Document.objects.applying_to(viewer)} == {"Leeds"}


def test_conversations_cases_and_audit_entries_stop_at_the_limit(cast, staff, make_run):
    runs = [make_run(user=p.user) for p in (cast.employee, cast.colleague, cast.hr)]
    opened = [cases.open_case(run.conversation, key="k", with_transcript=True)[0] for run in runs]
    assert list(confidential.readable_runs(staff.limited_hr)) == runs[:1]
    assert list(confidential.readable_cases(staff.limited_hr)) == opened[:1]
    assert [staff.limited_hr in owners.handlers(case) for case in opened] == [True, False, False]
    entries = [audit.record("records.read", actor=run.conversation.user, run_id=run.pk) for run in runs]
    entries += [audit.record("password.set", actor=None, subject=p.user) for p in (cast.employee, cast.colleague)]
    entries.append(audit.record("employees.imported", actor=staff.hr))
    readable = set(confidential.readable_entries(staff.limited_hr))
    assert [entry in readable for entry in entries] == [True, False, False, True, False, False]


def test_a_case_gets_another_owner_when_its_reporter_moves_out_of_the_limit(cast, staff, make_run):
    case, _ = cases.open_case(make_run().conversation, key="k", with_transcript=True)
    cases.reassign(case, staff.limited_hr, actor=staff.hr)
    Employee.objects.filter(pk=cast.employee.pk).update(location="York")
    cases.chase()
    case.refresh_from_db()
    assert case.owner == staff.hr


def test_it_cannot_take_over_or_suspend_an_account_that_reaches_further(cast, staff):
    assert services.issue_password_link(cast.manager.user, actor=staff.limited_hr)
    Employee.objects.filter(pk=cast.colleague.pk).update(manager=cast.employee)
    for user in (cast.colleague.user, cast.manager.user, staff.hr, staff.auditor, staff.administrator):
        for act in (services.issue_password_link, leaving.suspend):
            with pytest.raises(Refusal, match="covers only Leeds"):
                act(user, actor=staff.limited_hr)


def test_a_password_from_its_link_does_not_survive_a_promotion(cast, staff):
    secret = services.issue_password_link(cast.employee.user, actor=staff.limited_hr).split("/")[-2]
    user = services.set_password(secret, "known to two people")
    assert services.grant_role(user, "hr", actor=None)
    assert not fresh(user).has_usable_password()


def test_an_auditor_is_not_also_hr_and_hr_cannot_take_over_the_account(staff):
    for user, role in ((staff.auditor, "hr"), (staff.confidential_hr, "auditor")):
        with pytest.raises(Refusal, match="both an auditor and HR"):
            services.grant_role(user, role, actor=None)
    assert not services.may_manage(staff.hr, staff.auditor)


def test_what_someone_asked_while_in_hr_stays_closed_to_it(cast, staff, make_run):
    make_run(user=cast.employee.user)
    services.grant_role(cast.employee.user, "hr", actor=None)
    services.revoke_role(cast.employee.user, "hr", actor=None)
    assert not confidential.readable_runs(staff.limited_hr).exists()


def test_the_conversations_of_a_manager_with_people_outside_the_limit_are_closed(cast, staff):
    for person in (cast.manager, cast.employee):
        Conversation.objects.create(user=person.user)
    assert confidential.readable_conversations(staff.limited_hr).count() == 2
    Employee.objects.filter(pk=cast.colleague.pk).update(manager=cast.employee)
    assert not confidential.readable_conversations(staff.limited_hr).exists()
