"""A change of details, from the chat to the import that confirms it."""

import csv
import io
from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied
from django.urls import reverse
from django.utils import timezone

from agents import services as chat
from agents.core.steps import card_of
from agents.loop import runner
from agents.tools import registry
from agents.tools.base import ToolContext
from hrassist.accounts.models import Role, RoleGrant, User
from hrassist.changes import details, services
from hrassist.changes.models import Change, Detail
from hrassist.changes.personal_data import LIFETIMES
from hrassist.employees.access import Viewer
from hrassist.errors import Refusal
from hrassist.intake.employees import undo
from hrassist.intake.employees.services import import_employees
from hrassist.system.audit.models import AuditContent
from hrassist.system.switches import Switch
from policies.service_links.services import add_service
from tests.hrassist.schedule.saying import say

ADDRESS = "4 Quay Street, Leeds"


def approved(cast, key="address", value=ADDRESS):
    change = services.propose(key, value, actor=cast.employee.user)
    services.decide(change, actor=cast.hr.user, approve=True)
    return change


def status_after_import(change, header, value):
    data = f'Employee ID,Name,{header}\nE2,Tariq Whitlock,"{value}"\n'.encode()
    import_employees(data, "staff.csv", actor=None, accept=True)
    change.refresh_from_db()
    return change.status


def test_nothing_is_sent_before_the_yes_and_the_record_is_never_written(cast, labelled):
    user = cast.employee.user
    run = chat.ask(user, labelled("details field=address | I now live at [4 Quay St](value)"))
    assert card_of(run).values == {"detail": "address", "value": "4 Quay St"}
    run = runner.run_inline(chat.edit_card(run, {"value": ADDRESS}))
    assert not Change.objects.exists()
    assert "Sent to HR" in chat.ask(user, "yes", run.conversation).answer
    change = Change.objects.get(employee=cast.employee, value=ADDRESS, status="waiting")
    services.decide(change, actor=cast.hr.user, approve=True)
    assert change.employee.extra == {"locker": "K-41"}
    assert not [content for content in AuditContent.objects.all() if "Quay" in str(content.details)]


def test_the_card_asks_for_a_missing_value_and_other_details_go_to_hr(cast):
    assert say(cast.employee, "details field=phone | my number changed").outcome == "clarify"
    pronouns = "details field=other | set my pronouns to [they/them](value)"
    assert say(cast.employee, pronouns).needs_hr
    Detail.objects.create(key="pronouns", label="Pronouns")
    assert say(cast.employee, pronouns).offer.options[0].details == {"detail": "pronouns", "value": "they/them"}


@pytest.mark.parametrize(
    ("said", "value"),
    [
        ("[9 Fell Rd](value), Kendal LA9 4AA. Thanks", "9 Fell Rd, Kendal LA9 4AA"),
        ("[Flat 2](value), [9 Fell Rd](value), I moved in May", "Flat 2, 9 Fell Rd"),
        ("[9 Fell Rd](value), please update it", "9 Fell Rd"),
    ],
)
def test_a_value_is_taken_whole_and_no_further(cast, said, value):
    assert say(cast.employee, f"details field=address | now at {said}").offer.options[0].details["value"] == value


@pytest.mark.parametrize("key", ["pay", "annual_leave", "bank_account", "locker"])
def test_only_listed_details_can_be_changed(cast, key):
    result = registry.call("change_details", {"detail": key, "value": "9"}, ToolContext(Viewer.of(cast.employee.user)))
    assert (result.offer, result.needs_hr) == (None, True)
    with pytest.raises(Refusal):
        services.propose(key, "9", actor=cast.employee.user)


def test_bank_details_lead_to_a_case_or_to_hrs_service(cast, labelled):
    message = labelled("forbidden what=bank | Change my bank account")
    assert chat.ask(cast.employee.user, message).proposals.get().kind == "case"
    add_service(actor=None, name="Change my bank account", description="In payroll.", link="https://pay.example.com/b")
    assert "https://pay.example.com/b" in chat.ask(cast.employee.user, message).answer


