from datetime import date, timedelta

import pytest
from django.utils import timezone

from agents import services
from agents.channels.messaging import queue
from agents.channels.messaging.models import Job, Link
from agents.loop import runner
from agents.models import Run
from hrassist.schedule.leave.models import LeaveRequest
from tests.agents.channels.teams.conftest import Member
from tests.teams.microsoft import BOT, TENANT_ID, text_of, within

QUESTION = "How many days of annual leave do I have left?"
MENTION = {"type": "mention", "mentioned": BOT, "text": "<at>HR Assist</at>"}


def retry_now():
    Job.objects.update(due_at=timezone.now())
    queue.sweep()


def test_a_question_is_answered_once_and_can_be_rated(microsoft, tariq, cast):
    answer = tariq.send(text=QUESTION, id="1")
    assert "12 days" in text_of(answer)
    assert tariq.send(text=QUESTION, id="1") == []
    tariq.press(answer, "👍")
    run = Run.objects.get()
    assert (run.conversation.user, run.feedback) == (cast.employee.user, "up")
    assert microsoft.tokens_issued == 1


def test_typing_is_shown_until_the_answer_is_ready(microsoft, tariq, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(runner, "enqueue", lambda *arguments: None)
        tariq.send(text=QUESTION)
    assert microsoft.sent == [(f"a:{tariq.id}", {"type": "typing"})]
    runner.enqueue(Run.objects.get().pk, 1)
    assert "12 days" in text_of(tariq.messages)


@pytest.mark.parametrize("kind", ["channel", "groupChat"])
def test_a_mention_is_answered_only_in_the_personal_chat(microsoft, tariq, kind):
    group = {"id": "19:design@thread.tacv2;messageid=7", "conversationType": kind, "tenantId": TENANT_ID}
    assert tariq.send(conversation=group, text=QUESTION) == []
    assert tariq.send(conversation=group, type="installationUpdate", action="add") == []
    answer = tariq.send(conversation=group, text=f"<at>HR Assist</at>&nbsp;{QUESTION}\n", entities=[MENTION])
    assert "12 days" in text_of(answer)
    assert Run.objects.get().text == QUESTION
    assert {chat for chat, _ in microsoft.sent} == {f"a:{tariq.id}"}


def test_a_message_is_stored_as_it_was_typed(tariq):
    tariq.send(text='<quoted messageId="5"/>Is <at id="0">Odile Marchetti</at> in R&amp;D or pay&notice &lt;at&gt;?')
    assert Run.objects.get().text == "Is Odile Marchetti in R&D or pay&notice <at>?"


def test_reactions_and_edits_get_no_reply(tariq):
    for kind in ("messageReaction", "messageUpdate", "conversationUpdate", "typing", "invoke"):
        assert tariq.send(type=kind, text=QUESTION) == []


@pytest.mark.parametrize(
    "facts",
    [
        {"userPrincipalName": "tariq_example.com#EXT#@company.onmicrosoft.com"},
        {"userRole": "guest"},
        {"userRole": "anonymous"},
        {"userPrincipalName": None},
        {"tenantId": "11111111-2222-4333-8444-555555555555"},
        {"tenantId": None},
    ],
    ids=str,
)
def test_guests_and_outsiders_get_nothing_even_with_an_employees_address(microsoft, cast, facts):
    Member(microsoft, cast.employee.email, **facts).send(text=QUESTION)
    assert not (microsoft.sent or Run.objects.exists() or Link.objects.exists())


def test_someone_whom_teams_no_longer_knows_is_unlinked(microsoft, tariq):
    assert tariq.send()
    del microsoft.members[tariq.id]
    Link.objects.update(checked_at=timezone.now() - timedelta(hours=1))
    assert tariq.send(text=QUESTION) == []
    assert not Link.objects.exists()


def test_leave_is_edited_requested_and_approved(tariq, odile):
    assert "can export" in text_of(odile.send(type="installationUpdate", action="add"))
    monday = date.today() + timedelta(weeks=20, days=-date.today().weekday())
    offer = tariq.send(text=f"I'd like annual leave from {monday} to {monday + timedelta(4)}")
    edited = tariq.press(offer, "Update", end=str(monday + timedelta(1)))
    tariq.press(edited, "2 days")
    asked = odile.messages[-1:]
    assert "Tariq Whitlock asks for leave" in text_of(asked)

    assert "sent to someone else" in text_of(tariq.press(asked, "Approve"))
    assert LeaveRequest.objects.get().status == "pending"
    assert "You approved" in text_of(odile.press(asked, "Approve"))
    assert odile.press(asked, "Approve") == []
    assert LeaveRequest.objects.get().status == "approved"
    assert "approved" in text_of(tariq.messages[-1])


def test_pay_is_a_link(tariq):
    answer = tariq.send(text="What is my salary?")
    assert "4,400" in Run.objects.get().answer and "4,400" not in str(answer)
    assert str(Run.objects.get().conversation_id) in next(within(answer, "Action.OpenUrl"))["url"]


@pytest.mark.parametrize(("status", "pause"), [(429, 40), (412, 2), (502, 2), (401, 2)])
def test_an_answer_outlasts_a_rate_limit_or_an_outage(microsoft, tariq, status, pause):
    microsoft.faults, start = [status], timezone.now()
    assert tariq.send(text=QUESTION) == []
    assert queue.unfinished().get().due_at >= start + timedelta(seconds=pause)
    retry_now()
    assert "12 days" in text_of(tariq.messages) and len(tariq.messages) == 1


def test_a_question_outlasts_an_outage_of_the_sign_in_service(microsoft, tariq):
    microsoft.login_is_down = True
    assert tariq.send(text=QUESTION) == []
    microsoft.login_is_down = False
    retry_now()
    assert "12 days" in text_of(tariq.messages)


def test_an_answer_that_teams_rejects_becomes_a_link(microsoft, tariq):
    microsoft.faults = [413]
    assert "cannot be shown here" in text_of(tariq.send(text=QUESTION))


def test_a_long_answer_goes_on_where_it_was_cut_off(microsoft, tariq, monkeypatch):
    lines = [f"Line {number} of the answer" for number in range(900)]

    def answer_at_length(conversation, text):
        return Run.objects.create(conversation=conversation, text=text, status="done", answer="\n\n".join(lines))

    monkeypatch.setattr(services, "send_message", answer_at_length)
    microsoft.faults = [None, 503]
    assert len(tariq.send(text=QUESTION)) == 1
    retry_now()
    assert text_of(tariq.messages).splitlines() == lines
