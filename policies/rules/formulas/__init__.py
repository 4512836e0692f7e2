"""Reads formulas from a policy's own words. A clause that is only partly understood gives none."""

from policies.rules.formulas.passage import Draft, has_amount, read_passage
from policies.rules.formulas.tables import Column, columns_in

__all__ = ["Column", "Draft", "columns_in", "has_amount", "read_passage"]
