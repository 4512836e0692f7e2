"""Matches the words of a question to this company's fields, values and people."""

from hrassist.employees.linking.lexicon import Meaning, leave_fields_in, statuses_in
from hrassist.employees.linking.mentions import Mention, mentions

__all__ = ["Meaning", "Mention", "leave_fields_in", "mentions", "statuses_in"]
