"""What HR does to rules: write, change, approve, reject and try."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from hrassist.accounts.models import User
from hrassist.employees.access import Viewer
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.system import generations
from hrassist.system.audit.services import record
from hrassist.text.arithmetic import Expression
from policies.models import Chunk, Rule, Version
from policies.rules import carrying, conditions, eligibility, engine
from policies.rules.variables import standard_variables
from policies.rules.wording import check

CONTENT = ("title", "expression", "variables", "unit", "period", "defines", "conditions")


def state_of(rule: Rule) -> dict[str, Any]:
    return {name: getattr(rule, name) for name in ("status", *CONTENT)}


def usable_variables(rule: Rule) -> dict[str, dict[str, Any]]:
    return standard_variables() | rule.variables


@transaction.atomic
def write(chunk: Chunk, clause: str, kind: str, values: Mapping[str, Any], *, approve: bool, actor: User) -> Rule:
    _begin(chunk, actor)
    if not clause or clause not in chunk.text:
        raise Refusal(_("The clause must be part of the passage, word for word."))
    rule = Rule(chunk=chunk, clause=clause, kind=kind)
    _fill(rule, values)
    _save(rule)
    record("rules.written", actor=actor, subject=rule, clause=clause, new=state_of(rule))
    if approve:
        _set_status(rule, Rule.Status.APPROVED, actor)
    carrying.pass_on(rule, is_correction=True, actor=actor)
    return rule


@transaction.atomic
def edit(rule: Rule, values: Mapping[str, Any], *, approve: bool, actor: User) -> None:
    """A changed rule is a draft again, unless it is approved in the same action."""
    rule = _locked(rule, actor)
    rule.conditions = [each.model_dump(exclude_defaults=True) for each in eligibility.conditions_of(rule)]
    before = state_of(rule)
    _fill(rule, values)
    if is_changed := state_of(rule) != before:
        rule.status = Rule.Status.DRAFT
        _save(rule)
        new = {name: value for name, value in state_of(rule).items() if value != before[name]}
        record("rules.changed", actor=actor, subject=rule, old={name: before[name] for name in new}, new=new)
    if approve:
        _set_status(rule, Rule.Status.APPROVED, actor)
    if is_changed or approve:
        carrying.pass_on(rule, is_correction=is_changed, actor=actor)


@transaction.atomic
def decide(rule: Rule, status: Rule.Status, *, actor: User) -> None:
    """Approve or reject the rule as it stands."""
    rule = _locked(rule, actor)
    _set_status(rule, status, actor)
    carrying.pass_on(rule, is_correction=status == Rule.Status.REJECTED, actor=actor)


def work_out(rule: Rule, employee: Employee, figures: Mapping[str, Decimal], *, actor: User) -> list[str]:
    """The rule's outcome for this person, and then its reasons."""
    if not actor.is_hr:
        raise Refusal(_("Only HR can try rules on other people’s records."))
    record("rules.tried", actor=actor, subject=employee, rule=rule.title, rule_id=rule.pk)
    judgement = eligibility.judge(rule, employee)
    states = {True: _("Met"), False: _("Not met"), None: _("The record does not say")}
    reasons = [
        f"{states[each.is_met]}: {conditions.describe(each.condition)}" + (f" ({each.fact})" if each.fact else "")
        for each in judgement.checks
    ]
    if rule.kind == Rule.Kind.ELIGIBILITY or judgement.verdict is False:
        verdicts = {True: _("eligible"), False: _("not eligible"), None: _("the record cannot settle it")}
        return [verdicts[judgement.verdict], *reasons]
    try:
        calculation = engine.apply(rule, employee, figures, Viewer.of(actor))
    except (engine.CannotApply, Refusal) as cause:
        return [_("no result"), str(capfirst(str(cause))), *reasons]
    return [calculation.result, calculation.working, *reasons]


def _begin(chunk: Chunk, actor: User) -> None:
    if not actor.is_hr:
        raise Refusal(_("Only HR can change rules."))
    # It locks a row, so changes to rules take turns.
    generations.advance(generations.POLICIES)
    if not Version.objects.searchable().filter(pk=chunk.version_id).exists():
        raise Refusal(_("A newer version has replaced this document, so its rules can no longer be changed."))


def _locked(rule: Rule, actor: User) -> Rule:
    _begin(rule.chunk, actor)
    current = Rule.objects.filter(pk=rule.pk).first()
    if current is None:
        raise Refusal(_("This rule has been deleted."))
    return current


def _fill(rule: Rule, values: Mapping[str, Any]) -> None:
    usable = usable_variables(rule)
    for name in values.keys() & CONTENT:
        setattr(rule, name, values[name])
    if rule.kind == Rule.Kind.ELIGIBILITY:
        if not rule.conditions:
            raise Refusal(_("An eligibility rule needs at least one condition."))
        return
    check(rule.expression, usable)
    rule.variables = {name: usable[name] for name in Expression(rule.expression).names}


def _set_status(rule: Rule, status: Rule.Status, actor: User) -> None:
    if (old := rule.status) != status:
        rule.status = status
        _save(rule)
        record(f"rules.{status.value}", actor=actor, subject=rule, old={"status": old}, new=state_of(rule))


def _save(rule: Rule) -> None:
    rule.reviewed_at = timezone.now()
    rule.save()
