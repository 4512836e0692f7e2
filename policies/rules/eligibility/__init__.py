"""Who qualifies: reading the conditions from a clause, and applying them to a record."""

from policies.rules.eligibility.facts import facts_of, fields_named
from policies.rules.eligibility.judging import Check, Judgement, conditions_of, fields_read, judge, obstacle
from policies.rules.eligibility.sections import conditions_for, draft

__all__ = [
    "Check",
    "Judgement",
    "conditions_for",
    "conditions_of",
    "draft",
    "facts_of",
    "fields_named",
    "fields_read",
    "judge",
    "obstacle",
]
