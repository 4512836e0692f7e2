"""The eligibility agent: applies a clause's conditions to a record, and names the fact that decides."""

import re
from collections.abc import Sequence
from typing import Annotated

from django.utils.translation import gettext_lazy as _
from pydantic import Field

from agents.models import Outcome
from agents.tools import policy
from agents.tools.base import Agent, Call, Intent, Privacy, Request, Result, SkillStep, Tool, ToolContext, examples
from agents.tools.markup import escape, join
from agents.tools.phrases import Phrases, mentions
from agents.tools.records.subjects import SubjectReader, chosen_namesake
from agents.tools.records.tool import guarded, read_of_others
from hrassist.employees.models import Employee
from hrassist.employees.query import ME, Subject, Text
from hrassist.employees.selection import select
from hrassist.text import numbers, sentences
from policies import answers
from policies.answers import Extract
from policies.models import Rule
from policies.rules import eligibility
from policies.rules.conditions import describe
from policies.rules.eligibility import Judgement, choosing
from policies.rules.eligibility.sections import subject_of
from policies.search import Hit, thesaurus

UNAPPROVED = "HR has not yet approved this reading of the clause."
MAX_CHARACTERS = 740
MAX_OPEN_CHARACTERS = 140
NAMES_ELIGIBILITY = re.compile(r"\b(?:elig[ia]ble|qualif(?:y|ies)|entitled)\b", re.I)
# Examples cannot teach a company's own grades, and a colleague's name pulls towards the records.
EVIDENCE = 20.0
ENTITLEMENT = re.compile(
    rf"(?:\d[\d.,]*|\b{numbers.IN_WORDS})[ -]?(?:\w+ )?"
    r"(?:days?|weeks?|months?|hours?|%|percent)|[$€£₱₹]\s?\d",
    re.I,
)
# "Are interns eligible?" and "is my wife covered?" are about nobody on record.
ABOUT_OTHERS = re.compile(
    r"^\W*(?:who|which|what)\b|\b(?:is|are|do|does|can|would|will) (?:an? |the )?(?!i\b|it\b|th)(?:\w+[ -]){1,3}"
    r"(?:eligible|entitled|qualify|get|covered)\b(?!.*\b(?:i|me)\b)",
    re.I,
)


def check_eligibility(
    context: ToolContext,
    question: policy.Question,
    person: Text = ME,
    passage: Annotated[int | None, Field(ge=0, lt=2**63, description="Leave out, to search.")] = None,
) -> Result:
    """Say whether a person qualifies for the benefit in `question`, by the policy's conditions and their record."""
    viewer = context.viewer
    if passage is not None:
        reading = choosing.read(viewer, question, [passage])
        if reading is None:
            return policy.search_policies(context, question)
    else:
        finding = answers.answer(viewer, question)
        quoted = [extract.hit.chunk_id for extract in finding.extracts]
        reading = choosing.read(viewer, question, [hit.chunk_id for hit in finding.hits])
        if reading and not reading.is_in_section:
            reading = choosing.read(viewer, question, quoted[:1])
        if reading is None or finding.is_disputed or (person == ME and viewer.employee is None):
            return policy.result_of(finding, question, context)
    needs = dict.fromkeys(field for rule in (*reading.ways, *reading.bars) for field in eligibility.fields_read(rule))
    first = reading.ways[0]
    memory = {"question": question, "topic": first.title, "chunk": first.chunk_id}

    def apply() -> Result:
        selection = select(viewer, Subject(people=[person]), reading=[(field.level, field.label) for field in needs])
        employee = selection.employees.get()
        rule, judgement = choosing.decide(reading, employee)
        verdict = _verdict(judgement, None if employee == viewer.employee else employee)
        closing = "" if rule.is_approved else UNAPPROVED
        extract = _extract(rule, judgement, MAX_CHARACTERS - len(verdict) - len(closing) - 12)
        return Result.say(
            Outcome.ANSWERED,
            f"{verdict}\n\n{policy.quoted(extract)} [{context.first_source}]\n\n{closing}".strip(),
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


def check(request: Request, results: Sequence[Result]) -> tuple[str, Call | Result] | None:
    if results:
        return None
    phrases, subject, earlier = Phrases(request), Subject(), request.earlier
    SubjectReader(request, phrases, subject).read()
    people = [person for person in subject.people if person != ME]
    question = request.text
    for mention in reversed(mentions(question)):
        if mention.kind == "person":
            question = f"{question[: mention.start]}someone{question[mention.end :]}"
    if "namesakes" in earlier and (chosen := chosen_namesake(request)):
        people, question = [chosen], earlier["question"]
    elif earlier.get("pending") and people and request.is_elliptical:
        question = earlier["pending"]
    elif earlier.get("question") or earlier.get("topic"):
        has_benefit = any(concept.is_topic for concept in thesaurus.concepts(question))
        if request.is_elliptical and not has_benefit and (people or phrases.has("me")):
            question = earlier.get("question") or earlier["topic"]
        elif request.is_elliptical and has_benefit:
            people = people or ([] if phrases.has("me") else earlier.get("people", []))
        elif request.is_elliptical:
            return policy.look_up(request, results)
        elif not has_benefit:
            question = f"{earlier.get('topic') or earlier['question'][-500:]}: {question}"
    is_general = not people and ABOUT_OTHERS.search(request.question)
    is_own = re.search(r"\b(?:am|do|can|could|may|would|will) i\b", request.question, re.I)
    if (subject.relations and not is_own) or len(people) > 1:
        memory = {"question": question, "pending": question, "asked_back": True}
        reply = "I check eligibility for one person at a time. What is their name?"
        return "The question is not about one named person.", Result.say(Outcome.CLARIFY, reply, memory=memory)
    if is_general or choosing.SUPPOSES.search(request.question):
        return policy.look_up(request, results)
    call = Call("check_eligibility", {"question": question, "person": people[0] if people else ME})
    return "I look for the clause that says who qualifies, and hold its conditions against the record.", call


def evidence(text: str) -> float:
    """A yes-or-no question about a named person's entitlement, or about the asker's, given a grade or a status."""
    if choosing.OPEN_QUESTION.search(text):
        return 1.0
    said = mentions(text)
    if NAMES_ELIGIBILITY.search(text) and any(mention.kind == "person" for mention in said):
        return EVIDENCE
    gives_standing = any(mention.kind == "value" and mention.name in ("grade", "status") for mention in said)
    return EVIDENCE if gives_standing and choosing.MAY_I.search(text) else 1.0


AGENT = Agent(
    name="eligibility",
    privacy=Privacy.OPEN,
    persona="Says whether someone qualifies, from the clause's conditions and their record, and assumes nothing.",
    tools=[
        Tool(
            check_eligibility,
            label=_("Checked who qualifies"),
            privacy=Privacy.FIGURES,
            skill_step=SkillStep(_("Check who qualifies"), "eligibility"),
            answers_from_policies=True,
            hidden=("passage",),
        )
    ],
    intents=[Intent("eligibility", "a question of who qualifies", examples("eligibility"), check, evidence=evidence)],
)
