"""Formulas and conditions drafted from clauses, and the engine that applies them."""

from policies.rules.drafting import draft_rules
from policies.rules.variables import standard_variables
from policies.rules.wording import check, describe

__all__ = ["check", "describe", "draft_rules", "standard_variables"]
