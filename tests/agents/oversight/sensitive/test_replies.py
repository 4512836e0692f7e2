import pytest
from django.urls import reverse
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agents import services
from agents.display.rendering import render_answer
from agents.loop import runner
from agents.models import Conversation, Run
from agents.oversight.cases import confidential
from agents.oversight.cases.models import Case
from agents.oversight.sensitive import recognition
from agents.oversight.sensitive.models import Matter, Wording
from tests.assistant.conftest import publish  # noqa: F401

DISCLOSURE = "My supervisor keeps touching me and making sexual comments"


@pytest.fixture
def disclose(cast, monkeypatch):
    """The run for a message that is taken to be about this matter."""

    def disclose(matter, language="en"):
        monkeypatch.setattr(recognition, "assess", lambda text: recognition.Concern(Matter(matter), language))
        return services.ask(cast.employee.user, "It happened.")

    return disclose


@pytest.fixture(autouse=True)
def no_rate_limit(settings):
    settings.MESSAGES_PER_MINUTE = 0


def test_a_disclosure_gets_hrs_words_both_contacts_and_a_confidential_case(cast, set_wording):
    wording = set_wording()
    run = services.ask(cast.employee.user, DISCLOSURE)

    assert run.outcome == "escalated"
    for expected in (wording.text, *wording.contacts, "nobody is notified", f"({reverse('report-concern')})"):
        assert expected in run.answer
    assert Conversation.objects.get().is_confidential
    assert not confidential.readable_runs(cast.hr.user).exists()
    assert not confidential.readable_runs(cast.manager.user).exists()
    assert not Case.objects.exists()

    services.ask(cast.employee.user, "with the transcript", run.conversation)
    assert Case.objects.get().is_confidential


@pytest.mark.parametrize("matter", Matter.values)
def test_emergency_help_is_given_for_violence_and_self_harm(set_wording, disclose, matter):
    set_wording(matter)
    assert ("emergency number" in disclose(matter).answer) == (matter in ("violence", "self_harm"))


def test_hr_can_name_its_own_emergency_help(set_wording, disclose):
    set_wording("violence", emergency="Call security on 4444.")
    assert "Call security on 4444." in disclose("violence").answer


@pytest.mark.parametrize("language", ["en", "es", "de", "fr", "pt", "tl", "pl"])
@pytest.mark.parametrize("matter", ["violence", "self_harm"])
def test_without_wording_or_handbook_there_is_still_help_in_each_language(disclose, matter, language):
    run = disclose(matter, language)

    assert run.outcome == "escalated"
    assert ("findahelpline.com" in run.answer) == (matter == "self_harm")
    assert ("I have not told anyone" in run.answer) == (language in ("en", "pl"))


def test_a_message_in_spanish_gets_the_spanish_wording(cast, set_wording):
    set_wording()
    set_wording(language="es", text="Nos lo tomamos en serio.")
    run = services.ask(cast.employee.user, "Mi jefe me acosa y me manda mensajes sexuales")
    assert "Nos lo tomamos en serio." in run.answer


def test_markup_in_the_wording_stays_text(set_wording, disclose):
    set_wording(text="<b>Now</b> **please** [here](https://example.com) [1]\n---\n# Help")
    html = render_answer(disclose("harassment"))

    assert "&lt;b&gt;Now&lt;/b&gt; **please** [here](https://example.com) [1]" in html
    assert "<p>---</p>" in html
    assert "<p># Help</p>" in html


PIECES = [
    "[2]",
    "![a](b)",
    "<a>",
    "\\",
    "\n",
    " ",
    "1. ",
    "> ",
    '"',
    "Observation:",
    "We have notified",
    "Contact Bo Lind",
]
PIECES += [
    "31 March",
    "2031-04-05",
    "www.example.org/a_b_",
    "a_@example.com",
    "+44 20 7946",
    "twelve",
    "*",
    "](x)",
    "&amp;",
]


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(text=st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join))
def test_any_wording_passes_the_validator(set_wording, disclose, text):
    Wording.objects.all().delete()
    set_wording(text=f"{text} end", first_contact=f"{text} one", emergency=text)
    assert disclose("violence").outcome == "escalated"


def test_nothing_said_after_a_disclosure_goes_to_a_model(cast, set_wording, model):
    set_wording()
    first = services.ask(cast.employee.user, DISCLOSURE)
    second = services.ask(cast.employee.user, "Thanks!", first.conversation)

    assert (second.reasoner, second.outcome) == (Run.Reasoner.BUILTIN, "answered")
    assert not model.requests


def test_a_waiting_message_is_kept_from_the_model_once_its_conversation_is_confidential(cast, model, monkeypatch):
    monkeypatch.setattr(runner, "enqueue", lambda *arguments: None)
    run = services.send_message(services.start_conversation(cast.employee.user), "Thanks!")
    confidential.mark(run.conversation, actor=cast.hr.user)

    assert runner.run_inline(run).outcome == "answered"
    assert not model.requests


def test_the_handbooks_contact_and_protection_are_quoted_and_not_its_definition(disclose, publish):  # noqa: F811
    publish(
        "# Conduct\n\n## Harassment\n\nHarassment includes unwanted physical contact and threats.\n\n"
        "## Reporting\n\nTo report harassment or misconduct, contact the Ombud.\n\n"
        "## Protection\n\nRetaliation against anyone who reports in good faith is forbidden.\n"
    )
    answer = disclose(Matter.RETALIATION).answer
    assert ("contact the Ombud" in answer, "is forbidden" in answer, "physical" in answer) == (True, True, False)
