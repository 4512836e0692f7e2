"""Asking, choosing, confirming and deciding in Slack, through Bolt."""

from datetime import date, timedelta

import pytest
from django.urls import reverse

from agents.models import Conversation, Run
from agents.oversight.cases import services as cases
from agents.oversight.cases.models import Case
from hrassist.access.company.models import Profile
from hrassist.employees.models import Employee
from hrassist.schedule.leave.models import LeaveRequest
from hrassist.system.audit.models import AuditEntry
from tests.agents.channels.slack.conftest import Member
from tests.assistant.test_choices import QUESTION, ranked  # noqa: F401
from tests.hrassist.letters import conftest as letters
from tests.hrassist.letters.conftest import letterhead  # noqa: F401
from tests.hrassist.schedule.leave.booking import request
from tests.slack_stand_in import BOT, buttons, links, parts_of, words

CARRY_OVER = "How many days of annual leave can I carry into next year?"
MONDAY = date.today() + timedelta(days=21 - date.today().weekday())


def test_an_answer_has_its_source_and_is_in_the_web_history(tariq, chat, cast, signed_in):
    answer = tariq.say(CARRY_OVER)
    assert "Up to 5 unused days" in words(*answer) and "Annual Leave (AL)" in words(*answer)
    run = Run.objects.get()
    assert set(links(*answer)) == {f"http://127.0.0.1:8000{run.citations[0]['url']}"}
    assert CARRY_OVER in signed_in(cast.employee.user).get(reverse("chat")).text
    tariq.say("Who is my manager?")
    assert Conversation.objects.get().runs.count() == 2


def test_a_mention_in_a_channel_is_answered_only_in_private(tariq, odile, slack):
    question = f"<@{BOT}> What is the position of <@{odile.id}>?"
    assert tariq.say(question, type="message", channel="C1", channel_type="channel") == []
    assert "Design Lead" in words(*tariq.say(question, type="app_mention", channel="C1"))
    assert Run.objects.get().text == "What is the position of Odile Marchetti?"
    assert slack.messages == tariq.inbox


def test_a_choice_is_taken_once(tariq, ranked):  # noqa: F811
    ranked[0].values["arguments"]["query"]["fields"] = ["position"]
    offered = tariq.say(QUESTION)
    assert "sold in June" in words(*tariq.press(offered, "2. Selling annual leave"))
    assert tariq.press(offered, "2. Selling annual leave") == [] and Run.objects.count() == 2


def test_leave_from_the_card_to_the_managers_decision(tariq, odile, labelled):
    card = tariq.say(labelled("leave_request | I want some time off"))
    assert {"datepicker", "static_select"} <= {part.get("type") for part in parts_of(card)}
    day = {"input": {"type": "datepicker", "selected_date": MONDAY.isoformat()}}
    proposed = tariq.press(card, "Continue", {"start": day, "end": day})
    form = tariq.press(proposed, "Change the details")
    assert MONDAY.isoformat() in [part.get("initial_date") for part in parts_of(form)]
    wrong = tariq.press(form, "Update", {"hours": {"input": {"type": "plain_text_input", "value": "lots"}}})
    assert "Nothing was changed" in words(*wrong)

    (yes,) = [label for label, button in buttons(*proposed).items() if button.get("style") == "primary"]
    assert "sent to someone else" in words(*odile.press(proposed, yes)) and not LeaveRequest.objects.exists()
    tariq.press(proposed, yes)
    assert tariq.press(proposed, yes) == []
    leave, asked = LeaveRequest.objects.get(), odile.inbox[-1:]
    assert leave.first_day == MONDAY and "Tariq Whitlock asks for leave" in words(*asked)

    assert "sent to someone else" in words(*tariq.press(asked, "Approve"))
    assert "You approved" in words(*odile.press(asked, "Approve"))
    assert "Your leave was approved" in words(tariq.inbox[-1])
    assert odile.press(asked, "Approve") == [] and "approved" in words(*odile.press(asked, "Decline"))
    assert LeaveRequest.objects.get().status == LeaveRequest.Status.APPROVED
    assert AuditEntry.objects.filter(event="leave.approved").count() == 1


def test_a_manager_who_never_wrote_is_asked_but_cannot_decide_after_losing_the_team(odile, cast):
    request(cast.employee, [MONDAY], leave="annual_leave")
    assert set(buttons(*odile.inbox)) == {"Approve", "Decline"} and "annual" not in words(*odile.inbox).lower()
    Employee.objects.filter(pk=cast.employee.pk).update(manager=cast.colleague)
    assert "no longer yours" in words(*odile.press(odile.inbox, "Approve"))
    assert LeaveRequest.objects.get().status == LeaveRequest.Status.PENDING


def test_a_button_does_not_decide_another_request_that_got_its_number_after_a_restore(odile, cast):
    first = request(cast.employee, [MONDAY])
    LeaveRequest.objects.update(created_at=first.created_at + timedelta(days=1))
    assert "no longer exists" in words(*odile.press(odile.inbox, "Approve"))
    assert LeaveRequest.objects.get().status == LeaveRequest.Status.PENDING


def test_a_thumbs_down_offers_a_case_whose_answer_is_announced(tariq, chat, cast):
    answer = tariq.say(CARRY_OVER)
    tariq.press(answer, "Helpful")
    assert Run.objects.get().feedback == "up"
    offer = tariq.press(answer, "Not helpful")
    tariq.press(offer, next(iter(buttons(*offer))))
    cases.answer(Case.objects.get(), "It is six now.", actor=cast.hr.user)
    assert "HR has answered" in words(tariq.inbox[-1]) and "six" not in words(tariq.inbox[-1])


def test_a_letter_is_announced(tariq, cast):
    letter = letters.approved(letters.requested(cast.employee), cast.hr)
    assert "Your letter is ready" in words(*tariq.inbox) and links(*tariq.inbox)[0].endswith(letter.url)


@pytest.mark.parametrize(("limit", "told"), [("rate", "too quickly"), ("pilot", "pilot group"), ("size", "the limit")])
def test_the_limits_of_the_web_apply(slack, cast, settings, limit, told):
    corwin = Member(slack, cast.colleague.email)
    corwin.say("Hello")
    settings.MESSAGES_PER_MINUTE = int(limit == "rate")
    Profile.objects.create(pk=1, is_pilot=limit == "pilot")
    assert told in words(*corwin.say("Hello " * (500 if limit == "size" else 1)))
    assert Run.objects.count() == 1
