"""What stays out of messages that the company's administrators can export."""

import json

import pytest
from django.core.management import call_command
from django.urls import reverse
from django.utils import timezone

from agents.channels.messaging import linking, privacy, queue
from agents.channels.messaging.models import Job, Link, Options
from agents.models import Run
from agents.oversight.sensitive import recognition
from agents.oversight.sensitive.models import Matter
from hrassist.access import lifecycle
from hrassist.access.logins import services as logins
from hrassist.accounts.models import Role
from hrassist.system.audit.models import AuditEntry
from policies.models import Document
from tests.agents.channels.slack.conftest import Member
from tests.assistant.test_choices import QUESTION, ranked  # noqa: F401
from tests.hrassist.letters.conftest import letterhead  # noqa: F401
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
