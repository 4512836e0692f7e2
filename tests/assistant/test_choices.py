"""Offered and chosen turns, in every channel and for everyone who reads them later."""

import json

import pytest
from django.core.management import call_command
from django.urls import reverse

from agents import services
from agents.core.candidates import Candidate
from agents.core.plan import Tier, is_chosen
from agents.core.steps import card_of, choices_of
from agents.core.understanding import Understanding
from agents.loop import choices
from agents.models import Outcome, Run
from agents.oversight.cases import confidential
from agents.oversight.dashboard.counting import uncounted
from agents.oversight.gaps import grouping
from agents.oversight.replays.rehearsal import Confirmation, Rehearsal
from agents.oversight.review import search, story
from agents.oversight.review.masking import Mask
from agents.oversight.sensitive import recognition
from agents.oversight.sensitive.models import Matter
from agents.reasoners.planning import planner, ranker, reading
from agents.tools import registry
from agents.tools.base import Agent, Call, Intent
from hrassist.access.privacy import erasure
from hrassist.employees.access import Viewer
from hrassist.system.audit.models import AuditEntry
from policies.models import Chunk, Document

pytestmark = pytest.mark.django_db(transaction=True)

QUESTION = "What about my June payment?"


def call(label, tool, **arguments):
    return Candidate(label=label, intent="given", values={"tool": tool, "arguments": arguments})


@pytest.fixture
def ranked(chat, monkeypatch):
    """Every message is torn between these: the asker's pay, and a clause."""
    clause = Chunk.objects.get(text__contains="sold in June")
    found = [
        call("Your pay", "query_records", query={"people": ["me"], "fields": ["pay"]}),
        call("Selling annual leave", "search_policies", question="When may leave be sold?", passages=[clause.pk]),
    ]

    def next_action(request, results):
        return None if results else ("As given.", Call(request.chosen["tool"], request.chosen["arguments"]))

    agent = Agent("given", "Makes a given call.", [], [Intent("given", "a given call", (), next_action)])
    monkeypatch.setattr(registry, "AGENTS", [*registry.AGENTS, agent])
    monkeypatch.setattr(reading, "split", lambda text, before: [text])
    monkeypatch.setattr(ranker, "rank", lambda request: (Tier.TORN, list(found)))
    return found


@pytest.fixture
def offered(ranked, chat, cast):
    return chat(cast.employee, QUESTION)


def choose(client, run, choice):
    return client.post(f"/api/v1/runs/{run.pk}/choose/", {"choice": choice}, content_type="application/json")


def test_the_api_lists_choices_and_takes_one_after_another(offered, cast, signed_in):
    client = signed_in(cast.employee.user)
    shown = client.get(f"/api/v1/runs/{offered.pk}/").json()
    assert (shown["outcome"], shown["card"]) == ("clarify", None)
    assert [choice["label"] for choice in shown["choices"]] == ["Your pay", "Selling annual leave"]
    assert "4,400" in shown["choices"][0]["preview"]
    assert "4,400" in shown["answer"]

    second, first = choose(client, offered, 2).json(), choose(client, offered, 1).json()
    assert (second["outcome"], second["choices"], second["text"]) == ("answered", [], "Selling annual leave")
    assert "June" in second["citations"][0]["quote"]
    assert "4,400" in first["answer"]
    assert [choose(client, offered, wrong).status_code for wrong in (0, 3, "x")] == [400] * 3
    assert choose(signed_in(cast.hr.user), offered, 1).status_code == 404
    assert Run.objects.count() == 3


def test_the_page_shows_each_preview_once_on_its_button(offered, cast, signed_in):
    client = signed_in(cast.employee.user)
    reply = client.get(reverse("chat-turn", args=[offered.pk])).text.partition('<details class="steps"')[0]
    assert (reply.count('name="choice"'), reply.count("4,400"), reply.count("sold in June")) == (2, 1, 1)
    assert "<ol" not in reply
    assert client.post(reverse("chat-choose", args=[offered.pk]), {"choice": "two"}).status_code == 400
    assert client.post(reverse("chat-choose", args=[offered.pk]), {"choice": "1"}).status_code == 302
    assert "4,400" in Run.objects.last().answer


def test_typed_words_take_choices_too(offered, cast):
    said = [services.ask(cast.employee.user, text, offered.conversation) for text in ("the second one", "and 1 please")]
    assert [run.outcome for run in said] == [Outcome.ANSWERED] * 2
    assert ("June" in said[0].answer, "4,400" in said[1].answer) == (True, True)


def test_a_number_takes_the_nearest_section_and_opens_no_case(ranked, chat, cast, monkeypatch):
    monkeypatch.setattr(ranker, "rank", lambda request: (Tier.NOTHING, ranked[1:]))
    run = chat(cast.employee, QUESTION, "1")
    assert "June" in run.answer
    assert not run.conversation.cases.exists()


@pytest.mark.parametrize(
    ("text", "place"),
    [("2nd pls", 2), ("the last one", choices.LAST), ("yes", choices.ONLY), ("at 2", None), ("2 days", None)],
)
def test_only_a_message_that_names_a_place_and_nothing_else_is_a_choice(text, place):
    assert choices.place_in(text) == place


def test_the_command_takes_a_choice(ranked, capsys):
    call_command("ask", QUESTION, "--as", "E2", "--choose", "1")
    printed = capsys.readouterr().out
    assert ("4,400" in printed, "June" in printed) == (True, False)


