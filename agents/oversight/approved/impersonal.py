"""Keeps one person's data out of an answer that others will get. A refusal never says whose data it found."""

import re
from fractions import Fraction

from django.utils.translation import gettext as _

from agents.core.answer import CITATION_MARK
from agents.core.steps import result_of
from agents.models import Run
from agents.oversight.review import approved_steps as steps
from hrassist.employees.directory import directory
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.text import numbers, words

# Every other agent may have read a record.
WITHOUT_RECORDS = ("screen", "director", "validator", "policy", "errands", "reception", steps.AGENT)
# A shorter id in digits cannot be told from a number of days.
SHORTEST_NUMERIC_ID = 4
LIST_NUMBER = re.compile(r"^\s*\d{1,2}[.)] ", re.MULTILINE)


def check(text: str, passages: str, origin: Run | None) -> None:
    """What the cited `passages` say is no secret, so a contact or a figure that they give may be repeated."""
    folded, public = f" {words.fold(text)} ", f" {words.fold(passages)} "
    private: set[Fraction] = set()
    people = Employee.objects.values_list("name", "employee_id", "email", "pay")
    for name, employee_id, email, pay in people.iterator():
        is_distinct = not employee_id.isdigit() or len(employee_id) >= SHORTEST_NUMERIC_ID
        signs = [f" {words.fold(sign)} " for sign in (name, employee_id * is_distinct, email) if sign]
        present = [sign for sign in signs if sign in folded]
        if any(sign not in public for sign in present):
            raise _names_someone()
        if present and pay:
            private.add(Fraction(pay))
    if origin:
        if any(f" {key} " not in public for key in _capitalised(text) & _names_in(origin)):
            raise _names_someone()
        private |= _record_figures(origin)
    private -= _figures(passages)
    prose = LIST_NUMBER.sub("", text)
    for figure in numbers.find(prose):
        written = prose[figure.start : figure.end]
        if written.lower() != "one" and not private.isdisjoint(figure.readings):
            raise Refusal(
                _("“%s” came from someone’s record: leave it out, or tick the passage that states it.") % written
            )


def _names_someone() -> Refusal:
    return Refusal(
        _("An approved answer cannot hold an employee’s name, id or email, unless a ticked passage gives that contact.")
    )


def _capitalised(text: str) -> set[str]:
    return {word.key for word in words.split(text) if word.text[0].isupper()} - words.FUNCTION_WORDS


def _names_in(run: Run) -> set[str]:
    """The asker's, and those of colleagues in the turn. A first name is enough to know who is meant."""
    known = directory()
    mentioned = {key for key in _capitalised(f"{run.text} {run.answer}") if known.has_word(key)}
    return mentioned | set(words.keys(run.conversation.user.name))


def _record_figures(run: Run) -> set[Fraction]:
    figures: set[Fraction] = set()
    for step in run.steps.exclude(agent__in=WITHOUT_RECORDS):
        result = result_of(step)
        text = step.observation
        for citation in result.citations if result else ():
            text = text.replace(citation.passage, "").replace(citation.quote, "")
        figures |= _figures(CITATION_MARK.sub("", text))
    pay = Employee.objects.filter(user=run.conversation.user_id).values_list("pay", flat=True).first()
    return figures | {Fraction(pay)} if pay else figures


def _figures(text: str) -> set[Fraction]:
    return {value for figure in numbers.find(text) for value in figure.readings}
