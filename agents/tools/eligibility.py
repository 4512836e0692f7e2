"""The eligibility agent: applies a clause's conditions to a record, and names the fact that decides."""

import re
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
from policies.models import Rule
from policies.rules import eligibility
from policies.rules.conditions import describe
from policies.rules.eligibility import Judgement, choosing
from policies.rules.eligibility.sections import subject_of
from policies.search import Hit

UNAPPROVED = "HR has not yet approved this reading of the clause."
MAX_CHARACTERS = 740
MAX_OPEN_CHARACTERS = 140
ENTITLEMENT = re.compile(
    rf"(?:\d[\d.,]*|\b{numbers.IN_WORDS})[ -]?(?:\w+ )?"
    r"(?:days?|weeks?|months?|hours?|%|percent)|[$€£₱₹]\s?\d",
    re.I,
)
RuleIds = Annotated[list[Annotated[int, Field(ge=0, lt=2**63)]], Field(min_length=1, max_length=100)]


def find_conditions(
    context: ToolContext,
    question: policy.Question,
    person: Text = ME,
    passage: Annotated[int | None, Field(ge=0, lt=2**63)] = None,
) -> Result:
    """Search the policies for the rules that say who qualifies for the benefit in `question`."""
    viewer = context.viewer
    if passage is not None:
        chosen = choosing.read(viewer, question, [passage])
        if chosen is None:
            return policy.search_policies(context, question)
    else:
        finding = answers.answer(viewer, question)
        quoted = [extract.hit.chunk_id for extract in finding.extracts]
        chosen = choosing.read(viewer, question, [hit.chunk_id for hit in finding.hits])
        if chosen and not chosen.is_in_section:
            chosen = choosing.read(viewer, question, quoted[:1])
        if chosen is None or finding.is_disputed or (person == ME and viewer.employee is None):
            return policy.result_of(finding, question, context)
    rules = [*chosen.ways, *chosen.bars]
    lines = [f"Rule {rule.pk}, {rule.title}: {rule.clause}" for rule in rules]
    memory = {"lasting": {"question": question}, "person": person, "rules": [rule.pk for rule in rules]}
    return Result(observation="\n".join(lines), memory=memory)


def check_eligibility(context: ToolContext, rules: RuleIds, person: Text = ME) -> Result:
    """Say whether a person qualifies, by their record. `rules` are all that find_conditions listed, in its order."""
    viewer = context.viewer
    stored = Rule.objects.visible_to(viewer).filter(kind=Rule.Kind.ELIGIBILITY)
    found = stored.select_related("chunk__version__document").in_bulk(rules)
    if found.keys() != set(rules):
        raise Refusal("There is no such rule; call find_conditions first.")
    ways, bars = choosing.ways_and_bars([found[pk] for pk in rules])
    needs = dict.fromkeys(field for rule in (*ways, *bars) for field in eligibility.fields_read(rule))
    memory = {"topic": ways[0].title, "chunk": ways[0].chunk_id}

    def apply() -> Result:
        selection = select(viewer, Subject(people=[person]), reading=[(field.level, field.label) for field in needs])
        employee = selection.employees.get()
        rule, judgement = choosing.decide(ways, bars, employee)
        verdict = _verdict(judgement, None if employee == viewer.employee else employee)
        closing = "" if rule.is_approved else UNAPPROVED
        extract = _extract(rule, judgement, MAX_CHARACTERS - len(verdict) - len(closing) - 12)
        return Result.say(
            Outcome.ANSWERED,
            f"{verdict}\n\n{cited(policy.quoted(extract), context.first_source)}\n\n{closing}".strip(),
            citations=[policy.cite(extract)],
            memory={**memory, "pending": "", "people": [employee.employee_id] if employee != viewer.employee else []},
            events=read_of_others(viewer, [employee], 1, [field.label for field in needs]),
        )

    return guarded(apply, memory)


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


def _extract(rule: Rule, judgement: Judgement, room: int) -> Extract:
    """The deciding clauses and, as far as there is room, the grant and the sentence that says how much."""
    chunk, version = rule.chunk, rule.chunk.version
    deciding = [*judgement.unsettled, *judgement.deciding] if judgement.verdict is None else judgement.deciding
    wanted = [*(check.condition.clause or rule.clause for check in deciding), rule.clause]
    if judgement.verdict is not False:
        every = sentences.split(chunk.text)
        if not ENTITLEMENT.search(re.sub(r"\w+ \w+['’]? (?:of )?(?:\w+ )?service", "", rule.clause)):
            at = chunk.text.find(rule.clause)
            near = sorted(every, key=lambda item: (item.start < at, abs(item.start - at)))
            subject = subject_of(rule.title)
            amounts = [item.text for item in near if ENTITLEMENT.search(item.text) and item.text != rule.clause]
            wanted += [text for text in amounts if subject & subject_of(text) and not sentences.is_table_row(text)][:1]
        wanted += [item.clause for item in eligibility.conditions_of(rule) if item.clause and item.op != "also"]
    spans: list[tuple[int, int]] = []
    for text in dict.fromkeys(wanted):
        start = chunk.text.find(text)
        if start >= 0 and (not spans or len(text) + 2 <= room):
            end = start + len(text if len(text) <= room else text[: max(room, 80)].rsplit(" ", 1)[0])
            spans.append((start, end))
            room -= end - start + 4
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
    persona="Says whether someone qualifies, from the clause's conditions and their record, and assumes nothing.",
    tools=[
        Tool(
            find_conditions,
            label=_("Looked for the conditions of a benefit"),
            privacy=Privacy.OPEN,
            skill_step=SkillStep(_("Find the conditions in the policies"), "eligibility"),
            answers_from_policies=True,
            hidden=("passage",),
        ),
        Tool(
            check_eligibility,
            label=_("Checked who qualifies"),
            privacy=Privacy.FIGURES,
            skill_step=SkillStep(_("Check who qualifies"), "eligibility"),
        ),
    ],
)