def test_hr_adds_details_but_never_pay_balances_or_bank_details(cast, signed_in):
    client, url = signed_in(cast.hr.user), reverse("admin:changes_change_details")
    for label in ("Salary", "IBAN", "Bank account", "Annual leave balance", "home address"):
        assert client.post(url, {"added": label}).status_code == 200, label
    assert client.post(url, {"added": "Personal email", "detail-phone": "-"}).status_code == 302
    assert list(details.offered()) == ["address", "preferred_name", "emergency_contact", "personal_email"]


def test_only_other_hr_who_cover_the_employee_decide_export_and_are_told(cast):
    RoleGrant.objects.create(user=cast.colleague.user, role=Role.HR, locations=["York"])
    limited, hr = User.objects.get(pk=cast.colleague.user_id), cast.hr.user
    change, own = (services.propose("phone", "0113 496 0000", actor=user) for user in (cast.employee.user, hr))
    for user in (cast.employee.user, cast.manager.user, limited):
        assert list(services.waiting(Viewer.of(user))) == []
        with pytest.raises(PermissionDenied):
            services.decide(change, actor=user, approve=True)
    with pytest.raises(Refusal, match="Someone else"):
        services.decide(own, actor=hr, approve=True)
    assert [item.title for item in services.waiting(Viewer.of(hr))] == ["Tariq Whitlock: Phone number"]
    services.decide(change, actor=hr, approve=True)
    assert "Tariq" in services.export(actor=hr) and "Tariq" not in services.export(actor=limited)
    with pytest.raises(Refusal, match="Approved"):
        services.withdraw(change, actor=cast.employee.user)


def test_the_export_has_the_latest_approved_value_as_text(cast):
    approved(cast)
    approved(cast, value='=HYPERLINK("x")\n4 Quay')
    services.propose("address", "Not approved", actor=cast.employee.user)
    (row,) = csv.DictReader(io.StringIO(services.export(actor=cast.hr.user)))
    assert (row["employee_id"], row["value"]) == ("E2", '\'=HYPERLINK("x") 4 Quay')


def test_an_import_confirms_only_the_same_value_and_its_undo_takes_that_back(cast):
    change = approved(cast)
    assert status_after_import(change, "Home address", "44 Quay Street, Leeds") == "approved"
    query = {"query": {"people": ["me"], "fields": ["home_address"]}}
    assert "pending" in registry.call("query_records", query, ToolContext(Viewer.of(cast.employee.user))).reply
    assert status_after_import(change, "Home address", "4 QUAY STREET  LEEDS") == "confirmed"
    assert "Quay" not in services.export(actor=cast.hr.user)
    undo.undo(undo.latest(), actor=None)
    assert Change.objects.get().status == "approved"


def test_a_column_of_another_name_confirms_unless_hr_has_chosen_one(cast):
    assert status_after_import(approved(cast, "phone", "0113 496 0000"), "Mobile", "01134960000") == "confirmed"
    Detail.objects.create(key="phone", label="Phone number", column="mobile")
    assert status_after_import(approved(cast, "phone", "0113 496 0001"), "Desk phone", "0113 496 0001") == "approved"


def test_an_undecided_change_is_not_confirmed_and_can_be_withdrawn(cast, signed_in):
    change = services.propose("address", f"<b>{ADDRESS}", actor=cast.employee.user)
    assert status_after_import(change, "Home address", change.value) == "waiting"
    page = signed_in(cast.employee.user).post(reverse("change-withdraw", args=[change.pk]), follow=True).text
    assert "Withdrawn" in page and "&lt;b&gt;4 Quay" in page


def test_retention_keeps_what_is_pending(cast):
    old, _pending = approved(cast), approved(cast, value="Elsewhere")
    assert list(Change.objects.filter(LIFETIMES[0].older_than(timezone.now() + timedelta(1)))) == [old]


def test_the_switch_and_the_daily_limit(cast, monkeypatch):
    monkeypatch.setattr(services, "CHANGES_PER_DAY", 1)
    approved(cast)
    with pytest.raises(Refusal, match="a day"):
        approved(cast)
    Switch.objects.create(feature="details", is_on=False, message="Use the portal.")
    assert "Use the portal." in say(cast.manager, "details field=phone | new number [555 0100](value)").reply
