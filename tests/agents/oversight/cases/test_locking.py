"""A sign-in that HR had a hand in does not open earlier confidential conversations."""

import re

import pytest

from agents.models import Conversation
from agents.oversight.cases import confidential, services
from agents.services import ask
from hrassist.access.invitations import services as invitations
from hrassist.access.logins import resetting
from hrassist.access.logins import services as accounts
from hrassist.access.sso import linking
from hrassist.accounts.models import User
from hrassist.employees.models import Employee
from hrassist.intake.employees.services import import_employees
from hrassist.system.mail.models import Message

DECISIONS = "/admin/cases/case/decisions/"


@pytest.fixture
def report(cast, conversation, appoint):
    appoint("Noor")
    return services.report_concern(cast.employee.user, "Something happened.", key="k", conversation=conversation)


def by_link(cast, settings):
    accounts.set_password(accounts.issue_password_link(cast.employee.user, actor=cast.hr.user).split("/")[-2], "x" * 12)


def by_printed_code(cast, settings):
    [slip] = invitations.print_codes(Employee.objects.filter(pk=cast.employee.pk), actor=cast.hr.user)
    invitations.accept_code(slip.employee_id, slip.code, "x" * 12, address="203.0.113.9")


def by_reset(cast, settings):
    resetting.request_reset("E2", "203.0.113.9")
    link = re.search(r"http\S+", Message.objects.latest("pk").body)[0]
    accounts.set_password(link.split("/")[-2], "x" * 12)


def by_reset_to_a_new_address(cast, settings):
    import_employees(b"id,email\nE2,henrike.private@example.org\n", "staff.csv", actor=cast.hr.user)
    by_reset(cast, settings)


def by_single_sign_on(cast, settings, email="tariq@example.com"):
    settings.OIDC_ISSUER = "https://id.example.com"
    linking.account_for({"sub": "1", "email": email, "email_verified": True})


def by_single_sign_on_with_a_new_address(cast, settings):
    Employee.objects.filter(pk=cast.employee.pk).update(email="henrike.second@example.com")
    by_single_sign_on(cast, settings, "henrike.second@example.com")


def shown(cast, signed_in, case):
    client = signed_in(User.objects.get(pk=cast.employee.user_id))
    urls = (case.url, f"/chat/{case.conversation_id}/", f"/api/v1/runs/{case.conversation.runs.get().pk}/")
    return {client.get(url).status_code == 200 for url in urls} | {case.pk in client.get("/cases/").text}


@pytest.mark.parametrize("way_in", [by_link, by_reset_to_a_new_address, by_single_sign_on_with_a_new_address])
def test_it_stays_closed_until_confidential_hr_releases_it(smtp, cast, report, signed_in, settings, way_in):
    way_in(cast, settings)
    assert shown(cast, signed_in, report) == {False}
    assert "no cases" in ask(cast.employee.user, "is there any progress with my case?").answer
    assert signed_in(cast.hr.user).post(DECISIONS, {"release": report.conversation_id}).status_code == 403
    handler = signed_in(report.owner)
    assert "1 confidential matter to decide" in handler.get("/admin/").text
    handler.post(DECISIONS, {"release": report.conversation_id})
    assert shown(cast, signed_in, report) == {True}
    by_link(cast, settings)
    assert shown(cast, signed_in, report) == {False}


def test_a_printed_code_locks_it_too(cast, report, signed_in, settings):
    by_printed_code(cast, settings)
    assert shown(cast, signed_in, report) == {False}
    signed_in(report.owner).post(DECISIONS, {"release": report.conversation_id})
    assert shown(cast, signed_in, report) == {True}


@pytest.mark.parametrize("way_in", [by_reset, by_single_sign_on])
def test_the_employees_own_address_locks_nothing(smtp, cast, report, signed_in, settings, way_in):
    way_in(cast, settings)
    assert shown(cast, signed_in, report) == {True}


def test_what_becomes_confidential_afterwards_is_open(cast, conversation, settings):
    by_link(cast, settings)
    confidential.mark(conversation, actor=cast.employee.user)
    services.report_concern(cast.employee.user, "Something happened.", key="k")
    assert Conversation.objects.open_to(cast.employee.user).count() == 2


def test_whoever_holds_the_account_cannot_take_a_locked_report_from_its_handler(cast, report, settings):
    by_link(cast, settings)
    services.report_concern(cast.employee.user, "Another.", key="2", excluded=[report.owner_id])
    assert list(confidential.readable_cases(report.owner)) == [report]


def test_single_sign_on_ends_a_password_that_hr_set_behind_the_employees_back(cast, settings):
    by_link(cast, settings)
    by_single_sign_on(cast, settings)
    assert not User.objects.get(pk=cast.employee.user_id).has_usable_password()
