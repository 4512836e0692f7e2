import re
from importlib import import_module

import pytest
from django.apps import apps
from django.contrib.auth import get_user
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from hrassist.access.company.models import Profile
from hrassist.access.invitations import progress, services
from hrassist.access.invitations.models import Invitation
from hrassist.access.logins import leaving, lockout
from hrassist.access.logins import services as accounts
from hrassist.accounts.models import Role, RoleGrant, User
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.system.audit.models import AuditContent
from hrassist.system.mail.models import Message

LIST = "/admin/invitations/invitee/"
NEW = {"new_password1": "quiet lantern orchard", "new_password2": "quiet lantern orchard"}


@pytest.fixture
def hr(client, cast):
    client.force_login(cast.hr.user)
    return client


@pytest.fixture
def packer(cast):
    return Employee.objects.create(employee_id="W1", name="<b>Ines</b> Varga", unit="Dispatch", location="Hull")


def link_of(address):
    return re.search(r"https://hr\.example\.com(\S+)", Message.objects.filter(recipient=address).latest("pk").body)[1]


def stages():
    return {stage.value: count for stage, count in progress.counts(progress.group()).items() if count}


def enter(code, employee_id="w1"):
    browser = Client()
    return browser, browser.post("/sign-in/code/", {"employee_id": employee_id, "code": code, **NEW})


def code_for(person, cast):
    return services.print_codes(Employee.objects.filter(pk=person.pk), actor=cast.hr.user, again=True)[0].code


def test_a_group_is_invited_once_and_the_list_shows_who_joined(hr, cast, packer, mail):
    for _ in range(2):
        hr.post(f"{LIST}send/", {"unit": "Design", "by": "email"})
    assert sorted(Message.objects.values_list("recipient", flat=True)) == ["odile@example.com", "tariq@example.com"]
    browser, link = Client(), link_of("tariq@example.com")
    assert "<strong>E2</strong>" in browser.get(link).text
    browser.post(link, NEW)
    assert get_user(browser) == cast.employee.user and get_user(browser).password_via_hr
    assert Client().get(link).status_code == 410
    assert stages() == {"joined": 2, "invited": 1, "not_invited": 1, "no_address": 1}
    assert [row.employee_id for row in hr.get(LIST, {"stage": "no_address"}).context["cl"].result_list] == ["W1"]


def test_sending_again_replaces_the_link(hr, cast, mail):
    hr.post(f"{LIST}send/", {"location": "York"})
    first = link_of("corwin@example.com")
    hr.post(LIST, {"action": "email_chosen", "_selected_action": [cast.colleague.pk, cast.hr.pk]})
    assert Message.objects.count() == 2
    assert [Client().get(link).status_code for link in (first, link_of("corwin@example.com"))] == [410, 200]
    Employee.objects.filter(pk=cast.colleague.pk).update(email="c.n@example.com")
    assert Client().get(link_of("corwin@example.com")).status_code == 410


def test_only_the_pilot_group_is_invited_and_only_by_hr(hr, cast, mail):
    Profile.objects.create(pk=1, is_pilot=True, pilot_locations=["York"])
    with pytest.raises(Refusal, match="Only HR"):
        services.invite(Employee.objects.all(), actor=cast.manager.user)
    assert services.invite(Employee.objects.all(), actor=cast.hr.user) == 1
    assert Message.objects.get().recipient == "corwin@example.com"


def test_a_shared_mailbox_gets_codes_instead_and_a_guarded_account_gets_neither(hr, cast, mail):
    Employee.objects.filter(pk=cast.colleague.pk).update(email="TARIQ@example.com")
    accounts.grant_role(cast.manager.user, Role.CONFIDENTIAL_HR, actor=None)
    assert services.invite(progress.group(), actor=cast.hr.user) == 0
    assert {slip.employee_id for slip in services.print_codes(progress.group(), actor=cast.hr.user)} == {"E2", "E4"}


def test_with_single_sign_on_the_invitation_holds_no_secret(hr, cast, mail, settings):
    settings.OIDC_ISSUER = "https://id.example.com"
    services.invite(progress.group(location="York"), actor=cast.hr.user)
    assert (link_of("corwin@example.com"), Invitation.objects.get().digest) == ("/sign-in/", "")


def test_without_mail_nobody_is_marked_as_invited(hr):
    assert "Email is not set up" in hr.post(f"{LIST}send/", {"by": "email"}, follow=True).text
    assert not Invitation.objects.exists()


