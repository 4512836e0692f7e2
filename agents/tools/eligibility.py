"""The eligibility agent: shows a clause beside the facts that it turns on, and decides only by an approved rule."""

from collections.abc import Sequence
from typing import Annotated

from django.utils.translation import gettext_lazy as _
from pydantic import Field

from agents.models import Outcome
from agents.tools import policy
from agents.tools.base import Agent, Privacy, Result, SkillStep, Tool, ToolContext
from agents.tools.markup import cited, escape, join
from agents.tools.records.tool import guarded, read_of_others
from hrassist.employees.models import Employee
from hrassist.employees.query import ME, Subject, Text
from hrassist.employees.selection import select
from hrassist.errors import Refusal
from hrassist.text import numbers, sentences
from policies import answers
from policies.answers import Extract
from policies.models import Chunk, Document, Rule, RuleQuerySet, Version
from policies.rules import eligibility, matching
from policies.rules.conditions import describe
from policies.rules.eligibility import Judgement
from policies.search import Hit

NO_VERDICT = "HR can confirm how the clause applies."
MAX_CHARACTERS = 840
MAX_OPEN_CHARACTERS = 140
# A rule with this much of the best one's weight may be meant as well.
CLOSE = 0.15
Id = Annotated[int, Field(ge=0, lt=2**63)]


def find_conditions(
    context: ToolContext,
    question: policy.Question,
    person: Text = ME,
    passage: Id | None = None,
    chosen: Id | None = None,
    before: policy.Question = "",
) -> Result:
    """Search the policies for the passage and the rules that say who qualifies for the benefit in `question`."""
    # The passage may be known: from a skill's earlier step, or `chosen` by the ranker.
    viewer, known = context.viewer, chosen or passage
    finding = answers.quote(viewer, question, before, [known]) if known else answers.answer(viewer, question)
    quoted = policy.result_of(finding, question, context)
    if not finding.extracts or finding.is_disputed or (person == ME and viewer.employee is None):
        return quoted
    best = finding.extracts[0]
    rules = list(_usable(context).filter(chunk=best.hit.chunk_id).order_by("pk"))
    if rules:
        weights, _neither = matching.weigh(f"{before} {question}".strip(), rules)
        meant = [rule for weight, rule in zip(weights, rules, strict=True) if weight >= CLOSE or _is_row(rule)]
        # A sentence for full-timers does not shut out the part-timers of the next one.
        groups = {field for rule in meant for field in _grouped_by(rule)}
        rules = [rule for rule in rules if rule in meant or groups & _grouped_by(rule)]
    # A table holds several benefits, and a sentence beside it may be about only one.
    rules = [rule for rule in rules if matching.covers_columns(question, rule)]
    if best.hit.starts or not (rules or eligibility.fields_named(best.quote)):
        return quoted
    lines = [f"Rule {rule.pk}, {rule.title}: {rule.clause}" for rule in rules] or [f"Passage {best.hit.chunk_id}."]
    memory = {"person": person, "rules": [rule.pk for rule in rules], "chunk": best.hit.chunk_id}
    return Result(observation="\n".join([*lines, quoted.observation]), citations=quoted.citations, memory=memory)


def check_eligibility(
    context: ToolContext,
    rules: Annotated[list[Id], Field(max_length=100)] | None = None,
    person: Text = ME,
    passage: Id | None = None,
) -> Result:
    """Give the facts of a person's record that a clause turns on, and a verdict if HR has approved its rules.

    Give all the `rules` that find_conditions listed or, if it listed none, its `passage`.
    """
    viewer = context.viewer
    found = list(_usable(context).filter(pk__in=rules or []).order_by("pk"))
    versions = Version.objects.in_force().filter(document__in=Document.objects.visible_to(viewer))
    chunk = found[0].chunk if found else Chunk.objects.filter(pk=passage or 0, version__in=versions).first()
    if chunk is None or len(found) != len(set(rules or [])) or any(rule.chunk_id != chunk.pk for rule in found):
        raise Refusal("There is no such rule or passage; call find_conditions first.")
    is_approved = bool(found) and all(rule.is_approved for rule in found)
    needs = [field for rule in found for field in eligibility.fields_read(rule)]
    wanted = [text for rule in found for text in (rule.clause, *rule.sources)]
    if not is_approved:
        wanted += [item.text for item in sentences.split(chunk.text) if eligibility.fields_named(item.text)]
        needs += eligibility.fields_named(" ".join(wanted))
    needs = list(dict.fromkeys(needs))
    memory = {"topic": chunk.headings[-1] if chunk.headings else "", "chunk": chunk.pk}

    def apply() -> Result:
        selection = select(viewer, Subject(people=[person]), reading=[(field.level, field.label) for field in needs])
        employee = selection.employees.get()
        other = None if employee == viewer.employee else employee
        decided = _decide(found, employee) if is_approved else None
        if decided:
            rule, judgement = decided
            deciding = [check.condition.clause or rule.clause for check in (*judgement.unsettled, *judgement.deciding)]
            opening, closing, shown = _verdict(judgement, other), "", [*deciding, rule.clause, *rule.sources]
        else:
            opening, closing, shown = "", _facts(eligibility.facts_of(employee, needs), other), wanted
        extract = _extract(chunk, shown, MAX_CHARACTERS - len(opening + closing))
        return Result.say(
            Outcome.ANSWERED,
            "\n\n".join(filter(None, [opening, cited(policy.quoted(extract), context.first_source), closing])),
            citations=[policy.cite(extract)],
            memory={**memory, "people": [other.employee_id] if other else []},
            events=read_of_others(viewer, [employee], 1, [field.label for field in needs]),
        )

    return guarded(apply, memory)