def test_a_choice_is_checked_again_when_it_is_taken(offered):
    Document.objects.all().delete()
    chosen = services.choose_now(offered, 2)
    assert (chosen.outcome, chosen.citations) == (Outcome.NOT_FOUND, [])
    assert list(grouping.waiting(Run.objects.all())) == []


def test_a_candidate_that_was_only_tried_is_not_audited_as_a_refusal(ranked, chat, cast):
    ranked[:] = [ranked[1], call("Corwin's pay", "query_records", query={"people": ["E4"], "fields": ["pay"]})]
    run = chat(cast.employee, QUESTION)
    assert [choice.label for choice in choices_of(run)] == ["Selling annual leave"]
    assert card_of(run) is None
    assert not AuditEntry.objects.filter(event__endswith=".refused").exists()


def test_a_refusal_of_the_likeliest_candidate_is_given_and_audited(ranked, chat, cast):
    ranked[0] = call("Corwin's pay", "query_records", query={"people": ["E4"], "fields": ["pay"]})
    run = chat(cast.employee, QUESTION)
    assert (run.outcome, choices_of(run)) == (Outcome.DENIED, [])
    assert AuditEntry.objects.filter(event__endswith=".refused").count() == 1


def test_review_masks_a_preview_of_pay_and_cannot_search_it(offered):
    for run in (offered, services.choose_now(offered, 1)):
        told = json.dumps(story.turn(run, Mask(run)), default=str)
        assert ("4,400" in told, "4400" in told) == (False, False)
    assert list(search.matching(Run.objects.all(), "GBP")) == []
    assert search.matching(Run.objects.all(), "GBP", has_reason=True).count() == 2


@pytest.mark.parametrize("is_typed", [True, False])
def test_a_choice_from_a_private_turn_stays_private(ranked, chat, cast, monkeypatch, is_typed):
    unsure = recognition.Concern(Matter.HARASSMENT, "en", is_sure=False)
    monkeypatch.setattr(recognition, "assess", lambda text: unsure if text == QUESTION else None)
    run = chat(cast.employee, QUESTION)
    chosen = services.ask(cast.employee.user, "2", run.conversation) if is_typed else services.choose(run, 2)
    assert "June" in Run.objects.get(pk=chosen.pk).answer
    assert (list(confidential.readable_runs(cast.hr.user)), list(uncounted())) == ([], [])


def test_an_offer_is_replayed_and_a_choice_is_not(offered):
    assert Rehearsal(offered).answer().run.answer == offered.answer
    with pytest.raises(Confirmation):
        Rehearsal(services.choose_now(offered, 1)).answer()


def test_choices_are_a_gap_once_they_get_a_thumbs_down(offered):
    assert list(grouping.waiting(Run.objects.all())) == []
    services.rate(offered, "down")
    assert list(grouping.waiting(Run.objects.all())) == [offered]


def test_erasing_a_colleague_removes_the_turns_that_offered_and_gave_their_entry(ranked, chat, cast):
    ranked[0] = call("A colleague's job", "query_records", query={"people": ["E4"], "fields": ["position"]})
    run = chat(cast.employee, QUESTION)
    assert "Buyer" in run.answer
    services.choose_now(run, 1)
    kept = services.choose_now(run, 2)
    erasure.erase(cast.colleague, "Asked", actor=None)
    assert list(Run.objects.all()) == [kept]


def test_a_number_answers_what_the_taken_choice_asked_back(ranked, chat, cast):
    ranked[0] = call("Request leave", "request_leave")
    asked = chat(cast.employee, QUESTION, "1")
    assert asked.outcome == Outcome.CLARIFY
    assert not is_chosen(services.ask(cast.employee.user, "2", asked.conversation).steps.all())


@pytest.mark.parametrize(("questions", "each"), [(2, [2, 1]), (3, [1, 1, 1]), (4, [1, 1, 1, 0])])
def test_questions_in_doubt_share_the_choices(ranked, chat, cast, monkeypatch, questions, each):
    ranked.append(call("Your job", "query_records", query={"people": ["me"], "fields": ["position"]}))
    texts = [f"What about my {month} payment?" for month in ("May", "June", "July", "August")[:questions]]
    monkeypatch.setattr(reading, "split", lambda text, before: texts)
    monkeypatch.setattr(reading, "understand", lambda text, before: Understanding())
    run = chat(cast.employee, " ".join(texts))
    assert [[choice.text for choice in choices_of(run)].count(text) for text in texts] == each
    assert "could not find" not in run.answer


def test_chatter_does_not_count_towards_the_questions_taken_at_once(ranked, cast, monkeypatch):
    texts = [*["Lovely weather."] * planner.MAX_PARTS, QUESTION, "And in July?"]
    monkeypatch.setattr(reading, "split", lambda text, before: texts)
    chatter = Understanding(labels={"offtopic": 1})
    monkeypatch.setattr(reading, "understand", lambda text, before: Understanding() if "?" in text else chatter)
    parts = planner.plan(Viewer.of(cast.employee.user), " ".join(texts), {})
    assert [(part.text, part.tier) for part in parts] == [(text, Tier.TORN) for text in texts[-2:]]


def test_at_the_step_limit_what_was_only_tried_is_no_answer(ranked, chat, cast, settings):
    settings.MAX_STEPS = 4
    run = chat(cast.employee, QUESTION)
    assert run.steps.filter(action="query_records").exists()
    assert (run.outcome, "4,400" in run.answer) == (Outcome.NOT_FOUND, False)
