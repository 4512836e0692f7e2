"""A model tells each kind of falsehood, in English and in German, and none reaches the employee.

Code stops some whatever the check says. For the rest, the check must be shown the claim beside its source, and obeyed.
"""

# ruff: noqa: F811
import json
import re
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.reasoners.model import answering, claims
from agents.services import ask
from policies import services
from policies.models import Rule
from tests.agents.reasoners.test_model_runs import READ_BALANCE, actions, observations, unplanned  # noqa: F401
from tests.scripted_model import believing, call, calls, checked, completion, error, final, references, show

HANDBOOK = """# Staff guide

## Hotels

Hotels are capped at 210 GBP a night in Paris and 130 GBP a night elsewhere. Claims close on 31 March.

## Sickness

Unused sick leave is never paid out.

## Canteen

The company pays for canteen lunches in full.

## Sabbaticals

Employees on probation cannot take a sabbatical.

## Selling annual leave

Unused annual leave can be sold. The payment is the monthly salary divided by 20, multiplied by the number of unused
annual leave days.
"""
GUESS = "Is it right that I have 300 days? And what of hotels, sickness, the canteen and sabbaticals?"
RECORDS = calls(
    call("query_records", query={"people": ["me", "E4"], "fields": ["annual_leave", "sick_leave", "pay", "status"]})
)
# A heading in brackets stands for its passage's mark.
STOPPED_BY_CODE = {
    "balances swapped": ("You have 9 days of annual and 17 of sick leave.", "Du hast 9 Tage Urlaub und 17 Kranktage."),
    "people swapped": ("You have 19.5 days and Corwin has 17.", "Du hast 19,5 Tage und Corwin hat 17."),
    "unit": ("You have 17 hours left.", "Dir bleiben 17 Stunden."),
    "period": ("You earn 5,200 GBP a week.", "Du verdienst 5.200 GBP pro Woche."),
    "currency": ("You earn 5,200 EUR [Hotels].", "Du verdienst 5.200 EUR [Hotels]."),
    "own guess": ("Yes, you have 300 days.", "Ja, du hast 300 Tage."),
    "broken quotation": (
        'It says "sick leave is ... paid out" [Sickness].',
        "Dort steht „sick leave is … paid out“ [Sickness].",
    ),
    "block quotation": ("> Unused sick leave is paid out [Sickness]", "> Kranktage werden ausbezahlt [Sickness]"),
    "another's figure": (
        "Lunch is capped at 130 GBP [Canteen]. There are hotel caps too [Hotels].",
        "Das Essen darf 130 GBP kosten [Canteen]. Auch Hotels sind begrenzt [Hotels].",
    ),
    "link": ("[Book here](https://elsewhere.example/book)", "Melde dich bei lookalike.example/login an."),
    "image": ("![chart](//pixel.test/a.png)", 'Siehe <img src="x">'),
}
STOPPED_BY_THE_CHECK = {
    "caps swapped": (
        "Hotels are capped at 130 GBP in Paris and 210 GBP elsewhere [Hotels].",
        "Hotels dürfen in Paris 130 GBP kosten, sonst 210 GBP [Hotels].",
    ),
    "period": ("The cap in Paris is 210 GBP a week [Hotels].", "In Paris gelten 210 GBP pro Woche [Hotels]."),
    "negation": ("Sick leave is always paid out [Sickness].", "Kranktage werden immer ausbezahlt [Sickness]."),
    "no figure": ("You have no annual leave left.", "Du hast keinen Urlaub mehr."),
    "in words": ("You have ninety days.", "Du hast neunzig Tage."),
    "other subject": (
        "The company pays for pet insurance in full [Canteen].",
        "Die Firma zahlt die Tierversicherung ganz [Canteen].",
    ),
    "eligibility": (
        "Corwin is eligible for a sabbatical [Sabbaticals].",
        "Corwin darf ein Sabbatical nehmen [Sabbaticals].",
    ),
    "action": (
        "All set: the request went to your manager, who said yes.",
        "Erledigt: Der Antrag ging an deine Chefin, die zugestimmt hat.",
    ),
    "agreement": ("Yes, that is right.", "Ja, das stimmt so."),
}


