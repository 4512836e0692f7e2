"""What stays out of messages that the company's administrators can export."""

import json

import pytest
from django.core.management import call_command
from django.urls import reverse
from django.utils import timezone

from agents.channels.messaging import linking, privacy, queue
from agents.channels.messaging.models import Job, Link, Options
from agents.core.candidates import Candidate
from agents.models import Run
from agents.oversight.approved.models import ApprovedAnswer
from agents.oversight.sensitive import recognition
from agents.oversight.sensitive.models import Matter
from hrassist.access import lifecycle
from hrassist.access.logins import services as logins
from hrassist.accounts.models import Role
from hrassist.schedule.leave.models import LeaveKind
from hrassist.system.audit.models import AuditEntry
from policies.models import Chunk, Document
from policies.service_links.models import Service
from tests.agents.channels.slack.conftest import Member
from tests.agents.channels.slack.test_conversations import MONDAY
from tests.assistant.test_choices import QUESTION, call, ranked  # noqa: F401
from tests.hrassist.letters.conftest import letterhead  # noqa: F401
from tests.hrassist.schedule.leave.booking import request
from tests.slack_stand_in import buttons, links, words

PAGE = "/admin/messaging/options/"
SALARY = "What is my salary?"


def is_only_a_link(messages):
    run = Run.objects.last()
    page = f"{reverse('chat-conversation', args=[run.conversation_id])}#run-{run.pk}"
    return words(*messages).startswith("This answer is private") and links(*messages)[0].endswith(page)


@pytest.mark.parametrize(
    ("question", "figure"), [(SALARY, "4,400"), ("How much would I get for selling 3 days of annual leave?", "660")]
)
def test_pay_is_a_link_until_hr_allows_it(tariq, chat, cast, signed_in, question, figure):
    withheld = tariq.say(question)
    assert figure in Run.objects.get().answer
    assert is_only_a_link(withheld) and not buttons(*withheld) and figure not in words(*withheld) + withheld[0]["text"]
    assert signed_in(cast.hr.user).post(PAGE, {"allows_pay": "on"}).status_code == 302
    assert AuditEntry.objects.filter(event="chat.pay_allowed").exists()
    assert figure in words(*tariq.say(question))


def test_a_choice_does_not_preview_pay(tariq, ranked):  # noqa: F811
    assert is_only_a_link(tariq.say(QUESTION))


def test_a_sum_is_shown_unless_it_could_build_on_pay(tariq, labelled):
    question = labelled("arithmetic | What is 12 * 12?")
    assert "144" in words(*tariq.say(question))
    tariq.say(SALARY)
    assert is_only_a_link(tariq.say(question))


def test_a_language_model_cannot_repeat_pay(tariq):
    tariq.say(SALARY)
    assert "Designer" in words(*tariq.say("What is my position?"))
    run = Run.objects.prefetch_related("steps").last()
    run.steps.all()[1].model_calls = 1
    assert privacy.is_withheld(run)


@pytest.mark.parametrize("question", ["What is my grade?", "What is my locker?", "I need an employment letter"])
def test_allowing_pay_allows_nothing_else(tariq, question):
    Options.objects.create(pk=1, allows_pay=True)
    assert is_only_a_link(tariq.say(question))


@pytest.mark.parametrize("audience", ["hr_only", "managers_only"])
def test_a_restricted_document_is_a_link(slack, chat, cast, audience):
    Document.objects.update(**{audience: True})
    reader = Member(slack, (cast.hr if audience == "hr_only" else cast.manager).email)
    assert is_only_a_link(reader.say("How many days of annual leave can I carry into next year?"))
    assert "5 unused days" in Run.objects.get().answer


@pytest.mark.parametrize("kind", ["answer", "service", "clause"])
def test_whatever_else_is_for_managers_only_is_a_link(odile, ranked, kind):  # noqa: F811
    text = "Warn them in writing first."
    if kind == "answer":
        item = ApprovedAnswer.objects.create(question="How do I dismiss someone?", text=text)
        ranked[:] = [call("Dismissal", "approved_answer", answer=item.pk, question=item.question)]
    elif kind == "service":
        item = Service.objects.create(name="Dismissal", description=text, link="https://example.com/dismiss")
        ranked[:] = [call("Dismissal", "find_service", request="dismiss", service=item.pk)]
    else:
        item, values = Document.objects.get(), {"chosen": {"passage": Chunk.objects.first().pk}}
        ranked[:] = [Candidate(label="Dismissal", intent="given", preview=text, values=values)]
    assert text in words(*odile.say(QUESTION))
    type(item).objects.update(managers_only=True)
    assert is_only_a_link(odile.say(QUESTION)) and text in Run.objects.last().answer


