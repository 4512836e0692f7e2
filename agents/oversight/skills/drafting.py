"""Turns a run into a recipe. A value that cannot be traced to the question or to an earlier step stops it."""

from itertools import groupby
from typing import Any

from django.utils.translation import gettext as _

from agents.core.answer import CITATION_MARK
from agents.core.model_turn import ModelTurn
from agents.core.plan import PartState, plan_in
from agents.core.steps import OwnStep, result_of
from agents.models import Outcome, Run, Step
from agents.oversight.skills import reading
from agents.oversight.skills.reading import Slot
from agents.oversight.skills.recipes import BLANK, Recipe, RecipeStep, places_figures_alike
from agents.tools import registry
from agents.tools.base import Result
from hrassist.employees.access import Viewer
from hrassist.employees.directory import directory
from hrassist.employees.models import Employee
from hrassist.employees.query import ME
from hrassist.errors import Refusal
from hrassist.text import numbers, words
from policies.models import Rule
from policies.rules import units

MIN_STEPS, MAX_STEPS = 2, 10
TEXTS = ("question", "expression")
PEOPLE = ("person", "people", "exclude")
COLUMNS = ("fields", "field", "group_by", "order_by", "leave")
# These choose among a tool's own options, and say nothing about anyone.
OPTIONS = ("op", "measure", "relations", "order", "each")
# Arguments that an earlier step supplies, and the key of its memory that does.
SUPPLIED = {"rule": "rule", "rules": "rules", "leave": "leave", "fields": "fields", "passage": "chunk"}
# What the ranker chose, which holds for one question alone.
CHOSEN = ("chosen", "passages")

Taken = tuple[Step, Result]


def draft(run: Run) -> tuple[Recipe, str]:
    """The recipe, and the question with its parameters in braces."""
    if run.conversation.is_confidential:
        raise Refusal(_("Nothing is copied from a confidential conversation."))
    if run.outcome != Outcome.ANSWERED:
        raise Refusal(_("Only a question that was answered can become a skill."))
    steps = list(run.steps.all())
    taken = [(step, result) for step in steps if (result := result_of(step))]
    if any(result.offer or result.effects for step, result in taken):
        raise Refusal(_("This answer offered or did something, and a skill may only read."))
    parts = plan.parts if (plan := plan_in(steps)) else []
    if plan and (plan.chosen_from or parts[0].leans):
        raise Refusal(_("This question leans on an earlier one, so its steps would not suit anyone else."))
    is_by_model = any(step.action == OwnStep.ANSWER and ModelTurn.of(step) for step in steps)
    chosen = _of_model(run, taken, len(parts)) if is_by_model else _of_builtin(taken)
    if not MIN_STEPS <= len(chosen) <= MAX_STEPS or not chosen[-1][1]:
        raise Refusal(
            _("A skill needs an answer that was planned and took %(least)d to %(most)d look-ups or sums.")
            % {"least": MIN_STEPS, "most": MAX_STEPS}
        )
    return _Drafter(run).recipe(chosen)


def _of_builtin(taken: list[Taken]) -> list[tuple[Taken, bool]]:
    """For each part, the steps of the agent that answered it, and whether each one's reply was shown."""
    chosen = []
    planned = [(state, pair) for pair in taken if (state := PartState.of(pair[0]))]
    for _part, group in groupby(planned, key=lambda item: item[0].part):
        tried = list(group)
        pairs = [pair for state, pair in tried if state.intent == tried[-1][0].intent]
        if pairs[-1][1].outcome != Outcome.ANSWERED:
            raise Refusal(_("A part of this question was not answered."))
        chosen += [(pair, pair is pairs[-1]) for pair in pairs]
    return chosen


def _of_model(run: Run, taken: list[Taken], parts: int) -> list[tuple[Taken, bool]]:
    """Without the model's wrong calls, its repeats, and the searches and guesses that the answer made no use of."""
    useful: list[Taken] = []
    said = CITATION_MARK.sub("", run.answer)
    for step, result in taken:
        is_guess = (state := ModelTurn.of(step)) and state.is_prefetched and step.action != "search_policies"
        if is_guess and CITATION_MARK.sub("", result.reply).strip() not in said:
            continue
        is_repeat = any((step.action, result.observation) == (s.action, r.observation) for s, r in useful)
        if step.action in registry.tools() and result.outcome == Outcome.ANSWERED and not is_repeat:
            useful.append((step, result))
    others = {item.chunk_id for step, result in useful if step.action != "search_policies" for item in result.citations}
    searched = {item["chunk_id"] for item in run.citations} - others
    quoted = {result.memory["chunk"] for step, result in useful if step.action == "search_policies"}
    if searched - quoted:
        raise Refusal(_("The language model chose this answer’s passage itself, which a skill cannot do."))
    useful = [pair for pair in useful if pair[0].action != "search_policies" or pair[1].memory["chunk"] in searched]
    needed = [result.memory.get("fields") for step, result in useful if step.action == "find_rule"]

    def is_shown(step: Step, result: Result) -> bool:
        leads_up = parts == 1 and step.action == "query_records" and step.action_input["query"].get("fields") in needed
        return bool(result.reply) and not leads_up

    return [(pair, is_shown(*pair)) for pair in useful]


