"""Reads a reply to a proposal: yes, no, or which option. Every word must be understood, or it is no such reply."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from agents.models import Proposal
from hrassist.text import numbers, words


def _words(text: str) -> frozenset[str]:
    return frozenset(words.keys(text))


YES = _words("yes yeah yep yup y sure confirm confirmed book send submit proceed ahead do sí ja oui sim oo opo sige")
# These may only acknowledge what was said.
WEAK_YES = _words("ok okay fine good great perfect alright works correct vale gut d'accord")
NO = _words("no nope nah none neither don't never nevermind forget cancel nein non não hindi huwag")
THANKS = _words("thanks thank gracias danke merci obrigado obrigada salamat")
POLITE = THANKS | _words("please pls you bitte por favor po")
FILLER = POLITE | _words(
    "the one that this it option number slot time choice i we i'll let's will would i'd like take pick choose go with"
    " for me is be sounds looks suits on at to and then can could just la el le der die das den a o ang yung opción"
)
REFUSAL_FILLER = _words("of these those them now mind need not right")
# The words that pick an option. "One" is mostly a pronoun: "that one".
ORDINALS = {word: place for word, place in numbers.PLACES.items() if 1 <= place <= 5 and word != "one"}
LAST, ONLY = -1, 0
# This may be a yes, or mean that they will see to it themselves.
ON_THEIR_OWN = re.compile(r"(?:\w+ )?(?:let me|i will|ill|i can) (?:just )?(?:do|book|send|submit) (?:it|that|this)")
PUTS_IT_OFF = re.compile(
    r"(?:(?:no|ok|okay|thanks|forget it|never mind) )*(?:(?:i will|ill|let me|i can|we can|lets) )?"
    r"(?:not yet|think about it|(?:decide|(?:do|book|send|submit) (?:it|that|this)) (?:later|another time))(?: thanks)?"
)
# "At 2" is a time and "2" an option.
CLOCK = re.compile(r"\b(?:(at) )?(\d\d?)(?:[:.](\d\d))? ?(am|pm|o['’]clock)?\b")


@dataclass(frozen=True)
class Choice:
    """`fits` has each proposal and option number that the reply may mean. If empty, the employee is asked."""

    fits: list[tuple[Proposal, int]] = field(default_factory=list)
    is_no: bool = False
    # Nothing but a word such as "ok".
    is_weak: bool = False


def read(text: str, proposals: Sequence[Proposal]) -> Choice | None:
    fits = [(proposal, number) for proposal in proposals for number in range(1, len(proposal.options) + 1)]
    if PUTS_IT_OFF.fullmatch(words.fold(text)) and "?" not in text:
        return Choice(is_no=True)
    rest, times = _without_times(text.casefold())
    said, fits, is_named = _without_wordings(words.keys(rest), fits)
    # "Cancel it" is a yes to cancelling, and a no to anything else.
    verbs = {proposal.action.partition("_")[0] for proposal in proposals}
    if verbs == {"withdraw"}:
        verbs.add("cancel")
    kinds = {proposal.kind for proposal in proposals}
    left = [word for word in said if word not in FILLER | kinds | {"request"}]
    if len(fits) > 1 and len(left) == 2 and left[0] == "not" and left[1] in {*ORDINALS, "last"} and not times:
        return Choice()
    if not (times or is_named) and (NO - verbs | {"not"}).intersection(left):
        is_plain = all(word in NO | REFUSAL_FILLER | verbs | WEAK_YES | {"do"} for word in left)
        return Choice(is_no=True) if is_plain and "?" not in text else None
    fits = [fit for fit in fits if fit[0].kind in said] or fits
    if not (times or is_named) and ON_THEIR_OWN.fullmatch(words.fold(text)):
        return Choice()
    is_yes = bool((YES | verbs).intersection(left))
    is_weak_yes = bool(WEAK_YES.intersection(left))
    left = [word for word in left if word not in YES | WEAK_YES | verbs]
    if "?" in text and not ({"book", "confirm"} | verbs).intersection(said):
        return None
    if not (left or times or is_named or is_yes or is_weak_yes):
        return None

    days = [word for word in left if any(word in _day_words(fit) for fit in fits) and not _is_ordinal(word, left)]
    positions = [word for word in left if word not in days]
    if len(positions) > 1 or not all(word in ORDINALS or word == "last" for word in positions):
        return None
    fits = [fit for fit in fits if set(days) <= _day_words(fit) and all(_starts_at(fit, time) for time in times)]
    if not fits:
        return None  # Another day or time is a new request, for the agent.
    for word in positions:
        fits = [(proposal, number) for proposal, number in fits if number == ORDINALS.get(word, len(proposal.options))]
    is_weak = not (left or times or is_named or is_yes)
    # "OK, thanks" may only close the conversation.
    return Choice([] if is_weak and THANKS.intersection(said) else fits, is_weak=is_weak)


def place_in(text: str) -> int | None:
    """Which of some listed things the whole text names: its number, `LAST`, or `ONLY` for a plain yes."""
    left = [word for word in words.keys(text) if word not in FILLER | {"show", "give", "now"}]
    places = [word for word in left if word not in YES | WEAK_YES]
    if _without_times(text.casefold())[1]:
        return None
    if not places:
        return ONLY if YES.intersection(left) and "?" not in text else None
    return {**ORDINALS, "last": LAST}.get(places[0]) if len(places) == 1 else None


def _without_times(text: str) -> tuple[str, list[set[tuple[int, int]]]]:
    """The text without its clock times, and each time as the hours and minutes that it may mean."""
    times: list[set[tuple[int, int]]] = []

    def take(match: re.Match[str]) -> str:
        at, hour, minute, suffix = match.groups()
        if not (at or minute or suffix):
            return match[0]
        hours = {"am": [int(hour) % 12], "pm": [int(hour) % 12 + 12]}.get(suffix, [int(hour), int(hour) + 12])
        times.append({(hour, int(minute or 0)) for hour in hours})
        return " "

    return CLOCK.sub(take, text), times


def _without_wordings(
    said: list[str], fits: list[tuple[Proposal, int]]
) -> tuple[list[str], list[tuple[Proposal, int]], bool]:
    text = f" {' '.join(said)} "
    named = [
        (phrase, (proposal, number))
        for proposal, number in fits
        for wording in (proposal.options[number - 1]["label"], *proposal.options[number - 1]["wordings"])
        if (phrase := f" {words.fold(wording)} ") in text
    ]
    if not named:
        return said, fits, False
    longest = max((phrase for phrase, _ in named), key=len)
    fits = [fit for fit in fits if (longest, fit) in named]
    return text.replace(longest, " ").split(), fits, True


def _is_ordinal(word: str, left: list[str]) -> bool:
    """Beside a weekday or month, "2nd" is a date."""
    return word in ORDINALS and all(other in ORDINALS for other in left)


def _start(fit: tuple[Proposal, int]) -> datetime | None:
    start = fit[0].options[fit[1] - 1]["shown"].get("start", "")
    return datetime.fromisoformat(start) if "T" in start else None


def _day_words(fit: tuple[Proposal, int]) -> set[str]:
    if (start := _start(fit)) is None:
        return set()
    names = words.keys(f"{start:%A %a %B %b} {'morning' if start.hour < 12 else 'afternoon'}")
    return {*names, *(f"{start.day}{ending}" for ending in ("", "st", "nd", "rd", "th"))}


def _starts_at(fit: tuple[Proposal, int], time: set[tuple[int, int]]) -> bool:
    return (start := _start(fit)) is not None and (start.hour, start.minute) in time
