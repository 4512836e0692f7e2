import pytest
from django.test import Client

from hrassist.accounts.models import PasswordLink, Role, RoleGrant
from hrassist.employees.models import Employee
from hrassist.system.audit.models import AuditEntry

EMPLOYEES = "/admin/employees/employee/"
ACCOUNTS = "/admin/accounts/user/"


def act(client, action, *people):
    return client.post(EMPLOYEES, {"action": action, "_selected_action": [each.pk for each in people]}, follow=True)


def holds_hr(employee):
    return RoleGrant.objects.filter(user__employee=employee, role=Role.HR).exists()


def test_a_record_shows_pay_balances_manager_and_the_companys_own_columns(hr, cast):
    html = hr.get(f"{EMPLOYEES}{cast.employee.pk}/").text
    for expected in ("4,400.00 GBP a month", "Annual leave", "12 days", "Odile Marchetti", "Locker", "K-41"):
        assert expected in html


@pytest.mark.parametrize("query", [{"q": "buyer"}, {"location": "York"}, {"status": "Probation"}])
def test_employees_can_be_searched_and_filtered(hr, cast, query):
    assert list(hr.get(EMPLOYEES, query).context["cl"].result_list) == [cast.colleague]


def test_links_for_several_people_work_and_are_shown_once(hr, cast):
    newcomer = Employee.objects.create(employee_id="E9", name="Pia Lund")
    response = act(hr, "issue_links", cast.employee, newcomer)
    links = [link["url"] for link in response.context["links"]]
    assert [Client().get(link).status_code for link in links] == [200, 200]
    assert "no-store" in response["Cache-Control"]
    assert links[0] not in hr.get(f"{EMPLOYEES}{newcomer.pk}/").text
    assert AuditEntry.objects.filter(event="password_link.issued", actor_id=cast.hr.user.pk).count() == 2


def test_one_refused_link_issues_none_and_names_the_person(hr, cast):
    RoleGrant.objects.create(user=cast.employee.user, role=Role.ADMINISTRATOR)
    assert "Tariq Whitlock: Only an administrator" in act(hr, "issue_links", cast.colleague, cast.employee).text
    assert not PasswordLink.objects.exists()


def test_merely_opening_an_address_issues_no_link(hr, cast):
    assert hr.get(f"{EMPLOYEES}{cast.employee.pk}/password-link/").status_code == 405
    assert len(hr.post(f"{EMPLOYEES}{cast.employee.pk}/password-link/").context["links"]) == 1


def test_only_an_administrator_gives_and_takes_the_hr_role(hr, cast, administrator, signed_in):
    act(hr, "give_hr_role", cast.employee)
    hr.post(f"{EMPLOYEES}{cast.employee.pk}/role/", {"give": "hr"})
    assert not holds_hr(cast.employee)
    act(signed_in(administrator), "give_hr_role", cast.employee)
    assert holds_hr(cast.employee)
    act(signed_in(administrator), "take_hr_role", cast.employee)
    assert not holds_hr(cast.employee)


def test_the_last_administrator_keeps_the_role(administrator, signed_in):
    response = signed_in(administrator).post(
        f"{ACCOUNTS}{administrator.pk}/role/", {"take": "administrator"}, follow=True
    )
    assert "is the only administrator" in response.text
    assert administrator.role_grants.filter(role=Role.ADMINISTRATOR).exists()


def test_account_pages_hold_no_password_hash(administrator, signed_in):
    client = signed_in(administrator)
    html = client.get(ACCOUNTS).text + client.get(f"{ACCOUNTS}{administrator.pk}/").text
    assert "Ilse Varga" in html
    assert administrator.password.rpartition("$")[2] not in html
    assert client.get(ACCOUNTS, {"password__startswith": "md5"}).status_code == 400
