"""Which approved skill, if any, a question asks for. A miss costs only the ordinary planning, so doubt is a miss."""

from dataclasses import dataclass

from agents.oversight.skills import reading
from agents.oversight.skills.models import SKILLS, Skill
from agents.oversight.skills.reading import Slot
from hrassist.ml.encoders import optional
from hrassist.system import generations
from hrassist.text import words

# Cosine similarity between the question and an example that has been given the question's own particulars.
ALIKE = 0.85
MAX_QUESTION_CHARACTERS = 400
# "My manager's team" is not "my team's manager", and "hours in days" not "days in hours".
ORDERED = (
    set(words.content("manager boss supervisor lead team peers reports under head direct")),
    {"hour", "day", "week", "month", "year"},
)

Terms = list[str | Slot]


@dataclass(frozen=True)
class Match:
    skill: Skill
    # By parameter: its value, and the words that the asker used for it.
    values: dict[str, list[str]]


def _load() -> list[tuple[Skill, dict[str, Terms]]]:
    skills = Skill.objects.filter(status=Skill.Status.APPROVED)
    return [(skill, {line: reading.example_terms(line) for line in skill.example_lines}) for skill in skills]


_approved = generations.Cached(_load, SKILLS, generations.EMPLOYEES)


def find(question: str) -> Match | None:
    """One query while there are no skills. A question that fits two skills gets neither."""
    if len(question) > MAX_QUESTION_CHARACTERS or not (approved := _approved()):
        return None
    asked = reading.terms(question)
    matches = [match for skill, examples in approved if (match := _match(skill, examples, question, asked))]
    return matches[0] if len(matches) == 1 else None


def _match(skill: Skill, examples: dict[str, Terms], question: str, asked: Terms) -> Match | None:
    said = _shape(asked)
    if not set(said) <= {meaning for terms in examples.values() for meaning in _shape(terms)}:
        return None
    for example, terms in examples.items():
        shape = _shape(terms)
        if not set(shape) <= set(said) or (values := _values(terms, asked)) is None:
            continue
        if shape == said or (not _order_matters(said) and _means_the_same(question, example, values)):
            return Match(skill, values)
    return None


def _shape(terms: Terms) -> list[str]:
    return [term if isinstance(term, str) else f"{{{term.kind}}}" for term in terms]


def _order_matters(shape: list[str]) -> bool:
    kinds = [meaning for meaning in shape if meaning.startswith("{")]
    has_two_people = "{person}" in shape and "me" in shape
    has_condition = not {"not", "no", "without", "except", "and", "or"}.isdisjoint(shape)
    is_relative = any(sum(meaning in group for meaning in shape) > 1 for group in ORDERED)
    return len(set(kinds)) < len(kinds) or has_two_people or has_condition or is_relative


def _values(terms: Terms, asked: Terms) -> dict[str, list[str]] | None:
    """Every parameter's value, unless the question has a particular too many or too few, or alters a fixed one."""
    wanted, given = (sorted((t for t in each if isinstance(t, Slot)), key=lambda t: t.kind) for each in (terms, asked))
    if [slot.kind for slot in wanted] != [slot.kind for slot in given]:
        return None
    values: dict[str, list[str]] = {}
    for blank, slot in zip(wanted, given, strict=True):
        expected = values.setdefault(blank.parameter, [slot.value, slot.text])[0] if blank.parameter else blank.value
        is_same_period = not blank.parameter and words.fold(blank.text) == words.fold(slot.text)
        if expected != slot.value and not is_same_period:
            return None
    return values


def _means_the_same(question: str, example: str, values: dict[str, list[str]]) -> bool:
    if (embedder := optional.embedder()) is None:
        return False
    filled = reading.PLACEHOLDER.sub(lambda blank: values[blank[1]][1], example)
    first, second = embedder.queries([reading.COURTESY.sub("", question).strip(), filled])
    return float(first @ second) >= ALIKE
