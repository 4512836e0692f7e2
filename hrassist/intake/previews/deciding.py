"""What HR ticks on a preview. It travels in the page, so that a confirmation covers only what that page showed."""

import hashlib
from collections.abc import Iterable
from typing import Any

from django.http import QueryDict

from hrassist.intake.employees.plan import Decisions, Plan

_FIELDS = ("lists_everyone", "same_person", "same_balance", "audiences")
# Browsers send every ticked box, and Django refuses a form of more than 1,000 fields.
MOST_QUESTIONS = 200


def decisions(data: QueryDict) -> Decisions:
    pairs = (text.rpartition("=") for text in data.getlist("same_balance") if text)
    return Decisions(
        lists_everyone="lists_everyone" in data,
        same_people=data.getlist("same_person"),
        same_balances={new: old for new, _, old in pairs},
        keep_audiences=data.get("audiences") == "keep",
    )


def as_query(data: QueryDict) -> str:
    """The decisions in a confirmation, for showing the preview again with them."""
    query = QueryDict(mutable=True)
    for name in _FIELDS:
        query.setlist(name, [value for value in data.getlist(name) if value])
    return query.urlencode()


def seal(reason: str) -> str:
    return hashlib.sha256(reason.encode()).hexdigest()[:16]


def accepted(data: QueryDict) -> set[str]:
    """The seals of the reasons that the page showed, if HR accepted them."""
    return set(data.get("accept", "").split())


def holds(reasons: Iterable[str]) -> dict[str, Any]:
    listed = list(reasons)
    return {"holds": listed, "holds_seal": " ".join(map(seal, listed))}


def questions(plan: Plan) -> dict[str, Any]:
    handed = list(plan.changed_hands.items())[:MOST_QUESTIONS]
    return {
        "decisions": plan.decisions,
        "changed_hands": [{"id": key, "old": plan.name(former), "new": plan.name(key)} for key, former in handed],
        "balance_questions": plan.balance_questions,
        "renames": plan.renames,
        "missing": len(plan.missing),
        "reappearing": len(plan.reappearing),
    }
