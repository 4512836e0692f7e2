"""Reads a question into a query of the expenses."""

import re
from collections.abc import Sequence
from itertools import pairwise

from django.utils import timezone
from pydantic import ValidationError

from agents.models import Outcome
from agents.reasoners.builtin.prefill.spending import parser
from agents.tools import registry
from agents.tools.base import Call, Intent, Request, Result, Standing, examples
from agents.tools.markup import escape, join
from agents.tools.phrases import mentions
from agents.tools.records.tool import guarded
from agents.tools.spending.tool import NO_EXPENSES, known_categories, remembered
from hrassist.expenses import reports
from hrassist.expenses.models import Expense
from hrassist.expenses.names import key_of, kind_of
from hrassist.expenses.query import MAX_TERMS, SpendingQuery
from hrassist.text import periods, words

SPENDING = frozenset(("spend", "spent", "spending", "expensed", "expenses", "claimed", "claims", "charged"))
HYPOTHETICAL = frozenset(("can", "could", "may", "must", "should", "allowed", "deadline", "limit", "budget"))
# With these, "training" or "travel" is time away rather than money.
ABSENCE = frozenset(("leave", "days", "hours", "off", "away", "join", "joined", "start", "started", "hired"))
ALSO_OF_PEOPLE = frozenset(("phone", "telephone", "mobile", "promotion", "book", "education", "software", "hardware"))
# No clause of the handbook can answer this.
ASKS_WHAT_WAS_SPENT = re.compile(r"\b(?:how much|what) (?:did|has|have) (?:\S+ ){1,4}spen[dt]\b", re.I)
TOO_MUCH = f"That is more than I can count at once. Please name at most {MAX_TERMS} merchants, categories or periods."


def add_up(request: Request, results: Sequence[Result]) -> tuple[str, Call | Result] | None:
    if results:
        return None
    if not Expense.objects.exists():
        standing = Standing.CONCLUSIVE if ASKS_WHAT_WAS_SPENT.search(request.question) else Standing.ORDINARY
        return "There are no expenses to count.", Result.say(Outcome.NOT_FOUND, NO_EXPENSES, standing=standing)
    try:
        parsed = parser.read(request)
    except ValidationError:
        return "This does not fit in one query.", Result.say(Outcome.CLARIFY, TOO_MUCH)
    query = parsed.query
    if not parsed.unclear:
        call = Call("query_spending", {"query": remembered(query)["spending"]})
        return "The answer is in the imported expenses; the tool checks whose the asker may see.", call
    # There is no point in asking what a word meant if the query is refused either way.
    check = guarded(lambda: _permitted(request, query), {})
    if check.outcome == Outcome.DENIED:
        thought = "As I read it, this asks for spending that the asker may not see."
        return thought, check.tentative_if(not query.people)
    words = join([f"“{escape(word)}”" for word in parsed.unclear[:4]], "or")
    question = (
        f"I am not sure how to count {words}. Each expense has a person, a date, a merchant, a category and an amount."
        f"{known_categories(request.viewer)} Could you put it another way, or ask without it?"
    )
    thought = f"Nothing in the expenses matches {words}, and leaving it out would answer another question."
    return thought, Result.say(Outcome.CLARIFY, question).tentative_if(not parsed.is_about_the_past)


def _permitted(request: Request, query: SpendingQuery) -> Result:
    reports.permitted(request.viewer, query)
    return Result(observation="Permitted.")


def evidence(text: str) -> float:
    """Spending with a period or a name is about expenses. Merchants are no sign: the odds would give them away."""
    keys = words.keys(text)
    if HYPOTHETICAL.intersection(keys) or ("if", "i") in pairwise(keys):
        return 1
    says_spending = not SPENDING.isdisjoint(keys)
    if not says_spending and (ABSENCE.intersection(keys) or not _names_a_kind(keys)):
        return 1
    is_dated = bool(periods.find(text, timezone.localdate(), prefer="past"))
    people = [mention for mention in mentions(text) if mention.kind == "person"]
    if says_spending:
        return 12 if is_dated or people else 1.5
    for person in people:  # A surname such as Train is no category.
        text = text.replace(person.text, " ")
    return 200 if is_dated and people and _names_a_kind(words.keys(text)) else 1


def _names_a_kind(keys: Sequence[str]) -> bool:
    runs = [*keys, *map(" ".join, pairwise(keys))]
    return any(kind_of(key_of(run)) for run in runs if run not in ALSO_OF_PEOPLE)


registry.extend(
    "spending",
    intents=[
        Intent(
            "spending",
            "a question about money spent",
            (),
            add_up,
            fallbacks=("policy",),
            evidence=evidence,
        )
    ],
)
