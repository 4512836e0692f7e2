"""Who qualifies: reading the conditions from a clause, and applying them to a record."""

from policies.rules.eligibility.judging import Check, Judgement, conditions_of, fields_read, judge, obstacle
from policies.rules.eligibility.sections import conditions_for, draft

__all__ = ["Check", "Judgement", "conditions_for", "conditions_of", "draft", "fields_read", "judge", "obstacle"]