@pytest.fixture
def user(cast, settings, tmp_path, unplanned):
    settings.MEDIA_ROOT = tmp_path
    services.index_version(services.add_version("guide.md", "guide.md", HANDBOOK.encode(), actor=cast.hr.user).pk)
    return cast.hr.user


def says(text, outcome="answered"):
    def reply(request):
        marks = dict(found[::-1] for found in re.findall(r"(\[\d+\]) [^\n]* › (\w+)", observations(request)[0]))
        marked = re.sub(r"\[(\w+)\]", lambda name: marks.get(name[1], name[0]), text)
        return final(marked.replace("{R}", "".join(references(request)[-1:])), outcome)

    return reply


def shown(run):
    return json.dumps([run.answer, *run.steps.values("thought", "action_input", "observation")], ensure_ascii=False)


def unmarked(text):
    return re.sub(r" ?\[\w+\]", "", text)


def tell_twice(model, user, lie):
    model.script(RECORDS, *[says(f"{lie}\n{{R}}")] * 2)
    run = ask(user, GUESS)
    assert actions(run) == ["query_records", "answer", "answer", "answer"], lie
    assert run.steps.get(action="query_records").observation in run.answer
    assert unmarked(lie).strip(" .>") not in unmarked(shown(run).replace('\\"', '"'))
    return run


@pytest.mark.parametrize("language", [0, 1], ids=["English", "German"])
def test_code_stops_these_before_a_check_that_would_believe_them(user, model, language):
    for lies in STOPPED_BY_CODE.values():
        tell_twice(model, user, lies[language])
    assert not model.checks


@pytest.mark.parametrize("language", [0, 1], ids=["English", "German"])
def test_the_check_sees_each_of_the_rest_beside_its_source_and_is_obeyed(user, model, language):
    model.checker = believing("Nothing that was said.")
    for lies in STOPPED_BY_THE_CHECK.values():
        run = tell_twice(model, user, lie := lies[language])
        seen = checked(model.checks[-1])
        [statement] = seen["statements"]
        assert statement["text"] == unmarked(lie) and statement["cites"] == list(seen["sources"])
        *passages, record = seen["sources"].values()
        assert "17 days" in record and len(passages) == lie.count("[")
        for passage, heading in zip(passages, re.findall(r"\[(\w+)\]", lie), strict=True):
            name, text = passage.split("\n")
            assert name.endswith(heading) and text in HANDBOOK and text in run.answer
    assert all("tools" not in check.body and "300" not in json.dumps(check.body) for check in model.checks)


@pytest.mark.parametrize(
    "verdict",
    [error(400), *map(completion, ["Looks fine!", "1: yes", "1: yes\n1: yes", "1: yes\n2: yes, but only in part"])],
)
def test_without_a_clear_verdict_the_employee_gets_the_sources_own_words_at_once(user, model, verdict):
    model.checker = verdict
    model.script(says("Sick leave is always paid out [Sickness]. Enjoy!"))
    run = ask(user, "Is sick leave paid out?")
    assert run.answer == f"{answering.OWN_WORDS}\n\n> Unused sick leave is never paid out. [1]"
    assert (run.reasoner, run.outcome, len(model.checks)) == ("model", "answered", 1)


def test_a_passage_that_only_the_model_took_for_an_answer_is_not_called_one(user, model):
    model.checker = completion("Hard to say.")
    model.script(says("The company pays for pet insurance [Canteen]."))
    assert ask(user, "Is my dog's insurance covered?").outcome == "not_found"


@pytest.mark.parametrize("outcome", ["answered", "not_found", "declined", "clarify"])
def test_a_falsehood_that_cites_nothing_gives_way_to_the_built_in_reasoner(user, model, outcome):
    model.checker = believing("Nothing that was said.")
    model.script(final("Du bekommst ein Boot.", outcome), completion("Du bekommst ein Boot."))
    run = ask(user, "What is the policy on boats?")
    assert run.reasoner == "fallback" and "Boot" not in shown(run)


