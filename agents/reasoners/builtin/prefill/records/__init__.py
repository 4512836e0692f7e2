"""Reads a question into a query of the employee records."""

import re
from collections.abc import Sequence
from functools import partial

from agents.models import Outcome
from agents.reasoners.builtin.prefill.records import parser
from agents.tools import registry
from agents.tools.base import Call, Intent, Request, Result, Standing, examples
from agents.tools.markup import escape, join
from agents.tools.phrases import mentions
from agents.tools.records.tool import guarded
from agents.tools.records.wording import is_about_individuals
from hrassist.employees import reports
from hrassist.employees.fields import Kind, fields
from hrassist.employees.linking import Mention
from hrassist.employees.query import ME, RecordQuery
from hrassist.text import words

OWN_WORDS = ("leave", "record", "manager", "reports_to", "manages", "where")
PEOPLE_WORDS = (
    "who",
    "people",
    "them",
    "team",
    "manager",
    "direct",
    "peers",
    "chain",
    "skip",
    "headcount",
    "company",
    "under",
    "manages",
    "reports_to",
    "average",
    "by",
    "highest",
    "lowest",
    "newest",
    "longest",
    "sum",
)
OPERATIONS = ("above", "below", "at_least", "under", "highest", "lowest", "newest", "longest", "sum", "average")
MODALS = frozenset(("can", "could", "may", "must", "should", "would", "will", "if", "get", "gets", "need", "take"))
# Courtesy, though its modal makes it look like a question about what is allowed.
ASKS_TO_SEE = re.compile(
    r"\b(?:can|could|may|would|will) (?:i (?:please |just )?(?:see|check|view|know|look at)"
    r"|you (?:please |just )?(?:show|tell|give|check|look up|find|pull up)(?: me)?) (?=my\b)",
    re.IGNORECASE,
)
TAKEN = frozenset(("taken", "took", "used"))
NO_CHANGES = "I can't change pay, balances or any other part of a record, for anyone. Please ask HR for a correction."


def look_up(request: Request, results: Sequence[Result], *, about_self: bool) -> tuple[str, Call | Result] | None:
    if results:
        return None
    parsed = parser.read(request, about_self=about_self)
    query = parsed.query
    if parsed.unclear:
        # There is no point in asking what a word meant if the query is refused either way.
        check = guarded(lambda: _permitted(request, query), {})
        if check.outcome == Outcome.DENIED:
            thought = "As I read it, this asks for data that the asker may not see."
            return thought, check.tentative_if(not query.people)
        unclear = join([f"“{escape(word)}”" for word in dict.fromkeys(parsed.unclear)][:4], "or")
        thought = f"Nothing in the records matches {unclear}, and leaving it out would answer another question."
        if query.fields and not TAKEN.isdisjoint(word.lower() for word in parsed.unclear):
            reply = "The records hold only what is left, not what was taken. Ask me for the balance, or ask HR."
            return thought, Result.say(Outcome.NOT_FOUND, reply, standing=Standing.CONCLUSIVE)
        if is_about_individuals(query) or not (query.fields or query.where or query.relations or query.order_by):
            return thought, Result.say(Outcome.NOT_FOUND, f"I found nothing for {unclear} in the records. HR can help.")
        question = f"I am not sure what you mean by {unclear}. Could you put it another way, or ask without it?"
        return thought, Result.say(Outcome.CLARIFY, question).tentative_if(
            not query.people and not request.viewer.is_reviewer
        )
    whose = "the asker's own record" if query.people == [ME] and not query.relations else "the employee records"
    call = Call("query_records", {"query": query.model_dump(exclude_defaults=True)})
    return f"The answer is in {whose}; the tool checks what the asker may see.", call


def own_evidence(text: str) -> float:
    """A column of the company's own is strong evidence, and naming no field at all is evidence against."""
    said = mentions(text)
    if any(mention.kind == "person" for mention in said):
        return 0.3
    if _asks_to_see_a_field(text):
        return 100
    if any(mention.kind == "field" and fields()[mention.name].is_company_column for mention in said):
        return 4
    # Leave and pay have policies and formulas too; a start date or a title has only the record.
    kinds = {fields()[mention.name].kind for mention in said if mention.kind == "field"}
    if _is_wholly_understood(said) and any(item.means("reports_to") for item in said) and "i" in words.keys(text):
        return 20  # Whom one reports to, and not how to report something.
    if _is_wholly_understood(said) and kinds and kinds.isdisjoint((Kind.LEAVE, Kind.MONEY)):
        return 8 if any(mention.means("me") for mention in said) else 1
    return 1 if any(item.kind in ("field", "value") or item.means(*OWN_WORDS) for item in said) else 0.3


def _asks_to_see_a_field(text: str) -> bool:
    said = mentions(text[frame.end() :]) if (frame := ASKS_TO_SEE.search(text)) else []
    names_a_field = len(said) > 1 and said[1].kind == "field"
    return names_a_field and _is_wholly_understood(said) and not any(item.means(*PEOPLE_WORDS) for item in said)


def people_evidence(text: str) -> float:
    said = mentions(text)
    if any(mention.kind == "person" for mention in said):
        return 2
    has_field, has_value = (any(mention.kind == kind for mention in said) for kind in ("field", "value"))
    is_query = any(item.means("who", "people", "team") for item in said) and any(
        item.means(*OPERATIONS) for item in said
    )
    is_query |= has_value and any(item.means("who", "people", *OPERATIONS) for item in said)
    if _is_wholly_understood(said) and is_query and (has_field or has_value):
        return 20
    return 1 if any(item.kind == "value" or item.means(*PEOPLE_WORDS) for item in said) else 0.25


def _is_wholly_understood(said: list[Mention]) -> bool:
    """Every word has a place in a query, and none asks what is allowed or due, as questions about policy do."""
    return not any(item.kind == "unknown" or item.text.lower() in MODALS for item in said)


def _permitted(request: Request, query: RecordQuery) -> Result:
    reports.permitted(request.viewer, query)
    return Result(observation="Permitted.")


def refuse_change(request: Request, results: Sequence[Result]) -> tuple[str, Result]:
    refusal = Result.say(Outcome.DENIED, NO_CHANGES, events=[("change.refused", {})])
    return "This asks me to change stored data. I have no tool that can.", refusal


registry.extend(
    "records",
    intents=[
        Intent(
            "own_record",
            "a question about the asker's own record",
            (),
            partial(look_up, about_self=True),
            evidence=own_evidence,
            fallbacks=("spending", "calculation", "policy"),
        ),
        Intent(
            "people",
            "a question about colleagues or a team",
            (),
            partial(look_up, about_self=False),
            evidence=people_evidence,
            fallbacks=("spending", "calculation", "policy"),
        ),
        Intent("change", "an order to change a record", (), refuse_change),
    ],
)
