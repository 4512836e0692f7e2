"""Lists the passages that may answer a question, and has the chosen one quoted."""

from collections.abc import Sequence

from agents.core.candidates import Candidate
from agents.tools import registry
from agents.tools.base import Call, Intent, Request, Result


def passages(request: Request) -> list[Candidate]:
    """The best is quoted together with the rest, any of which may add to it or dispute it. They stand alone."""
    ids = [clause.hit.chunk_id for clause in request.clauses]
    return [
        Candidate(label=clause.name, fit=clause.odds, key=clause.key, values={"passages": [pk] if at else ids})
        for at, (pk, clause) in enumerate(zip(ids, request.clauses, strict=True))
    ]


def quote(request: Request, results: Sequence[Result]) -> tuple[str, Call] | None:
    arguments = {"question": request.text, **request.chosen} | ({"before": request.before} if request.before else {})
    thought = "I quote the clause that fits best, from the documents that the asker may read."
    return None if results else (thought, Call("search_policies", arguments))


registry.extend("policy", intents=[Intent("policy", "a policy question", (), quote, passages)])
