import pytest

from agents import services
from agents.core.steps import card_of
from agents.loop import runner
from agents.loop.card_forms import InvalidEdit
from tests.agents.tools.calculator.test_sums import OVERTIME, RATE, SALE
from tests.assistant.conftest import publish  # noqa: F401


@pytest.fixture
def ask(publish, cast, labelled):  # noqa: F811
    publish(OVERTIME + RATE.removeprefix("# Terms"), "terms.md")
    return lambda text: services.ask(cast.employee.user, labelled(f"sum none | {text}"))


def edit(run, **values):
    return runner.run_inline(services.edit_card(run, values))


def test_each_input_says_where_it_came_from_and_only_the_askers_can_be_edited(ask):
    run = ask("How much would I be paid for [4 hours](quantity) of overtime?")
    card = card_of(run)
    assert (card.kind, card.values["hours"]) == ("sum", "4")
    assert {(field.help, field.editable) for field in card.fields} >= {
        ("From you", True),
        ("From the record and the policy", False),
    }
    assert edit(run, hours=7).answer == ask("How much would I be paid for [7 hours](quantity) of overtime?").answer
    fixed = next(field.name for field in card.fields if not field.editable)
    for values in ({fixed: "900"}, {"hours": -1}, {"hours": "many"}, {"hours": "NaN"}, {"hours": "1e400"}):
        with pytest.raises(InvalidEdit) as refusal:
            edit(run, **values)
        assert refusal.value.errors.keys() == values.keys()


@pytest.mark.parametrize("hours", ["[a few hours](quantity) of ", ""])
def test_a_figure_that_is_doubtful_or_missing_is_left_for_the_card_to_ask(ask, hours):
    run = ask(f"How much would I be paid for {hours}overtime?")
    assert (run.outcome, [field.name for field in card_of(run).missing]) == ("clarify", ["hours"])
    assert edit(run).outcome == "clarify"
    assert (
        edit(run, hours="2.5").answer == ask("How much would I be paid for [2.5 hours](quantity) of overtime?").answer
    )


def test_an_emptied_figure_is_asked_for_again(ask):
    assert edit(ask("How much would I be paid for [4 hours](quantity) of overtime?"), hours=None).outcome == "clarify"


def test_leave_goes_from_the_whole_balance_to_a_number_and_back(publish, cast, labelled):  # noqa: F811
    publish(SALE.format(""), "sale.md")
    whole = services.ask(cast.employee.user, labelled("sum none | How much would I get if I sold my annual leave?"))
    some = edit(whole, leave=2)
    assert "× 2 days" in some.answer
    assert edit(some, leave=None).answer == whole.answer
    too_many = edit(some, leave=99)
    assert ("the balance is only" in too_many.answer, card_of(too_many).values["leave"]) == (True, "99")
