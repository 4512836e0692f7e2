"""Reads formulas from a policy's own words. A clause that is only partly understood gives none."""

from policies.rules.formulas.passage import Draft, read_passage
from policies.rules.formulas.tables import Column, columns_in

__all__ = ["Column", "Draft", "columns_in", "read_passage"]
