"""Matches the words of a question to this company's fields, values and people."""

from hrassist.employees.linking.lexicon import Meaning, leave_fields_in, statuses_in
from hrassist.employees.linking.meaning import field_meant_by
from hrassist.employees.linking.mentions import Mention, link

__all__ = ["Meaning", "Mention", "field_meant_by", "leave_fields_in", "link", "statuses_in"]