def test_a_printed_code_sets_a_password_once_and_is_stored_nowhere(hr, packer, mail):
    page = hr.post(f"{LIST}send/", {"by": "code"})
    (code,) = re.findall(r"<code>(.*?)</code>", page.text)
    assert "&lt;b&gt;Ines" in page.text and "https://hr.example.com/sign-in/code/" in page.text
    assert "no-store" in page["Cache-Control"]
    assert code[:5] not in str([*Invitation.objects.values(), *AuditContent.objects.values()])
    assert "do not match" in enter(code, "E2")[1].text
    browser, _ = enter(code.lower().replace("-", " "))
    assert get_user(browser).employee == packer and get_user(browser).check_password(NEW["new_password1"])
    assert "do not match" in enter(code)[1].text


def test_guessing_a_code_is_locked_out(cast, packer):
    code = code_for(packer, cast)
    for _ in range(lockout.PER_ACCOUNT):
        assert enter("22222-22222")[1].status_code == 200
    assert enter(code)[1].status_code == 429


@pytest.mark.parametrize("since", ["expired", "promoted", "suspended", "left", "joined", "issuer has left"])
def test_a_code_ends_with_what_allowed_it(cast, since):
    code, user = code_for(cast.employee, cast), cast.employee.user
    {
        "expired": lambda: Invitation.objects.update(expires_at=timezone.now()),
        "promoted": lambda: accounts.grant_role(user, Role.ADMINISTRATOR, actor=None),
        "suspended": lambda: leaving.suspend(user, actor=cast.hr.user),
        "left": lambda: Employee.objects.filter(user=user).update(state="left"),
        "joined": lambda: User.objects.filter(pk=user.pk).update(last_login=timezone.now()),
        "issuer has left": lambda: User.objects.filter(pk=cast.hr.user.pk).update(is_active=False),
    }[since]()
    browser, response = enter(code, "E2")
    assert "do not match" in response.text and get_user(browser).is_anonymous


def test_forty_people_cost_as_many_queries_as_two(cast, mail):
    def cost(unit, people):
        Employee.objects.bulk_create(
            Employee(employee_id=f"{unit}{n}", name="N", unit=unit, email=f"{unit}{n}@example.com" if n % 2 else "")
            for n in range(people)
        )
        with CaptureQueriesContext(connection) as queries:
            assert services.invite(progress.group(unit), actor=cast.hr.user) == people / 2
            assert len(services.print_codes(progress.group(unit), actor=cast.hr.user)) == people / 2
        return len(queries)

    assert cast.hr.user.is_hr
    assert cost("a", 2) == cost("b", 40)


@pytest.mark.parametrize("by", ["email", "code"])
@pytest.mark.parametrize("since", ["failed", "discarded", "corrected"])
def test_an_invitation_that_cannot_arrive_is_replaced_by_the_bulk_buttons(hr, cast, mail, since, by):
    hr.post(f"{LIST}send/", {"unit": "Design", "by": "email"})
    if since == "corrected":
        Employee.objects.filter(pk=cast.employee.pk).update(email="t.w@example.com")
    else:
        Message.objects.filter(recipient="tariq@example.com").update(status=since, recipient="")
    assert (stages()["needs_new"], stages()["invited"]) == (1, 1)
    assert "1 person needs a new invitation" in hr.get("/admin/").text

    page = hr.post(f"{LIST}send/", {"unit": "Design", "by": by})

    assert ("needs_new" in stages(), stages()["invited"]) == (False, 2)
    if by == "code":
        (code,) = re.findall(r"<code>(.*?)</code>", page.text)
        assert get_user(enter(code, "E2")[0]) == cast.employee.user
    else:
        assert Message.objects.count() == 3
        assert Client().post(link_of(Employee.objects.get(pk=cast.employee.pk).email), NEW).status_code == 302


def test_a_link_and_a_code_outlive_their_senders_role(cast, packer, mail):
    services.invite(progress.group(location="York"), actor=cast.hr.user)
    code = code_for(packer, cast)
    RoleGrant.objects.all().delete()
    assert Client().post(link_of("corwin@example.com"), NEW).status_code == 302
    assert get_user(enter(code)[0]).employee == packer


def test_when_the_sender_leaves_a_link_still_works_and_a_code_asks_to_be_replaced(cast, packer, mail):
    services.invite(progress.group(location="York"), actor=cast.hr.user)
    code_for(packer, cast)
    User.objects.filter(pk=cast.hr.user.pk).update(is_active=False)
    assert (stages()["invited"], stages()["needs_new"]) == (1, 1)
    assert Client().post(link_of("corwin@example.com"), NEW).status_code == 302


def test_the_upgrade_finds_invitations_that_had_already_bounced(cast, mail):
    services.invite(progress.group("Design"), actor=cast.hr.user)
    Message.objects.filter(recipient="tariq@example.com").update(status="failed")
    Invitation.objects.update(mail_key="")
    import_module("hrassist.access.invitations.migrations.0002_mail_key").find_their_emails(apps, None)
    assert (stages()["needs_new"], stages()["invited"]) == (1, 1)
