"""Which approved skill, if any, a question asks for."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from agents.oversight.skills import reading
from agents.oversight.skills.models import SKILLS, Skill
from agents.oversight.skills.reading import Slot
from agents.reasoners.planning import reading as reader
from hrassist.system import generations
from hrassist.text import words
from policies.search import wordings

# The odds that the question means the same as an example that has been given the question's own particulars.
ALIKE = 0.6
MAX_QUESTION_CHARACTERS = 400

# By parameter: its value, and the words that the asker used for it.
Values = dict[str, list[str]]


@dataclass(frozen=True)
class Match:
    skill: Skill
    values: Values
    # Otherwise it has a word that the example lacks, or lacks one, which may change the answer: "after tax".
    is_sure: bool = True


def _load() -> list[tuple[Skill, dict[str, list[Slot]]]]:
    skills = Skill.objects.filter(status=Skill.Status.APPROVED)
    return [(skill, {line: reading.example_slots(line) for line in skill.example_lines}) for skill in skills]


_approved = generations.Cached(_load, SKILLS, generations.EMPLOYEES)


def is_approved(recipe: object) -> bool:
    return any(skill.recipe == recipe for skill, _examples in _approved())


def find(question: str) -> Match | None:
    """One query while there are no skills. A question that fits two skills gets neither."""
    if len(question) > MAX_QUESTION_CHARACTERS or not _approved():
        return None
    filled = list(_filled(question))
    odds = wordings.odds(question, [wordings.Thing((example,)) for example, _match in filled])
    alike = [
        replace(match, is_sure=reading.terms(question) == reading.terms(example))
        for (example, match), own in zip(filled, odds, strict=True)
        if own >= ALIKE and _asks(question) == _asks(example)
    ]
    best = [match for match in alike if match.is_sure] or alike
    return best[0] if len({match.skill.pk for match in best}) == 1 else None


def _filled(question: str) -> Iterator[tuple[str, Match]]:
    given = reading.slots(question)
    for skill, examples in _approved():
        for example, wanted in examples.items():
            if (values := _values(wanted, given)) is not None:
                yield reading.with_words(example, values), Match(skill, values)


def _values(wanted: list[Slot], given: list[Slot]) -> Values | None:
    """Every parameter's value, unless the question has a particular too many or too few, or alters a fixed one."""
    wanted, given = (sorted(each, key=lambda slot: slot.kind) for each in (wanted, given))
    if [slot.kind for slot in wanted] != [slot.kind for slot in given]:
        return None
    values: Values = {}
    for blank, slot in zip(wanted, given, strict=True):
        expected = values.setdefault(blank.parameter, [slot.value, slot.text])[0] if blank.parameter else blank.value
        is_same_period = not blank.parameter and words.fold(blank.text) == words.fold(slot.text)
        if expected != slot.value and not is_same_period:
            return None
    return values


def _asks(text: str) -> list[object]:
    """What a recipe fixes, and likeness cannot tell apart: "my manager's team" is not "my team's manager"."""
    found: list[object] = [reading.values_in(text)]
    for part in reader.split(text, ""):
        understood = reader.understand(part, "")
        label = max(understood.labels, key=understood.labels.__getitem__, default="")
        options = {name: understood.option(name)[0] for name in understood.options if name.startswith(f"{label}.")}
        shown = {name for name, odds in understood.show.items() if odds > reader.EVEN and label == "record"}
        found.append((label, options, shown, sorted(span.role for span in understood.spans)))
    return found
