"""A service's form, as HR lists it: one field a line.

Addressed to
Needed by (date, optional)
Language: English | German
"""

import hashlib
import re
from dataclasses import dataclass
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from hrassist.errors import Refusal

MAX_FIELDS = 20
MAX_LINE_CHARACTERS = 500
MAX_SHORT_ANSWER = 300
MAX_LONG_ANSWER = 4000
KINDS = ("date", "number", "long")
OPTIONAL = "optional"
BRACKETS = re.compile(r"\(([^()]*)\)$")


@dataclass(frozen=True)
class Question:
    label: str
    kind: str = ""
    is_optional: bool = False
    choices: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        """From the label and not the position, so that no answer lands under another label if HR edits an open form."""
        return f"q{hashlib.sha256(self.label.encode()).hexdigest()[:12]}"

    def field(self) -> forms.Field:
        shared: dict[str, Any] = {
            "label": _("%s (optional)") % self.label if self.is_optional else self.label,
            "required": not self.is_optional,
        }
        if self.choices:
            return forms.ChoiceField(choices=[(choice, choice) for choice in ("", *self.choices)], **shared)
        if self.kind == "date":
            return forms.DateField(widget=forms.DateInput({"type": "date"}), **shared)
        if self.kind == "number":
            return forms.DecimalField(max_digits=20, **shared)
        if self.kind == "long":
            return forms.CharField(max_length=MAX_LONG_ANSWER, widget=forms.Textarea({"rows": 4}), **shared)
        return forms.CharField(max_length=MAX_SHORT_ANSWER, **shared)


def parse(text: str) -> list[Question]:
    lines = [" ".join(line.split()) for line in text.splitlines() if line.strip()]
    if len(lines) > MAX_FIELDS:
        raise Refusal(_("A form can have at most %d fields.") % MAX_FIELDS)
    questions: dict[str, Question] = {}
    for line in lines:
        question = _question(line)
        if questions.setdefault(question.label, question) is not question:
            raise Refusal(_("Two fields are called “%s”; rename one.") % question.label)
    return list(questions.values())


def form_for(text: str, data: Any = None) -> forms.Form:
    form = forms.Form(data)
    form.fields.update({question.name: question.field() for question in parse(text)})
    return form


def _question(line: str) -> Question:
    if len(line) > MAX_LINE_CHARACTERS:
        raise Refusal(_("A field's line can have at most %d characters.") % MAX_LINE_CHARACTERS)
    label, options = line, ""
    if "|" in line:
        label, _colon, options = line.partition(":")
    label, notes = _without_notes(label.strip())
    options, more_notes = _without_notes(options.strip())
    notes |= more_notes
    choices = tuple(dict.fromkeys(filter(None, map(str.strip, options.split("|")))))
    if not label or ("|" in line and len(choices) < 2):
        raise Refusal(_("“%s” needs a label, as in “Language: English | German”.") % line)
    return Question(label, next((kind for kind in KINDS if kind in notes), ""), OPTIONAL in notes, choices)


def _without_notes(text: str) -> tuple[str, set[str]]:
    """Brackets that hold anything else, as in "Account (IBAN)", are part of the text."""
    if match := BRACKETS.search(text):
        notes = {note.strip().lower() for note in match[1].split(",")}
        if notes <= {*KINDS, OPTIONAL}:
            return text[: match.start()].strip(), notes
    return text, set()
