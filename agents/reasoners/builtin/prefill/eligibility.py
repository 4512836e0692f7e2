"""Reads whom and which benefit a question of eligibility is about."""

import re
from collections.abc import Sequence

from agents.models import Outcome
from agents.reasoners.builtin.prefill import policy
from agents.tools import registry
from agents.tools.base import Call, Intent, Request, Result
from agents.tools.phrases import Phrases, mentions
from agents.tools.records.subjects import SubjectReader, chosen_namesake
from hrassist.employees.query import ME, Subject
from policies.search import thesaurus

NAMES_ELIGIBILITY = re.compile(r"\b(?:elig[ia]ble|qualif(?:y|ies)|entitled)\b", re.I)
# Examples cannot teach a company's own grades, and a colleague's name pulls towards the records.
EVIDENCE = 20.0
# "Are interns eligible?" and "is my wife covered?" are about nobody on record.
ABOUT_OTHERS = re.compile(
    r"^\W*(?:who|which|what)\b|\b(?:is|are|do|does|can|would|will) (?:an? |the )?(?!i\b|it\b|th)(?:\w+[ -]){1,3}"
    r"(?:eligible|entitled|qualify|get|covered)\b(?!.*\b(?:i|me)\b)",
    re.I,
)


def check(request: Request, results: Sequence[Result]) -> tuple[str, Call | Result] | None:
    if results:
        found = results[0].memory
        if len(results) > 1 or not found.get("rules"):
            return None
        call = Call("check_eligibility", {"rules": found["rules"], "person": found["person"]})
        return "I hold the clause's conditions against the record.", call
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
    if is_general or policy.SUPPOSES.search(request.question):
        return policy.look_up(request, results)
    call = Call("find_conditions", {"question": question, "person": people[0] if people else ME})
    return "I look for the clause that says who qualifies.", call


def evidence(text: str) -> float:
    """A yes-or-no question about a named person's entitlement, or about the asker's, given a grade or a status."""
    if policy.OPEN_QUESTION.search(text):
        return 1.0
    said = mentions(text)
    if NAMES_ELIGIBILITY.search(text) and any(mention.kind == "person" for mention in said):
        return EVIDENCE
    gives_standing = any(mention.kind == "value" and mention.name in ("grade", "status") for mention in said)
    return EVIDENCE if gives_standing and policy.MAY_I.search(text) else 1.0


registry.extend(
    "eligibility",
    intents=[Intent("eligibility", "a question of who qualifies", (), check, evidence=evidence)],
)
