"""What a file cannot tell, and the person importing it can. The answers arrive in `Hints.values`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from hrassist.errors import Refusal
from hrassist.files.tables.cells import has_value, quoted
from hrassist.files.tables.headers import fold
from hrassist.files.tables.table import Table

MAX_QUESTIONS = 20
# The key of the one question that is about a single file, so that its answer is never remembered.
CHANGED_ROWS = "Changed rows"


@dataclass(frozen=True)
class Question:
    key: str  # what the answer is given and remembered under
    text: str
    choices: Mapping[str, str]  # each possible answer, with its words for a page


class Unanswered(Refusal):
    def __init__(self, problem: str, questions: Sequence[Question]) -> None:
        self.questions = questions[:MAX_QUESTIONS]
        options = " ".join(f'--value "{question.key}=ANSWER"' for question in self.questions)
        super().__init__(f"{problem}; add {options} with ANSWER as {' or '.join(questions[0].choices)}.")


def answer_to(question: Question, answers: Mapping[str, str]) -> str:
    """The choice that was made, or nothing."""
    given = next((fold(answer) for key, answer in answers.items() if fold(key) == fold(question.key)), "")
    return next((choice for choice in question.choices if fold(choice) == given), "")


def meanings(
    table: Table, column: int, usual: Callable[[str], str], choices: Mapping[str, str], answers: Mapping[str, str]
) -> dict[str, str]:
    """What each value in the column means: as answered, or else as usual. Asks about all the others at once."""
    header = table.headers[column]
    found: dict[str, str] = {}
    unknown: dict[str, tuple[int, str, Question]] = {}
    for row, cells in table.rows():
        if (cell := cells[column]) in found or not has_value(cell):
            continue
        key = f"{header}: {quoted(cell)[1:-1]}"
        question = Question(key, f"What does {quoted(cell)} in {quoted(header)} mean?", choices)
        found[cell] = answer_to(question, answers) or usual(cell)
        if not found[cell]:
            unknown.setdefault(fold(cell), (row, cell, question))
    if unknown:
        row, cell, _ = next(iter(unknown.values()))
        others = f" and {len(unknown) - 1:,} more are unfamiliar values" if len(unknown) > 1 else " is unfamiliar"
        raise Unanswered(
            f"{table.place(row, column)}: {quoted(cell)}{others}", [entry[2] for entry in unknown.values()]
        )
    return found
