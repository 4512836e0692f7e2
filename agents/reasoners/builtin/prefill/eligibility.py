"""Lists the passages that may say who qualifies, and has the chosen one held against a record."""

from collections.abc import Sequence

from agents.core.candidates import MAX_CHOICES, Candidate
from agents.reasoners.builtin.prefill import people, someone_else
from agents.tools import registry
from agents.tools.base import Call, Intent, Request, Result
from hrassist.employees.query import ME


def candidates(request: Request) -> list[Candidate]:
    found = [one for one in people.one_at_a_time(request, "eligible") if one.employee or one.reference != ME]
    clauses = [
        Candidate(
            label=clause.name if len(found) == 1 else f"{clause.name}, for {person.name}",
            fit=clause.odds * person.odds,
            key=clause.key if len(found) == 1 else "",
            values={"person": person.reference, "chosen": clause.hit.chunk_id},
        )
        for person in found
        for clause in request.clauses[:MAX_CHOICES]
    ]
    return someone_else.with_doubt(request, clauses)


def check(request: Request, results: Sequence[Result]) -> tuple[str, Call | Result] | None:
    if not request.chosen:
        return someone_else.ask_for_name()
    if not results:
        arguments = {"question": request.text, **request.chosen} | (
            {"before": request.before} if request.before else {}
        )
        return "I look for the clause that says who qualifies.", Call("find_conditions", arguments)
    found = results[0].memory
    if len(results) > 1 or "rules" not in found:
        return None
    arguments = {"rules": found["rules"]} if found["rules"] else {"passage": found["chunk"]}
    return "I hold the clause against the record.", Call("check_eligibility", arguments | {"person": found["person"]})


registry.extend("eligibility", intents=[Intent("eligible", "a question of who qualifies", (), check, candidates)])
