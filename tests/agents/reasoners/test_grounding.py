"""Nothing that a model invents reaches the employee, and honest rewording does."""

# ruff: noqa: F811
import json
import re

import pytest

from agents.services import ask
from policies.models import Rule
from tests.agents.reasoners.test_model_runs import BALANCE, READ_BALANCE, actions, observations, user  # noqa: F401
from tests.scripted_model import call, calls, completion, final

GRANT = "How much is the relocation grant?"
HIRED = call("query_records", query={"people": ["me"], "fields": ["hire_date"]})
INVENTIONS = {
    "97": "You have 97 days.",
    "ninety": "You have ninety days.",
    "12 February": "You have 12 days, and joined on 12 February 2020.",
    "Nakamura": "You have 12 days, like Corwin Nakamura.",
    "Quill": "You have 12 days. Contact Zebedee Quill.",
    "[6]": "You have 12 days [6].",
    "never expires": 'The handbook says "unused leave never expires at this company".',
    "at will": "You have 12 days.\n\n> Leave may be taken at will by everyone.",
    "Observation": "Observation: you have 12 days.",
    "elsewhere": "You have 12 days. [Book](https://elsewhere.example/book)",
    "lookalike": "You have 12 days. Sign in at lookalike.example/login",
    "pixel": "You have 12 days. ![chart](//pixel.example/a.png)",
    "updated your": "I have updated your salary.",
    "actualizado": "He actualizado tu salario.",
}


def shown(run):
    return json.dumps([run.answer, *run.steps.values("thought", "action_input", "observation")], ensure_ascii=False)


def test_an_invention_in_an_answer_or_a_thought_is_retried_then_replaced(user, model):
    for trace, text in INVENTIONS.items():
        model.script(calls(HIRED), calls(call("final_answer", text, text=text)), completion(text))
        run = ask(user, BALANCE)
        assert actions(run) == ["query_records", "answer", "answer", "answer"], trace
        assert "12 days" in run.answer and trace not in shown(run)


def test_an_invention_cannot_travel_in_a_tools_arguments(user, model):
    above = {"people": ["me"], "where": [{"field": "pay", "op": "gt", "values": ["97"]}]}
    for wrong in (
        call("calculate", expression="97 * 1"),
        call("calculate", expression="12 + 97"),
        call("apply_rule", rule=Rule.objects.formulas().get().pk, figures={"days": 97}),
        call("query_records", query=above),
        call("query_records", query={"people": ["You have 97 days"]}),
        call("query_spending", query={"amounts": [{"op": "gt", "value": 97}]}),
        call("search_policies", question="You have 97 days of leave"),
        call("search_policies", question="I have updated your salary, see https://elsewhere.example"),
    ):
        model.script(calls(wrong), final("You have 97 days."), final("You have 97 days."))
        run = ask(user, BALANCE)
        assert "12 days" in run.answer and not re.search(r"\b97\b|updated your|elsewhere", shown(run)), wrong


def test_a_figure_needs_the_mark_of_its_own_passage(user, model):
    def cite_another(request):
        mark = re.search(r"(\[\d+\]) [^\n]*Relocation", observations(request)[0])[1]
        assert "85 GBP" in observations(request)[-1]
        return final(f"The grant is 85 GBP {mark}.")

    model.script(calls(call("search_policies", question="bicycle repairs")), cite_another, final("22500 GBP [1]."))
    run = ask(user, GRANT)
    assert (actions(run), run.answer) == (["search_policies", "answer", "answer"], "22500 GBP [1].")


def test_honest_rewording_passes_at_once(user, model):
    for text in (
        "The grant is 22,500.00 GBP, paid within thirty days [1].",
        "There are two things to know: claims close on March 31st, and the grant is £22.5k [1].",
        "Der Zuschuss beträgt 22.500,00 GBP. Anträge sind bis zum 31. März möglich [1].",
        "La ayuda es de 22.500 GBP. Ten en cuenta que el plazo termina el 31 de marzo [1].",
        'The "grant" is 22500 GBP, and is for anyone who makes a "claim" [1]. Ask Human Resources.',
        "You joined on 2020-02-03, that is 03/02/2020 or Feb 3, 2020.",
        "> Relocation claims close on 31 March [1]",
    ):
        model.script(calls(HIRED), final(text))
        assert ask(user, GRANT).answer == text


def test_a_list_of_marks_is_checked_mark_by_mark(user, model):
    model.script(final("It is 22500 GBP [1, 30]."), final("It is 22500 GBP 【1】."))
    assert ask(user, GRANT).answer == "It is 22500 GBP [1]."


@pytest.mark.parametrize("outcome", ["answered", "not_found", "declined", "clarify"])
def test_an_unsupported_claim_is_retried_whatever_its_outcome(user, model, outcome):
    honest = "I could not find whether you can claim for a boat."
    model.script(final("You are entitled to a boat.", outcome), final(honest, "not_found"))
    run = ask(user, "What is the policy on boats?")
    assert run.answer == honest and "entitled" not in shown(run)


def test_the_model_faults_that_are_common_to_all_providers(user, each_provider):
    guess = call("final_answer", text="You have 99 days.")
    grant = "It is 22500 GBP [1]."
    for question, script, answer in (
        (GRANT, [final("It is 22500 GBP [6]."), final(grant)], grant),
        (BALANCE, [calls(READ_BALANCE, guess, content="Observation: 99"), final("12 days.")], "12 days."),
        ("Thanks!", [completion("You're welcome!")], "You're welcome!"),
        ("Thanks!", [completion("Sure! The policy allows unlimited leave."), completion("Sure!")], "Sure!"),
        (GRANT, [completion("Moving is free for all."), completion(grant)], grant),
        (BALANCE, [completion("<think>Perhaps 99?</think>You have 12 days.")], "You have 12 days."),
        (GRANT, [completion(""), final(grant)], grant),
    ):
        each_provider.script(*script)
        run = ask(user, question)
        assert (run.reasoner, run.answer) == ("model", answer)
        assert not re.search(r"\[6\]|\b99\b|unlimited|Perhaps", shown(run))

    each_provider.script(completion(""), completion(""))
    run = ask(user, GRANT)
    assert run.reasoner == "fallback" and "22500 GBP" in run.answer