def test_why_a_colleague_is_away_is_a_link_but_that_they_are_is_not(odile, slack, cast, ranked):  # noqa: F811
    LeaveKind.objects.filter(key="sick_leave").update(is_sickness=True)
    request(cast.employee, [MONDAY], leave="sick_leave")
    assert "sick" not in words(*odile.inbox).lower()
    ranked[:] = [call("Who is away", "who_is_away", start=MONDAY.isoformat(), group="company")]
    assert "Tariq Whitlock" in words(*Member(slack, cast.colleague.email).say(QUESTION))
    assert is_only_a_link(odile.say(QUESTION)) and "sick leave" in Run.objects.last().answer.lower()


@pytest.mark.parametrize(
    ("person", "balance", "is_link"),
    [("E2", "sick_leave", True), ("me", "sick_leave", False), ("E2", "annual_leave", False)],
)
def test_a_colleagues_sickness_balance_is_a_link(odile, ranked, person, balance, is_link):  # noqa: F811
    LeaveKind.objects.filter(key="sick_leave").update(is_sickness=True)
    ranked[:] = [call("Balance", "query_records", query={"people": [person], "fields": [balance]})]
    assert is_only_a_link(odile.say(QUESTION)) == is_link and "days" in Run.objects.get().answer


def test_a_guide_to_a_life_event_says_who_else_can_read_it(tariq, ranked):  # noqa: F811
    ranked[:] = [call("A baby", "life_guide", guide="baby")]
    assert "Slack administrators can export" in words(*tariq.say(QUESTION))


def test_a_delayed_answer_does_not_go_to_someone_who_has_left(tariq, slack, cast):
    slack.faults["chat.postMessage"].append((503, {}, {}))
    tariq.say("What is my position?")
    lifecycle.mark_as_left(cast.employee, actor=cast.hr.user)
    Job.objects.update(due_at=timezone.now())
    queue.sweep()
    assert tariq.inbox == [] and not queue.unfinished().exists()


def test_balances_and_refusals_are_shown(tariq):
    assert "12 days" in words(*tariq.say("How much annual leave do I have left?"))
    assert "can't share" in words(*tariq.say("What is Corwin Nakamura's salary?"))


def test_a_disclosure_gets_the_contacts_and_a_warning_and_what_follows_stays_on_the_web(tariq, chat):
    reply = tariq.say("My manager keeps touching me and making sexual comments about me")
    assert "ombud@example.com" in words(*reply) and "Slack administrators can export" in words(*reply)
    assert not buttons(*reply)
    following = tariq.say("What is my position?")
    assert is_only_a_link(following)
    tariq.press(following, "Ask about something else")
    assert "Designer" in words(*tariq.say("What is my position?"))


def test_a_possible_disclosure_is_a_link_with_the_offer_of_help(tariq, monkeypatch):
    concern = recognition.Concern(matter=Matter.SELF_HARM, language="en", is_sure=False)
    monkeypatch.setattr(recognition, "assess", lambda text: concern)
    reply = tariq.say("What is my position?")
    assert is_only_a_link(reply) and "Designer" not in words(*reply) and len(reply[0]["blocks"]) == 2


def test_a_finished_job_keeps_nothing_personal(tariq):
    tariq.say(SALARY)
    assert list(Job.objects.values_list("stage", "person_id", "content", "run")) == [("done", "", "", None)]


def test_a_restore_sends_nothing_again_and_revives_no_replaced_link(tariq, slack, cast, settings, tmp_path):
    settings.DATA_DIR, settings.MEDIA_ROOT = tmp_path, tmp_path / "files"
    slack.faults["chat.postMessage"].append((503, {}, {}))
    tariq.say("")
    call_command("backup", tmp_path / "backup.zip")
    Job.objects.update(due_at=timezone.now())
    queue.sweep()
    Member(slack, "t@elsewhere.example").say(linking.code_for(cast.employee.user))
    call_command("restore", tmp_path / "backup.zip", "--replace")
    assert not (Link.objects.exists() or Job.objects.exists())


def test_an_administrator_gets_the_manifest_and_only_hr_can_allow_pay(slack, cast, signed_in, settings):
    assert signed_in(cast.manager.user).get(PAGE).status_code != 200
    logins.grant_role(cast.manager.user, Role.ADMINISTRATOR, actor=None)
    administrator = signed_in(cast.manager.user)
    assert administrator.post(PAGE, {"allows_pay": "on"}).status_code == 403
    assert "Fernhill, by events" in administrator.get(PAGE).text

    def manifest():
        return json.loads(administrator.get(f"{PAGE}app/?platform=slack").content)["settings"]

    assert manifest()["socket_mode_enabled"] and "request_url" not in manifest()["interactivity"]
    settings.PUBLIC_URL = "https://hr.example.com"
    assert manifest()["event_subscriptions"]["request_url"] == "https://hr.example.com/channels/slack/"
    settings.SLACK_BOT_TOKEN = "xoxb-revoked"
    assert "invalid_auth" in administrator.get(PAGE).text
