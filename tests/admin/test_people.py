import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from hrassist.accounts.models import PasswordLink, Role, RoleGrant
from hrassist.audit.models import AuditEntry
from hrassist.employees.models import Employee

EMPLOYEES = "/admin/employees/employee/"
ACCOUNTS = "/admin/accounts/user/"


def act(client, action, *people):
    return client.post(EMPLOYEES, {"action": action, "_selected_action": [each.pk for each in people]}, follow=True)


def import_csv(client, content, **fields):
    return client.post(f"{EMPLOYEES}import/", {"file": SimpleUploadedFile("staff.csv", content), **fields})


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


def test_an_uploaded_csv_is_imported_and_its_result_shown(hr, cast):
    response = import_csv(hr, b"id,name\nE7,Pia Lund\n")
    assert "staff.csv was imported" in response.text
    assert Employee.objects.get(employee_id="E7").name == "Pia Lund"
    assert AuditEntry.objects.get(event="employees.imported").actor_id == cast.hr.user.pk


def test_checking_a_csv_changes_nothing(hr):
    assert "Nothing was changed" in import_csv(hr, b"id,name\nE7,Pia Lund\n", check="1").text
    assert not Employee.objects.filter(employee_id="E7").exists()


def test_a_refused_csv_names_the_cause_and_imports_nothing(hr):
    response = import_csv(hr, b"id,name,hire date\nE7,Pia Lund,2020-01-05\nE8,Bo Ek,2020-13-45\n")
    assert "2020-13-45" in response.text
    assert "Nothing was imported." in response.text
    assert not Employee.objects.filter(employee_id="E7").exists()


@pytest.mark.parametrize(
    ("content", "label", "remedy"),
    [
        (b"id,name,hire date\nE7,Pia Lund,03/04/2021\n", "Dates", {"date_order": "dmy"}),
        (b"Zork,name\nE7,Pia Lund\n", "Column with the employee id", {"id_column": "Zork"}),
    ],
)
def test_a_refusal_points_to_the_field_that_settles_it(hr, content, label, remedy):
    [refusal] = import_csv(hr, content).context["form"].non_field_errors()
    assert f"“{label}”" in refusal
    assert "--" not in refusal
    import_csv(hr, content, **remedy)
    assert Employee.objects.filter(employee_id="E7").exists()
