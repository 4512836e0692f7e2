from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from hrassist.errors import Refusal
from hrassist.files.tables.currencies import checked_code
from hrassist.files.tables.questions import Unanswered
from hrassist.intake.employees.mapping import OWN
from hrassist.intake.imports.models import Upload
from hrassist.intake.imports.remembered import REPEATABLE
from hrassist.intake.previews import sheets, wording

_FROM_FILE = ("", _("Work it out from the file"))
# Starts the name of a field that answers one of the importer's questions. The question's key follows.
_VALUE = "value:"


class UploadForm(forms.Form):
    file = forms.FileField(
        label=_("CSV, TSV, Excel or ODS file"),
        max_length=255,
        widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx,.xls,.ods"}),
    )
    worksheet = forms.CharField(
        label=_("Sheet"), help_text=_("Only for a workbook with several sheets."), max_length=100, required=False
    )


class AnswersForm(forms.Form):
    date_order = forms.ChoiceField(
        label=_("Which day is 03/04/2021?"),
        choices=[_FROM_FILE, ("dmy", _("3 April: day first")), ("mdy", _("March 4: month first"))],
        required=False,
    )
    decimal_mark = forms.ChoiceField(
        label=_("How are numbers written?"), choices=[_FROM_FILE, (".", "1,234.50"), (",", "1.234,50")], required=False
    )
    currency = forms.CharField(
        label=_("Which currency are the amounts in?"),
        help_text=_("A code such as EUR, used where the file names none."),
        max_length=20,
        required=False,
    )

    def clean_currency(self) -> str:
        try:
            return checked_code(self.cleaned_data["currency"])
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None

    def answers(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in AnswersForm.base_fields}

    def questions(self) -> list[forms.BoundField]:
        return [self[name] for name in AnswersForm.base_fields]


class ColumnsForm(AnswersForm):
    def __init__(self, upload: Upload, sheet: sheets.Sheet, data: Any = None) -> None:
        super().__init__(data, initial=upload.answers)
        self._kind, self._columns = upload.kind, sheet.columns(upload.corrections)
        for column in self._columns:
            if column.options:
                self.fields[f"column_{column.number}"] = forms.ChoiceField(
                    choices=self._by_audience(column),
                    initial=column.target,
                    widget=forms.Select({"aria-label": column.header, "data-audience": f"audience-{column.number}"}),
                )
        # The importer checks each answer, and asks again if it is none of the choices.
        known = {_VALUE + key: answer for key, answer in upload.answers.get("values", {}).items()}
        for name in [*known, *(name for name in data or () if name.startswith(_VALUE))]:
            answer = known.get(name, "")
            choices = forms.Select(choices=[(answer, answer), ("", _("Ask me again"))])
            self.fields[name] = forms.CharField(
                label=name.removeprefix(_VALUE), initial=answer, max_length=200, required=False, widget=choices
            )

    def answers(self) -> dict[str, Any]:
        given = {name: answer for name, answer in self.cleaned_data.items() if name.startswith(_VALUE) and answer}
        return super().answers() | {"values": {name.removeprefix(_VALUE): answer for name, answer in given.items()}}

    def questions(self) -> list[forms.BoundField]:
        return super().questions() + [self[name] for name in self.fields if name.startswith(_VALUE)]

    def _by_audience(self, column: sheets.FileColumn) -> list[tuple[str, list[tuple[str, str]]]]:
        groups: dict[str, list[tuple[str, str]]] = {}
        for target in column.options:
            text = (
                str(_("Import it anyway")) if column.sensitive and target == OWN else sheets.label(self._kind, target)
            )
            groups.setdefault(sheets.audience(self._kind, target), []).append((target, text))
        return list(groups.items())

    def rows(self) -> list[tuple[sheets.FileColumn, forms.BoundField | None, str]]:
        """Each column, its choice, and who sees it as the choice stands."""
        rows = []
        for column in self._columns:
            field = self[f"column_{column.number}"] if column.options else None
            target = field.value() if field is not None and field.value() in column.options else column.target
            rows.append((column, field, sheets.audience(self._kind, target)))
        return rows

    def chosen(self) -> dict[int, str]:
        names = {column.number: f"column_{column.number}" for column in self._columns}
        return {number: self.cleaned_data[name] for number, name in names.items() if name in self.cleaned_data}

    def clean(self) -> None:
        headers = {column.number: column.header for column in self._columns}
        first: dict[str, int] = {}
        for number, target in self.chosen().items():
            if target not in REPEATABLE and first.setdefault(target, number) != number:
                names = {"one": headers[first[target]], "other": headers[number]}
                text = _("“%(one)s” and “%(other)s” cannot both hold “%(field)s”; change one of them.")
                self.add_error(None, text % {**names, "field": sheets.label(self._kind, target)})

    def asked_by(self, refusal: Refusal) -> list[forms.BoundField]:
        if not isinstance(refusal, Unanswered):
            return [self[name]] if (name := wording.question_in(str(refusal))) else []
        for question in refusal.questions:
            choices = [("", _("Choose…")), *question.choices.items()]
            self.fields[_VALUE + question.key] = forms.ChoiceField(label=question.text, choices=choices)
        return [self[_VALUE + question.key] for question in refusal.questions]


def answers_in_words(answers: dict[str, Any]) -> list[tuple[Any, Any]]:
    fields = AnswersForm.base_fields
    return [
        (fields[name].label, dict(getattr(fields[name], "choices", [])).get(answer, answer))
        for name, answer in answers.items()
        if name in fields
    ] + list(answers.get("values", {}).items())
