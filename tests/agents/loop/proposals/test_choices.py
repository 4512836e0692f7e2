import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.loop import choices
from agents.models import Proposal


def proposal(kind, action, *options):
    filled = [
        {"label": f"Label {'xyz'[at]}{kind}", "shown": {}, "wordings": [], **item} for at, item in enumerate(options)
    ]
    return Proposal(kind=kind, action=action, options=filled)


STARTS = ("2031-06-02T09:30:00+02:00", "2031-06-03T14:00:00+02:00", "2031-06-03T10:00:00+02:00")
MEETING = proposal("meeting", "book_meeting", *({"shown": {"start": start}} for start in STARTS))
LEAVE = proposal("leave", "submit_leave", {})
CANCELLING = proposal("meeting", "cancel_meeting", {})
CASE = proposal("case", "open_case", {"wordings": ["with the transcript"]}, {"wordings": ["without"]})


def numbers(text, *proposals):
    choice = choices.read(text, proposals)
    return choice and ("no" if choice.is_no else [number for _, number in choice.fits])


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("The third one, please!", [3]),
        ("2", [2]),
        ("option 1", [1]),
        ("let's take the last", [3]),
        ("la segunda", [2]),
        ("Monday works", [1]),
        ("Monday the 2nd", [1]),
        ("tuesday morning", [3]),
        ("at 2", [2]),
        ("9:30 is good for me", [1]),
        ("can you book the first one?", [1]),
        ("Tuesday", [2, 3]),
        ("yes", [1, 2, 3]),
        ("the fifth", []),
        ("none of those", "no"),
        ("no thanks", "no"),
        ("don't book it", "no"),
        ("cancel", "no"),
        ("Never mind, I'll do it later", "no"),
        ("let me think about it", "no"),
        ("not the second one", []),
    ],
)
def test_a_reply_to_three_times_is_read(text, meant):
    assert numbers(text, MEETING) == meant


@pytest.mark.parametrize(
    "text",
    [
        "Tuesday?",
        "Thursday at 3",
        "Monday at 2pm",
        "no, Tuesday",
        "the second one but longer",
        "yes, but an hour",
        "first or second",
        "2 hours",
        "thanks",
        "do I get paid for that?",
    ],
)
def test_a_reply_that_says_anything_more_confirms_nothing(text):
    assert numbers(text, MEETING) is None


def test_cancel_is_a_yes_only_to_cancelling():
    assert numbers("yes, cancel it", CANCELLING) == [1]
    assert numbers("no, don't cancel", CANCELLING) == "no"
    assert numbers("cancel it", LEAVE) == "no"
    withdrawing = proposal("leave", "withdraw_leave", {})
    said = ("cancel it", "yes, cancel it", "don't cancel it")
    assert [numbers(text, withdrawing) for text in said] == [[1], [1], "no"]


@pytest.mark.parametrize("text", ["let me do that", "I'll book it", "ok, I will send it"])
def test_saying_that_they_will_do_it_confirms_nothing(text):
    assert numbers(text, LEAVE) == []


def test_ok_confirms_a_single_option_unless_it_comes_with_thanks():
    assert [numbers(text, LEAVE) for text in ("ok", "ok please", "yes thanks", "great, thank you")] == [
        [1],
        [1],
        [1],
        [],
    ]


def test_an_option_is_chosen_by_its_own_wording():
    assert numbers("yes, with the transcript", CASE) == [1]
    assert numbers("without please", CASE) == [2]
    assert numbers("not with the transcript", CASE) is None


def test_of_two_proposals_the_named_one_is_meant():
    assert choices.read("yes to the leave", [MEETING, LEAVE]).fits == [(LEAVE, 1)]
    assert len(choices.read("yes", [MEETING, LEAVE]).fits) == 4


@given(
    st.lists(st.sampled_from([*sorted(choices.YES | choices.FILLER), *choices.ORDINALS, "monday", "at 10"]), max_size=6)
)
def test_a_negation_never_confirms(said):
    assert numbers(" ".join(["not", *said]), MEETING) in (None, "no", [])


@given(st.text(max_size=60))
def test_any_text_is_read_as_offered_options_or_not_at_all(text):
    meant = numbers(text, MEETING, CASE)
    assert meant in (None, "no") or set(meant) <= {1, 2, 3}
