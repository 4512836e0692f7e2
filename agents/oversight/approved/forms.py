from collections.abc import Iterable
from typing import Any

from django import forms
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from agents.oversight.approved import services
from agents.oversight.approved.models import ApprovedAnswer
from policies.audiences import PARTS, Audience, values_in_use
from policies.models import Chunk

LIMITS = {"locations": _("Only for these locations"), "units": _("Only for these units")}
LIMITS |= {"statuses": _("Only for these employment statuses")}
FLAGS = {"managers_only": _("Managers only"), "hr_only": _("HR only")}


class CorrectionForm(forms.Form):
    text = forms.CharField(
        label=_("Correction"),
        widget=forms.Textarea({"rows": 5}),
        help_text=_("The employee reads this under the answer, with your name. You are not told theirs."),
    )


class AnswerForm(forms.Form):
    question = forms.CharField(
        label=_("Question"),
        max_length=services.MAX_QUESTION_CHARACTERS,
        help_text=_("One general question, in your own words. Employees see it beside the answer."),
    )
    other_wordings = forms.CharField(
        label=_("Other ways people ask"),
        required=False,
        max_length=services.MAX_WORDINGS * (services.MAX_QUESTION_CHARACTERS + 2),
        widget=forms.Textarea({"rows": 3}),
        help_text=_("One a line. Questions are matched by meaning, so add only wordings that are quite different."),
    )
    text = forms.CharField(
        label=_("Answer"),
        widget=forms.Textarea({"rows": 5}),
        help_text=_("Given word for word. It cannot hold anyone’s name or figures from their record."),
    )

    def __init__(self, data: Any, answer: ApprovedAnswer, offered: Iterable[Chunk], ticked: Iterable[Chunk]) -> None:
        initial = {name: getattr(answer, name) for name in self.base_fields} | answer.audience.as_json()
        super().__init__(data, initial=initial | {"passages": [chunk.pk for chunk in ticked]})
        self._chunks = {str(chunk.pk): chunk for chunk in offered}
        labels = [
            (pk, f"{services.title_of(chunk)}: {Truncator(chunk.text).chars(400)}")
            for pk, chunk in self._chunks.items()
        ]
        if labels or (data and data.get("passages")):
            self.fields["passages"] = forms.MultipleChoiceField(
                label=_("Passages it rests on"),
                choices=labels,
                required=False,
                widget=forms.CheckboxSelectMultiple({"class": "hr-passages"}),
                help_text=_("They are cited. If one changes, the answer is withheld until you confirm it."),
                error_messages={"invalid_choice": _("One of the passages is not in force; choose again.")},
            )
        for part in PARTS:
            # A value that nobody holds any more stays on offer: dropping it would widen the audience.
            if values := dict.fromkeys([*values_in_use(part), *initial[part]]):
                self.fields[part] = forms.MultipleChoiceField(
                    label=LIMITS[part],
                    choices=[(value, value) for value in values],
                    widget=forms.CheckboxSelectMultiple({"class": "hr-ticks"}),
                    required=False,
                )
        for flag, label in FLAGS.items():
            self.fields[flag] = forms.BooleanField(label=label, required=False)

    def fill(self, answer: ApprovedAnswer) -> list[Chunk]:
        """Puts what was typed into the answer, and returns the ticked passages."""
        for name in self.base_fields:
            setattr(answer, name, self.cleaned_data[name])
        answer.audience = Audience(**{name: self.cleaned_data.get(name, ()) for name in (*PARTS, *FLAGS)})
        return [self._chunks[pk] for pk in dict.fromkeys(self.cleaned_data.get("passages", ()))]