class _Drafter:
    def __init__(self, run: Run) -> None:
        self.question = " ".join(run.text.replace("{", "(").replace("}", ")").split())
        self.asker = Viewer.of(run.conversation.user).employee
        self.slots = reading.slots(self.question)
        figures = [slot.value for slot in self.slots if slot.kind == "figure"]
        if len(set(figures)) < len(figures):
            raise Refusal(_("The question gives the same figure twice, so I cannot tell which went where."))
        self.names: dict[tuple[str, str], str] = {}
        for slot in self.slots:
            count = sum(kind == slot.kind for kind, value in self.names)
            self.names.setdefault((slot.kind, slot.value), f"{slot.kind} {count + 1}" if count else slot.kind)
        self.used: set[str] = set()
        self.memories: list[dict[str, Any]] = []

    def recipe(self, chosen: list[tuple[Taken, bool]]) -> tuple[Recipe, str]:
        steps = []
        for (step, result), is_shown in chosen:
            if step.action not in registry.skill_steps():
                raise Refusal(_("A skill may only read policies, records and expenses, and work out sums."))
            self.step = step
            arguments = {key: value for key, value in step.action_input.items() if key not in CHOSEN}
            drafted = RecipeStep(tool=step.action, arguments=self._blanked("", arguments), is_shown=is_shown)
            if step.action == "apply_rule":
                if (rule := Rule.objects.filter(pk=step.action_input["rule"]).first()) is None:
                    raise Refusal(_("The formula that this answer used is gone. Save a newer answer instead."))
                drafted.formula = rule.title
                drafted.checks_figures = places_figures_alike(
                    rule, self.question, step.action_input.get("figures") or {}
                )
            steps.append(drafted)
            self.memories.append(result.memory)
        for slot in self.slots:
            is_particular = slot.kind in ("person", "figure") or any(map(str.isdigit, slot.text))
            if is_particular and self.names[slot.kind, slot.value] not in self.used:
                raise Refusal(_("The question gives a name, figure or date that none of its steps used."))
        parameters = [name for name in self.names.values() if name in self.used]
        return Recipe(parameters=parameters, steps=steps), self._pattern(self.question, self.slots)

    def _blanked(self, key: str, value: Any) -> Any:
        if value in (None, "", []) or isinstance(value, bool):
            return value
        if key in SUPPLIED and (blank := self._supplied(SUPPLIED[key], value)):
            if key == "leave":
                self._parameter("leave type", value)
            return blank
        if isinstance(value, dict):
            return {name: self._blanked(key if key == "figures" else name, item) for name, item in value.items()}
        if isinstance(value, list):
            return [self._blanked(key, item) for item in value]
        if key in TEXTS:
            return self._text(value)
        if key in PEOPLE:
            return self._person(value)
        if key in COLUMNS:
            return self._parameter("leave type", value) or value
        if key in OPTIONS:
            return value
        return self._stated(key, str(value))

    def _supplied(self, key: str, value: Any) -> dict[str, Any] | None:
        for index, memory in reversed(list(enumerate(self.memories))):
            if key in memory and str(memory[key]) == str(value):
                return {BLANK: "result", "step": index, "key": key}
        return None

    def _parameter(self, kind: str, value: str) -> dict[str, Any] | None:
        if (name := self.names.get((kind, value))) is None:
            return None
        self.used.add(name)
        return {BLANK: "parameter", "name": name}

    def _person(self, reference: str) -> Any:
        if reference.lower() == ME:
            return ME
        if len(pks := directory().find(reference)) != 1:
            raise self._untraced()
        for slot in self.slots:
            if slot.kind == "person" and pks[0] in directory().find(slot.value):
                return self._parameter("person", slot.value)
        if self.asker and pks == [self.asker.pk]:
            return ME
        if blank := self._supplied("people", [Employee.objects.get(pk=pks[0]).employee_id]):
            return blank | {"is_single": True}
        raise self._untraced()

    def _stated(self, key: str, value: str) -> Any:
        """A figure, a date, or a filter's value, which must come from the question."""
        for slot in self.slots:
            days = slot.value.split("/") if slot.kind == "period" else []
            if value in days and (blank := self._parameter("period", slot.value)):
                return blank | {"end": 1 if key == "last" and value == days[1] else days.index(value)}
        figures = numbers.find(value)
        if len(figures) == 1 and (figures[0].start, figures[0].end) == (0, len(value)):
            if blank := self._parameter("figure", numbers.plain(figures[0].value, 6, grouped=False)):
                return blank
            if key == "limit":
                return int(value)
        named = reading.values_in(self.question) | units.currencies_in(self.question)
        is_said = value in named or f" {words.fold(value)} " in f" {words.fold(self.question)} "
        if not is_said or key in SUPPLIED or any(slot.kind == "person" for slot in reading.slots(value)):
            raise self._untraced()
        return value

    def _text(self, text: str) -> dict[str, Any]:
        text = " ".join(text.replace("{", "(").replace("}", ")").split())
        slots = reading.slots(text)
        if reading.values_in(text) - reading.values_in(self.question):
            raise self._untraced()
        for slot in slots:
            name = self.names.get((slot.kind, slot.value))
            if name is None and slot.kind != "leave type":
                raise self._untraced()
            # Finding a formula makes no use of the particulars, so there they count only if a later step uses them.
            if name and not (self.step.action == "find_rule" and text == self.question):
                self.used.add(name)
        return {BLANK: "question"} if text == self.question else {BLANK: "text", "pattern": self._pattern(text, slots)}

    def _pattern(self, text: str, slots: list[Slot]) -> str:
        for slot in reversed(slots):
            if (name := self.names.get((slot.kind, slot.value))) in self.used:
                text = f"{text[: slot.start]}{{{name}}}{text[slot.end :]}"
        return text

    def _untraced(self) -> Refusal:
        return Refusal(
            _("Step %d uses a value that is not in the question and that a skill could not look up afresh.")
            % self.step.number
        )
