from datetime import date

import pytest
from django.contrib.auth import authenticate
from django.urls import reverse

from agents.models import Conversation
from hrassist.access.logins import services
from hrassist.accounts.models import Role, User
from hrassist.employees.models import Employee
from hrassist.errors import Held
from hrassist.expenses.models import Expense
from hrassist.intake.employees.sameness import is_same_person
from hrassist.intake.expenses.services import import_expenses
from tests.hrassist.intake.imports.staff import NEWCOMER, everything, export, person

HIRED, LATER = date(2015, 4, 1), date(2024, 2, 1)
STORED = {"name": "Maja Lind", "email": "maja@x.example", "hire_date": HIRED, "position": "Cook", "state": "active"}


@pytest.mark.parametrize(
    ("row", "is_same"),
    [
        ({"name": "LIND, Maja"}, True),
        ({"name": "Maja Sofia Lind-Berg"}, True),
        ({"name": "Maja Berg"}, True),
        ({"email": "m.lind@x.example"}, True),
        ({"hire_date": LATER}, True),
        ({"name": "Maja Berg", "email": "berg@x.example", "hire_date": HIRED}, True),
        ({"name": "Maja Berg", "email": "berg@x.example", "position": "Cook"}, True),
        ({"name": "Maya Lind", "email": "maja@x.example"}, True),
        ({"name": "Maja Berg", "email": "berg@x.example", "position": "Driver"}, False),
        ({"name": "Maja Berg", "hire_date": LATER}, False),
        ({"name": "Otto Lind"}, False),
        ({"name": "Otto Lind", "email": "otto@x.example", "hire_date": HIRED}, False),
        ({"name": "Maja Lind", "email": "maja2@x.example", "hire_date": LATER}, False),
        ({"name": "Otto Berg"}, False),
        ({"name": "Otto Berg", "email": "maja@x.example", "hire_date": LATER}, False),
    ],
)
def test_sameness_follows_from_several_signs(row, is_same):
    assert is_same_person(STORED, row) is is_same


def test_a_leavers_id_given_to_a_new_hire_is_held_and_then_makes_a_new_person(staff, run):
    conversation = Conversation.objects.create(user=staff.marek)
    Expense.objects.create(employee=person("K2"), date=LATER, amount=5, currency="EUR")
    run("id,status\nK2,Terminated\n")
    before, text = everything(), export(without=["K3"], K2=NEWCOMER)
    with pytest.raises(Held, match="K2 from Marek Sobol to Zora Quist"):
        run(text)
    assert everything() == before
    run(text, accept=True)
    zora, marek = person("K2"), person("K2-former")
    assert (zora.name, zora.user, zora.state, zora.expenses.count()) == ("Zora Quist", None, "active", 0)
    assert (marek.name, marek.state, marek.pay, marek.user) == ("Marek Sobol", "left", 42000, conversation.user)
    assert person("K3").manager == marek
    for name in ("K2", "K2-former", "zora.quist@example.com", "marek.sobol@example.com"):
        assert authenticate(username=name, password="marek's own password") is None
    assert services.account_for(zora).username == "K2"
    assert len(run(text).unchanged) == 6


@pytest.mark.parametrize("without", [(), ("K1", "K3", "K5", "K6", "K7")])
def test_two_exchanged_ids_are_held_and_no_old_sign_in_survives(staff, run, without):
    text = export(without, K2={"id": "K4"}, K4={"id": "K2"})
    with pytest.raises(Held, match="Ids pass to another person"):
        run(text)
    run(text, accept=True)
    assert services.user_for_token(staff.token) is None
    assert [(each.name, each.user) for each in map(person, ("K2", "K4"))] == [
        ("Noor Haddad", None),
        ("Marek Sobol", None),
    ]
    run("id,manager\nK5,Marek Sobol\n")
    assert person("K5").manager == person("K4")
    import_expenses(b"employee,date,amount,currency\nMarek Sobol,2025-03-14,9,EUR\n", "card.csv", actor=None)
    assert Expense.objects.get().employee == person("K4")


def test_namesakes_who_exchange_ids_are_not_taken_for_two_weddings(run):
    run("id,name\n1,Wei Lau\n2,Wei Tan\n3,Ida Moe\n")
    with pytest.raises(Held, match="1 from Wei Lau to Wei Tan"):
        run("id,name\n1,Wei Tan\n2,Wei Lau\n3,Ida Moe\n")


def test_a_new_surname_and_address_pass_and_reach_the_account(staff, run):
    run(export(K2={"name": "Marek Dahl", "email": "marek.dahl@example.com"}))
    user = services.user_for_token(staff.token)
    assert (user.name, user.email, user.employee.employee_id) == ("Marek Dahl", "marek.dahl@example.com", "K2")


def test_hr_can_say_in_the_preview_that_it_is_the_same_person(staff, preview, confirm):
    page = preview(export(K2={"name": "Mira Sobol", "email": "mira.sobol@example.com"}))
    assert "Marek Sobol and Mira Sobol (K2) are the same person" in page.text
    confirm(page, same_person="K2")
    assert services.user_for_token(staff.token).name == "Mira Sobol"
    assert Employee.objects.count() == 7


def test_someone_under_a_new_id_keeps_their_record_instead_of_getting_a_second(staff, run):
    text = export(K2={"id": "M9"}, K3={"manager": "M9"})
    with pytest.raises(Held, match="Marek Sobol from K2 to M9"):
        run(text)
    run(text, accept=True)
    assert (Employee.objects.count(), person("M9").user, person("K3").manager) == (7, staff.marek, person("M9"))


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("id,email\nK2,yuki.tamura@example.com\nK3,marek.sobol@example.com\n", "a colleague’s work email"),
        ("id,email,hire date\nK2,zora@example.com,2024-09-02\n", "the file has no names"),
    ],
)
def test_a_file_without_names_cannot_hand_over_an_account_unasked(staff, run, text, reason):
    with pytest.raises(Held, match=reason):
        run(text)


@pytest.fixture
def founder(staff):
    user = User.objects.create(username="root", name="Rhea")
    for role in (Role.HR, Role.ADMINISTRATOR):
        services.grant_role(user, role, actor=None)
    return user


@pytest.mark.parametrize("page", ["accounts_user", "employees_employee"])
def test_the_first_administrator_is_linked_to_their_record_on_either_page(founder, signed_in, page):
    services.account_for(person("K7"))
    client, pk = signed_in(founder), founder.pk if page == "accounts_user" else person("K7").pk
    url = reverse(f"admin:{page}_link", args=[pk])
    assert url in client.get(reverse(f"admin:{page}_change", args=[pk])).text
    client.post(url, {"employee_id": "k7", "account": founder.pk})
    assert person("K7").user == founder


def test_only_an_administrator_links_and_never_over_an_account_in_use(staff, founder, signed_in):
    Conversation.objects.create(user=staff.marek)
    for client, key, cause in ((staff.client, "K7", "Only an admin"), (signed_in(founder), "K2", "already uses")):
        url = reverse("admin:employees_employee_link", args=[person(key).pk])
        assert cause in client.post(url, {"account": founder.pk}, follow=True).text
    assert not Employee.objects.filter(user=founder).exists()