def _usable(context: ToolContext) -> RuleQuerySet:
    rules = Rule.objects.visible_to(context.viewer).filter(kind=Rule.Kind.ELIGIBILITY)
    return rules.select_related("chunk__version__document")


def _grouped_by(rule: Rule) -> set[str]:
    return {item.field for item in eligibility.conditions_of(rule) if item.op == "is" and item.field != "other"}


def _is_row(rule: Rule) -> bool:
    return sentences.is_table_row(rule.clause)


def _decide(rules: Sequence[Rule], employee: Employee) -> tuple[Rule, Judgement] | None:
    """Nothing if the rules disagree, since the question may mean either. Of a table, the person's own row counts."""
    judged = [(rule, eligibility.judge(rule, employee)) for rule in rules]
    if any(_is_row(rule) and judgement.verdict for rule, judgement in judged):
        judged = [(rule, judgement) for rule, judgement in judged if judgement.verdict or not _is_row(rule)]
    return judged[0] if len({judgement.verdict for _rule, judgement in judged}) == 1 else None


def _facts(facts: list[str], other: Employee | None) -> str:
    if not facts:
        return ""
    whose = f"{escape(other.name)}'s" if other else "your"
    return f"On {whose} record, the {escape('; the '.join(facts))}. {NO_VERDICT}"


def _verdict(judgement: Judgement, other: Employee | None) -> str:
    name = escape(other.name) if other else "you"
    whose, are = (f"{name}'s", "is") if other else ("your", "are")
    facts = join([f"{'their' if other else 'your'} {escape(fact)}" for fact in judgement.facts])
    if judgement.verdict is True:
        return f"Yes, {name} {are} eligible: {facts or 'the clause covers all employees'}."
    if judgement.verdict is False:
        days = [check.met_from for check in judgement.deciding]
        wait = f" The service condition is met from {numbers.day(max(filter(None, days)))}." if all(days) else ""
        return f"No, {name} {are} not eligible: {facts}.{wait}"
    left = join(list(dict.fromkeys(_open_point(check) for check in judgement.unsettled)))
    left = f" ({escape(left)})" if len(left) <= MAX_OPEN_CHARACTERS else ""
    if not facts:
        return f"That depends on something that {whose} record does not settle{left}. The policy says:"
    meets = f"{name} meets" if other else "You meet"
    return f"{meets} the conditions that the record can settle: {facts}. It does not settle the rest{left}."


def _open_point(check: eligibility.Check) -> str:
    condition = check.condition
    if condition.field == "status" and condition.op == "is":
        return f"“{condition.value}”"
    return describe(condition) + (f"; the {check.fact}" if check.fact else "")


def _extract(chunk: Chunk, wanted: Sequence[str], room: int) -> Extract:
    """The whole passage if it fits. Else the first of the sentences wanted, and the others as far as there is room."""
    version, spans = chunk.version, list[tuple[int, int]]()
    for text in [chunk.text] if len(chunk.text) <= room and " | " not in chunk.text else wanted:
        start = chunk.text.find(text)
        is_new = start >= 0 and not any(first < start + len(text) and start < last for first, last in spans)
        if is_new and (not spans or len(text) + 2 <= room):
            spans.append((start, start + len(text)))
            room -= len(text) + 4
    hit = Hit(
        chunk.pk,
        version.document_id,
        version.pk,
        chunk.position,
        version.shown_title,
        tuple(chunk.headings),
        chunk.text,
        0.0,
    )
    return Extract(hit, tuple(sorted(spans)) or ((0, min(len(chunk.text), room)),))


AGENT = Agent(
    name="eligibility",
    privacy=Privacy.OPEN,
    persona="Holds a clause's conditions against a record, and says who qualifies only by a rule that HR has approved.",
    tools=[
        Tool(
            find_conditions,
            label=_("Looked for the conditions of a benefit"),
            privacy=Privacy.OPEN,
            skill_step=SkillStep(_("Find the conditions in the policies")),
            answers_from_policies=True,
            hidden=("passage", "chosen", "before"),
        ),
        Tool(
            check_eligibility,
            label=_("Checked who qualifies"),
            privacy=Privacy.FIGURES,
            skill_step=SkillStep(_("Check who qualifies")),
        ),
    ],
)
