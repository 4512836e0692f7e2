"""Who is answered, and as whom."""

import re
from datetime import timedelta

import pytest
import time_machine
from django.urls import reverse
from django.utils import timezone

from agents.channels.messaging import linking
from agents.channels.messaging.models import Link
from agents.channels.slack.adapter import Slack
from agents.channels.slack.platform import SLACK
from agents.models import Run
from hrassist.access import lifecycle
from hrassist.accounts.models import Role, RoleGrant
from hrassist.employees.models import Employee
from tests.agents.channels.slack.conftest import Member
from tests.agents.channels.slack.test_conversations import MONDAY
from tests.hrassist.schedule.leave.booking import request
from tests.slack_stand_in import links, words

ASKED_TO_LINK = ["http://127.0.0.1:8000/channels/link/"]


@pytest.fixture
def code_of(signed_in):
    return lambda person: re.search(r"link-\d+-\w+", signed_in(person.user).get(reverse("chat-link")).text)[0]


def later(**span):
    return time_machine.travel(timezone.now() + timedelta(**span))


@pytest.mark.parametrize(
    "flags",
    [
        {"is_restricted": True},
        {"is_ultra_restricted": True},
        {"team_id": "T0AWAY"},
        {"deleted": True},
        {"is_bot": True},
    ],
)
def test_guests_and_outsiders_get_nothing_even_with_a_code(slack, cast, code_of, flags):
    guest = Member(slack, cast.manager.email, **flags)
    assert guest.say("Hello") == guest.say(code_of(cast.manager)) == []
    request(cast.employee, [MONDAY])
    assert not (slack.messages or Link.objects.exists() or Run.objects.exists())


def test_a_member_who_becomes_a_guest_is_cut_off(tariq, slack):
    assert tariq.say("")
    slack.users[tariq.id]["is_restricted"] = True
    with later(minutes=11):
        assert tariq.say("") == []


def test_a_notice_arrives_though_another_worker_links_its_reader_meanwhile(odile, cast, monkeypatch):
    def look_up_while_another_links(adapter, person_id, address):
        monkeypatch.setattr(Slack, "look_up", look_up)
        linking.identify(SLACK, person_id, address)
        return look_up(adapter, person_id, address)

    look_up = Slack.look_up
    monkeypatch.setattr(Slack, "look_up", look_up_while_another_links)
    request(cast.employee, [MONDAY])
    assert "asks for leave" in words(*odile.inbox)


def test_leavers_get_nothing(tariq, odile, cast):
    assert tariq.say("")
    for person in (cast.employee, cast.manager):
        lifecycle.mark_as_left(person, actor=cast.hr.user)
    assert tariq.say("Hello") == odile.say("Hello") == []


@pytest.mark.parametrize("doubt", ["unknown", "shared", "redirected", "guarded", "unconfirmed"])
def test_an_address_in_doubt_links_nobody(slack, cast, doubt):
    email = "other@example.com" if doubt in ("unknown", "redirected") else cast.employee.email
    if doubt in ("shared", "redirected"):
        Employee.objects.filter(pk=cast.colleague.pk).update(email=email)
    if doubt == "guarded":
        RoleGrant.objects.create(user=cast.employee.user, role=Role.CONFIDENTIAL_HR)
    member = Member(slack, email, is_email_confirmed=doubt != "unconfirmed")
    assert links(*member.say("What is my position?")) == ASKED_TO_LINK
    assert not (Link.objects.exists() or Run.objects.exists())


def test_a_link_by_email_ends_when_the_address_moves_to_another_record(tariq, cast):
    tariq.say("")
    Employee.objects.filter(pk=cast.employee.pk).update(email="t@example.com")
    Employee.objects.filter(pk=cast.colleague.pk).update(email="tariq@example.com")
    assert links(*tariq.say("What is my position?")) == ASKED_TO_LINK


def test_signing_in_links_only_whoever_sends_the_code_and_only_once(slack, cast, code_of, client):
    corwin, other = Member(slack, "corwin@elsewhere.example"), Member(slack, "other@example.com")
    assert links(*other.say("Hello")) == ASKED_TO_LINK
    assert client.get(reverse("chat-link")).status_code == 302
    code = code_of(cast.colleague)
    assert not Link.objects.exists()
    assert "wrong" in words(*other.say(code.replace(f"-{cast.colleague.user.pk}-", f"-{cast.hr.user.pk}-")))
    assert "linked as Corwin Nakamura" in words(*corwin.say(f"*{code}*"))
    assert "has been used" in words(*other.say(code))
    assert "Buyer" in words(*corwin.say("What is my position?"))

    cast.colleague.user.set_password("a new one altogether")
    cast.colleague.user.save()
    assert links(*corwin.say("What is my position?")) == ASKED_TO_LINK


def test_a_code_expires(slack, cast, code_of):
    code = code_of(cast.colleague)
    with later(minutes=10):
        assert "expired" in words(*Member(slack, "corwin@elsewhere.example").say(code))
