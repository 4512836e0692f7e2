from datetime import date, timedelta

import pytest
from django.contrib.auth import authenticate
from django.core.management import call_command
from django.utils import timezone

from agents.models import Conversation
from hrassist.access import lifecycle
from hrassist.access.logins import services
from hrassist.access.privacy.erasure import erase
from hrassist.accounts.models import Role, User
from hrassist.employees.models import Column, EarlierRecord, Employee, LatestImport, StatusWord
from hrassist.errors import Refusal
from hrassist.expenses.models import Expense
from hrassist.intake.employees import undo
from hrassist.intake.employees.services import import_employees
from hrassist.schedule.leave.models import LeaveRequest
from tests.hrassist.intake.imports.staff import EMPLOYEES, NEWCOMER, everything, export, person

UNDO = f"{EMPLOYEES}import/undo/"


@pytest.mark.parametrize(
    "text",
    [
        export(everyone={"pay": "", "pto": "", "manager": "", "email": ""}),
        export(K2=NEWCOMER),
        export(K2={"id": "K4"}, K4={"id": "K2"}),
        export(K2={"id": "M9"}, K3={"manager": "M9"}),
        export(["K2", "K5"], K7={"id": "K8", **NEWCOMER}, K3={"manager": "K8"}),
        export().replace("PTO balance (days)", "PTO balance (hours)"),
        export().replace("PTO balance (days)", "Sick leave balance").replace("Office", "Shoe"),
    ],
)
def test_undo_restores_every_record_and_sign_in(staff, run, text):
    before, columns = everything(), list(Column.objects.order_by("pk").values())
    run(text, accept=True, lists_everyone=True)
    assert everything() != before
    call_command("undo_employee_import")
    assert everything() == before
    assert list(Column.objects.order_by("pk").values()) == columns
    user = authenticate(username="K2", password="marek's own password")
    assert (user, user.username, user.email) == (staff.marek, "K2", "marek.sobol@example.com")
    with pytest.raises(Refusal, match="nothing to undo"):
        call_command("undo_employee_import")


def test_undo_gives_back_roles_but_not_tokens(staff, run):
    services.grant_role(staff.marek, Role.HR, actor=None, locations=["Graz"])
    run("id,status\nK2,Terminated\n")
    call_command("undo_employee_import")
    assert str(User.objects.get(pk=staff.marek.pk).hr_limit) == "Graz"
    assert services.user_for_token(staff.token) is None


def test_a_file_that_changed_nothing_does_not_use_up_the_undo(staff, run, capsys):
    for _ in range(2):
        run(export(K2={"pay": "50000"}))
    call_command("undo_employee_import", "--dry-run")
    assert "Back to their earlier record (1): Marek Sobol (K2)" in capsys.readouterr().out
    assert person("K2").pay == 50000
    call_command("undo_employee_import")
    assert person("K2").pay == 42000


def test_undo_destroys_nothing_that_a_newcomer_has_done_since(staff, run):
    run(export(K2=NEWCOMER), accept=True)
    zora = services.account_for(person("K2"))
    Conversation.objects.create(user=zora)
    call_command("undo_employee_import")
    zora = User.objects.get(pk=zora.pk)
    assert (zora.is_active, zora.employee.name, zora.conversations.count()) == (False, "Zora Quist", 1)
    assert person("K2").user == staff.marek


def test_undoing_the_first_import_keeps_hr_signed_in_and_the_next_file_brings_people_back(staff, run):
    Expense.objects.create(employee=person("K3"), date=date(2025, 3, 14), amount=5, currency="EUR")
    call_command("undo_employee_import")
    assert dict(Employee.objects.values_list("employee_id", "state")) == {"K2": "left", "K3": "left"}
    assert staff.client.get(EMPLOYEES).status_code == 200
    run("id,name\nK2,Marek Sobol\nK3,Yuki Tamura\nK4,Noor Haddad\n")
    assert (person("K2").user.is_active, person("K3").expenses.count()) == (True, 1)


def test_undo_keeps_someone_marked_as_left_or_erased_since(staff, run):
    run(export(everyone={"pto": "1"}))
    lifecycle.mark_as_left(person("K3"), actor=staff.hr)
    erase(person("K2"), "They asked.", actor=None)
    call_command("undo_employee_import")
    assert not Employee.objects.filter(name="Marek Sobol").exists()
    assert (person("K3").state, person("K3").manager, person("K3").balances.get().amount) == ("left", None, 13)


def test_undo_takes_back_what_the_import_made_of_approved_leave(staff, run):
    day = timezone.localdate() + timedelta(days=20)
    request = LeaveRequest.objects.create(
        employee=person("K2"),
        kind=Column.objects.get(key="pto").leave_kind,
        leave_type=Column.objects.get(key="pto"),
        first_day=day,
        last_day=day,
        amount=1,
        unit="days",
        status="approved",
        decided_at=timezone.now(),
    )
    run(export(K2={"pto": "11"}))
    assert LeaveRequest.objects.get().deducted == 1
    call_command("undo_employee_import")
    assert LeaveRequest.objects.values_list("deducted", "needs_check").get(pk=request.pk) == (0, False)


def test_the_admin_undoes_only_the_import_that_it_showed(staff, run):
    run(export(K2={"pay": "50000"}))
    assert UNDO in staff.client.get(EMPLOYEES).text
    shown = staff.client.get(UNDO).context["latest"].pk
    run(export(K2={"pay": "51000"}))
    assert "a later one has followed" in staff.client.post(UNDO, {"import": shown}, follow=True).text
    assert "was undone" in staff.client.post(UNDO, {"import": undo.latest().pk}, follow=True).text
    assert person("K2").pay == 50000


def test_earlier_records_are_forgotten_after_a_month(staff):
    LatestImport.objects.update(at=timezone.now() - undo.LIFETIME)
    undo.forget_expired()
    assert not EarlierRecord.objects.exists()


def test_undo_unlinks_the_logins_that_the_import_linked(db):
    login = User.objects.create(username="liv.aune@example.com")
    import_employees(export().encode(), "staff.csv", actor=None, link_logins=True)
    assert person("K5").user == login
    call_command("undo_employee_import")
    assert (Employee.objects.count(), User.objects.get().is_active) == (0, True)


def test_undo_lets_nobody_back_in_whose_status_hr_has_since_said_means_left(staff, run):
    run(export(K2={"status": "Dormant"}))
    run(export(K2={"status": "Dormant", "pay": "50000"}))
    lifecycle.set_meaning(StatusWord.objects.get(state=""), "left", actor=staff.hr)
    call_command("undo_employee_import")
    assert (person("K2").pay, person("K2").state, person("K2").user.is_active) == (42000, "left", False)