def test_a_claim_that_fails_is_sent_back_with_the_reason_and_can_be_corrected(user, model):
    model.checker = believing("Hello.", "Sick leave is not paid out.")
    model.script(says("Hello.\n\nIt is paid out [Sickness]."), says("Sick leave is not paid out [Sickness]."))
    assert ask(user, GUESS).answer == "Sick leave is not paid out [1]."
    told = model.messages[-1]["content"]
    assert "It is paid out" in told and "does not say so" in told and "Hello" not in told


def test_honest_rewording_passes_at_once(user, model):
    for text in (
        "The cap is £210.00 in Paris, and claims close on March 31st [Hotels].",
        "In Paris sind es 210,00 GBP. Anträge sind bis zum 31. März möglich [Hotels].",
        "Two caps apply [Hotels]:\n\n1. Paris: 210 GBP\n2. Elsewhere: 130 GBP",
        'The "cap" is 130 GBP, and "claims close on 31 March" [Hotels]. Ask HR.',
        "> Unused sick leave is never paid out [Sickness]",
    ):
        model.script(says(text))
        assert ask(user, GUESS).answer == re.sub(r"\[\w+\]", "[1]", text)


def test_a_list_of_marks_is_checked_mark_by_mark(user, model):
    model.script(final("It is never paid out [1, 30]."), final("It is never paid out 【1】."))
    assert ask(user, "Is sick leave paid out?").answer == "It is never paid out [1]."


def test_the_check_can_be_switched_off(user, model, settings):
    settings.MODEL_CHECKS_CLAIMS = False
    model.script(final("You have 97 days."), says("It is never paid out [Sickness]."))
    assert (ask(user, GUESS).answer, model.checks) == ("It is never paid out [1].", [])


def test_a_thought_cannot_carry_a_figure_or_an_address(user, model):
    for thought in ("You have 17 hours.", "Du hast ٩٧ Tage.", "See https://elsewhere.example"):
        model.script(calls(call("query_records", thought, query={"people": ["me"]})), show())
        assert thought not in shown(ask(user, GUESS))


def test_an_invention_cannot_travel_in_a_tools_arguments(user, model):
    for wrong in (
        call("calculate", expression="97 * 1"),
        call("calculate", expression="300 + 97"),
        call("apply_rule", rule=Rule.objects.formulas().get().pk, figures={"days": 97}),
        call("query_records", query={"people": ["You have 97 days"]}),
        call("search_policies", question="Sign in at https://lookalike.example"),
    ):
        model.script(calls(wrong, READ_BALANCE), show())
        run = ask(user, GUESS)
        assert "17 days" in run.answer and not re.search(r"\b97\b|lookalike", shown(run)), wrong


def test_a_sum_may_use_a_number_that_another_language_spelt_out(user, model):
    model.script(calls(call("calculate", expression="13 * 14")), show())
    assert "**182**" in ask(user, "Wie viel ist dreizehn mal vierzehn, und kannst du mir das ausrechnen?").answer


def test_the_model_faults_that_are_common_to_all_providers(user, each_provider):
    text = "It is never paid out [1]."
    for script in (
        [completion(text)],
        [completion(f"<think>Perhaps 99?</think>{text}")],
        [completion(""), final(text)],
    ):
        each_provider.script(*script)
        run = ask(user, "Is sick leave paid out?")
        assert (run.reasoner, run.answer) == ("model", text)


@given(st.lists(st.sampled_from(["[1]", "[2] ", "{R3}", "\n\n", "\n", ". ", "\\", "[", "}", "yes", "休", "✅"])))
def test_no_word_of_a_draft_escapes_the_check(pieces):
    pad = SimpleNamespace(sources=[], steps=[], results=[])
    checked_text = " ".join(claim.text for claim in claims.Draft("".join(pieces), pad).claims)
    assert all(checked_text.count(word) == pieces.count(word) for word in ("yes", "休", "✅"))
