"""What a skill stores, and how its blanks are filled for a new question.

A blank is an object with the key "$", anywhere in a call's arguments:
`{"$": "question"}`, `{"$": "text", "pattern": …}`, `{"$": "parameter", "name": …, "end": 0 or 1 for a period}`
or `{"$": "result", "step": …, "key": …, "is_single": …}`.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from agents.oversight.skills.reading import with_words
from agents.reasoners.builtin.prefill.sums.figures import place, readings
from agents.reasoners.planning import reading
from policies.models import Rule

BLANK = "$"


class RecipeStep(BaseModel):
    tool: str
    arguments: dict[str, Any]
    # Its reply is part of the answer. The steps before it, back to the last such one, only lead up to it.
    is_shown: bool = True
    # The title of the formula that HR approved. Its id is found afresh, since ids die with a document's version.
    formula: str = ""
    # The calculator placed the figures as the recipe does, and must do so again: 5 hours are overtime, 45 a week.
    checks_figures: bool = False


class Recipe(BaseModel):
    parameters: list[str] = []
    steps: list[RecipeStep] = []


class Unfilled(Exception):
    """An earlier step did not give what this one needs."""


@dataclass(frozen=True)
class Filling:
    question: str
    # By parameter: its value, and the words that the asker used for it.
    values: Mapping[str, list[str]]
    # What each answered step left, by its place in the recipe.
    memories: Mapping[int, dict[str, Any]]

    def fill(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self.fill(item) for item in value]
        if not isinstance(value, dict):
            return value
        match value.get(BLANK):
            case "question":
                return self.question
            case "text":
                return with_words(value["pattern"], self.values)
            case "parameter":
                given = self.values[value["name"]][0]
                return given.split("/")[value["end"]] if "end" in value else given
            case "result":
                found = self.memories.get(value["step"], {}).get(value["key"])
                if not found or (value.get("is_single") and len(found) != 1):
                    raise Unfilled
                return found[0] if value.get("is_single") else found
        return {key: self.fill(item) for key, item in value.items()}


def places_figures_alike(rule: Rule, question: str, figures: Mapping[str, Any]) -> bool:
    spans, _odds = readings(question, reading.understand(question, ""))[0]
    placing = place(rule, question, spans)
    return not placing.unplaced and placing.figures == {name: str(value) for name, value in figures.items()}
