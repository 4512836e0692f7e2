"""A recipe in plain words, and what has gone from under it."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from django.utils.translation import gettext as _

from agents.oversight.skills.models import Skill
from agents.oversight.skills.recipes import BLANK, Recipe, RecipeStep
from agents.tools import registry
from hrassist.employees.fields import fields
from hrassist.employees.query import ME
from policies.models import Rule, Version


def describe(step: RecipeStep) -> dict[str, Any]:
    facts = [(name.replace("_", " "), _in_words(value)) for name, value in _flat(step.arguments)]
    if step.formula:
        facts.append((_("only if the formula is"), step.formula))
    return {"title": registry.skill_steps()[step.tool].label, "facts": facts, "is_shown": step.is_shown}


def _flat(arguments: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in arguments.items():
        if isinstance(value, dict) and BLANK not in value:
            label = _("number for %s") if name == "figures" else "%s"
            yield from ((label % inner, item) for inner, item in _flat(value))
        elif value not in (None, "", [], False):
            yield name, value


def _in_words(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_in_words, value))
    if not isinstance(value, dict):
        return _("whoever asks") if value == ME else _("yes") if value is True else str(value).replace("_", " ")
    match value.get(BLANK):
        case "question":
            return _("as it was asked")
        case "text":
            return f"“{value['pattern']}”"
        case "parameter":
            form = {None: "%s", 0: _("the first day of %s"), 1: _("the last day of %s")}[value.get("end")]
            return form % f"{{{value['name']}}}"
        case "result":
            return _("what step %d finds") % (value["step"] + 1)
    return " ".join(map(_in_words, value.values()))


class Faults:
    """Checks any number of skills, reading the formulas and columns once."""

    @cached_property
    def _columns(self) -> set[str]:
        return set(fields())

    @cached_property
    def _formulas(self) -> set[str]:
        rules = Rule.objects.usable().formulas().filter(chunk__version__in=Version.objects.in_force())
        return set(rules.values_list("title", flat=True))

    def of(self, skill: Skill) -> list[str]:
        found = []
        for step in Recipe.model_validate(skill.recipe).steps:
            if step.formula and step.formula not in self._formulas:
                found.append(_("No policy in force has the formula “%s” any more.") % step.formula)
            columns = step.arguments.get("query", {}).get("fields", [])
            for key in columns if isinstance(columns, list) else ():
                if isinstance(key, str) and key not in self._columns:
                    found.append(_("The records have no column “%s” any more.") % key)
        return found
