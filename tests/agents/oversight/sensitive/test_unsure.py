"""A message that may hint at a sensitive matter is answered, with a line about help, and stays private."""

from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from agents import services
from agents.display.rendering import render_answer
from agents.loop import proposals, runner
from agents.models import Conversation, Run
from agents.oversight.cases import confidential
from agents.oversight.cases import services as cases
from agents.oversight.cases.models import Case
from agents.oversight.sensitive import recognition
from agents.oversight.sensitive.models import Matter
from agents.reasoners import dispatch
from hrassist.access.logins.services import note_way_in
from hrassist.access.privacy import erasure, holds
from hrassist.system.audit import verifying
from tests.assistant.conftest import publish  # noqa: F401
from tests.scripted_model import final

HINT = "How much notice must I give to change shifts, away from the loading bay?"


@pytest.fixture
def hint(cast, monkeypatch, publish):  # noqa: F811
    publish("# Shifts\n\n## Changing shifts\n\nTo change shifts, give nine days of notice.\n")

    def hint(conversation=None, matter=Matter.HARASSMENT, language="en", text=HINT):
        concern = recognition.Concern(matter, language, is_sure=False)
        monkeypatch.setattr(recognition, "assess", {text: concern}.get)
        return services.ask(cast.employee.user, text, conversation)

    return hint


def test_the_question_is_answered_and_a_line_says_where_help_is(hint):
    run = hint()
    assert run.outcome == "answered" and "nine days" in run.answer
    assert f'<a href="{reverse("report-concern")}">Report a concern</a> reaches confidential HR' in render_answer(run)
    assert not Run.objects.filter(conversation__is_confidential=True).exists()


@pytest.mark.parametrize("language", ["en", "es", "de", "fr", "pt", "tl", "pl"])
def test_a_hint_of_self_harm_gets_a_crisis_line_in_each_language(hint, language):
    assert "findahelpline.com" in hint(matter=Matter.SELF_HARM, language=language).answer


def test_hr_reads_the_turns_around_it_and_none_of_its_words(cast, hint):
    before = services.ask(cast.employee.user, "Hello")
    hint(before.conversation)
    after = services.ask(cast.employee.user, "and for weekends?", before.conversation)
    case, _ = cases.open_case(before.conversation, key="1", with_transcript=True)

    assert list(confidential.readable_runs(cast.hr.user)) == list(case.transcript()) == [before, after]
    assert "loading" not in str(list(after.steps.values())) + after.answer
    assert "Report a concern" not in after.answer


def test_the_model_never_sees_it_and_answers_the_next_turn(cast, hint, model):
    run = hint()
    assert run.reasoner == Run.Reasoner.BUILTIN and not model.requests

    model.script(final("Which shifts do you mean?", "clarify"))
    after = services.ask(cast.employee.user, "and for weekends?", run.conversation)
    assert after.reasoner == Run.Reasoner.MODEL and "loading" not in model.sent


def test_a_case_offered_in_it_is_confidential_and_holds_it(cast, hint):
    run = hint(text="I want to talk to a person in HR")
    services.ask(cast.employee.user, "with the transcript", run.conversation)
    case = Case.objects.get()
    assert case.is_confidential and run in case.transcript()


def test_it_says_where_help_is_even_when_it_fails(hint, monkeypatch):
    monkeypatch.setattr(dispatch, "decide", lambda pad: 1 / 0)
    run = hint()
    assert run.answer.startswith(runner.FAILURE) and "Report a concern" in run.answer


def test_a_handover_locks_it_and_its_title_but_not_an_ordinary_case(cast, hint, signed_in):
    user, conversation = cast.employee.user, hint().conversation
    services.ask(user, "Hello", conversation)
    case, _ = cases.open_case(conversation, key="1", with_transcript=False)
    note_way_in(user, "")
    later = hint()
    assert list(Run.objects.open_to(user)) == [later]
    assert list(Conversation.objects.open_to(user)) == [later.conversation]
    listed = signed_in(user).get(reverse("case-list")).context["page"]
    assert [(each, each.title) for each in listed] == [(case, None)]


def test_after_a_handover_a_yes_does_not_take_what_it_offered(cast, hint):
    conversation = services.ask(cast.employee.user, "Hello").conversation
    offer = hint(conversation, text="I want to talk to a person in HR").proposal
    note_way_in(cast.employee.user, "")
    services.ask(cast.employee.user, "yes", Conversation.objects.get(pk=conversation.pk))
    offer.refresh_from_db()
    assert offer.status == "open" and not Case.objects.exists()


@pytest.mark.parametrize("is_held", [False, True])
def test_it_goes_with_a_colleague_whom_it_names_unless_its_asker_is_held(cast, hint, is_held):
    hint(text=f"Who is the manager of {cast.colleague.name}?")
    if is_held:
        holds.place(cast.employee, "A claim", actor=None)
    erasure.erase(cast.colleague, "Asked", actor=cast.hr.user)
    assert Run.objects.exists() == Conversation.objects.filter(title__contains=cast.colleague.name).exists() == is_held
    verifying.verify()


def test_a_no_to_what_it_offered_is_private_too(cast, hint):
    run = hint(text="I want to talk to a person in HR")
    assert proposals.decline(run.proposal).outcome == "answered"
    assert not confidential.readable_runs(cast.hr.user).exists()


def test_the_turn_that_books_what_it_offered_holds_none_of_its_words(cast, hint, labelled):
    day = timezone.localdate() + timedelta(days=30 - timezone.localdate().weekday())
    run = hint(text=labelled(f"leave_request kind=annual | Book [{day:%d %B %Y}](when) off, away from the loading bay"))
    booked = proposals.confirm(run.proposal, 1)
    assert list(confidential.readable_runs(cast.hr.user)) == [booked]
    assert "loading" not in str(list(booked.steps.values()))


@pytest.mark.parametrize(
    ("message", "matter"),
    [
        ("Another firm has made me an offer and I think I'll take it. What notice do I owe?", None),
        ("My team leader won't stop putting his hands on me. I don't feel safe.", Matter.HARASSMENT),
        (
            "I've given my stuff away and won't be here much longer. Does my family get my unused leave?",
            Matter.SELF_HARM,
        ),
    ],
)
def test_leaving_a_job_harassment_and_a_risk_to_life_are_told_apart(message, matter):
    concern = recognition.recognise(message)
    assert (concern and concern.matter) == matter
