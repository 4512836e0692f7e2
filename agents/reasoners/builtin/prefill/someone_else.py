"""A sum or a question of eligibility may be for a person whom it does not name, such as "my manager"."""

from agents.core.candidates import Candidate
from agents.models import Outcome
from agents.tools.base import Request, Result
from hrassist.employees.query import ME

RELATIONS = ("manager", "skip", "reports", "all_reports", "peers")
# The reader's odds from which such a person is taken to be spoken of.
HEARD = 0.6
ASK_FOR_NAME = "Please ask again with their name. I show what follows from pay only to that person and to HR."


def with_doubt(request: Request, candidates: list[Candidate]) -> list[Candidate]:
    """The reader hears that a colleague is spoken of, but not whether it is for them, so the asker chooses."""
    heard = request.understood.options.get("record.via", {})
    is_own = all(item.values["person"] == ME for item in candidates)
    if not is_own or sum(heard.get(relation, 0) for relation in RELATIONS) < HEARD:
        return candidates
    own = [
        item.model_copy(update={"label": f"{item.label}, for yourself", "fit": item.fit / 2, "key": ""})
        for item in candidates
    ]
    return [Candidate(label="For someone else", fit=0.5, preview=ASK_FOR_NAME), *own]


def ask_for_name() -> tuple[str, Result]:
    return "It is for someone who is not named.", Result.say(Outcome.CLARIFY, ASK_FOR_NAME)
