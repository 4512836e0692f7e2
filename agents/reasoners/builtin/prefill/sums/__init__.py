"""Reads a sum: which formula, whose record and where each figure goes, or plain arithmetic."""

from agents.reasoners.builtin.prefill.sums import arithmetic, formulas
from agents.tools import registry
from agents.tools.base import Intent

registry.extend(
    "calculator",
    intents=[
        Intent("sum", "a sum to work out", (), formulas.work_out, formulas.candidates),
        Intent("arithmetic", "plain arithmetic", (), arithmetic.work_out, arithmetic.candidates, works_unread=True),
    ],
)
