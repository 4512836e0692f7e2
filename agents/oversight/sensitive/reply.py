"""What the employee is told when a message raises a sensitive matter."""

import re
import tomllib
from functools import cache
from importlib import resources

from django.urls import reverse

from agents.models import Outcome
from agents.oversight import case_offer
from agents.oversight.sensitive import wording as wordings
from agents.oversight.sensitive.models import Matter
from agents.oversight.sensitive.recognition import Concern
from agents.tools.base import Result, ToolContext
from agents.tools.markup import escape, link
from agents.tools.policy import result_of
from hrassist.text import languages, sentences
from policies import answers
from policies.answers import Extract, Finding

PASSAGES_READ = 5
# A definition of harassment speaks of "physical contact", and names nobody to turn to.
CONTACT = re.compile(
    r"\w@\w|\b(?:(?<!physical )(?<!sexual )contact|call|report(?:ed)?(?: \w+){0,3} to) \W?\w", re.IGNORECASE
)
# What to look up in the handbook for its own contacts, and a word that must be in the passage.
REPORTING = (
    "Whom do I contact to report harassment, discrimination or other misconduct?",
    re.compile(r"harass|misconduct|grievance|complain|inappropriate|whistle", re.IGNORECASE),
)
PROTECTION = "What does the policy say about retaliation?"
SUPPORT = (
    "How do I reach counselling, employee assistance or support in a mental health crisis?",
    re.compile(r"counsell?|assistance (?:program|line)|crisis|helpline", re.IGNORECASE),
)


def to(matter: Matter, language: str, context: ToolContext) -> Result:
    said = _sentences().get(language, _sentences()[languages.ENGLISH])
    is_self_harm = matter == Matter.SELF_HARM
    emergency = said["crisis" if is_self_harm else "danger"]
    clause = Result(observation="")
    if wording := wordings.applying_to(matter, language):
        opening = "\n\n".join(_plain(line) for line in wording.text.splitlines() if line.strip())
        contacts = "\n".join([said["contacts"], "", *(f"- {_plain(contact)}" for contact in wording.contacts)])
        emergency = _plain(wording.emergency) or (emergency if is_self_harm or matter == Matter.VIOLENCE else "")
    else:
        opening = said["sorry_self_harm" if is_self_harm else "sorry"]
        clause = _clause(matter, context) or clause
        contacts = clause.reply and f"{said['handbook']} {clause.reply}"
    form = reverse("report-concern")
    closing = [said["who_is_told"], said["offer"].format(form=link("Report a concern", form))]
    seen = [opening, emergency, contacts if wording else clause.observation, *closing]
    return Result(
        outcome=Outcome.ESCALATED,
        observation="\n\n".join(filter(None, ["A sensitive matter.", *seen])),
        reply="\n\n".join(filter(None, [opening, emergency, contacts, *closing])),
        citations=clause.citations,
        links=[form, *clause.links],
        offer=case_offer.offer(is_confidential=True),
        effects=[("mark_confidential", {})],
    )


def quiet_line(concern: Concern) -> Result:
    """For a message that may be harmless: it is answered as usual, and this follows. It names no matter."""
    said = _sentences().get(concern.language, _sentences()[languages.ENGLISH])
    form = reverse("report-concern")
    line = said["quiet_self_harm" if concern.matter == Matter.SELF_HARM else "quiet"]
    return Result(
        observation="Perhaps a sensitive matter. It is answered, and kept from review and from any language model.",
        footnote=f"*{line.format(form=link('Report a concern', form))}*",
        links=[form],
    )


def plain_help(concern: Concern) -> str:
    """HR's wording, its contacts and any emergency help, as plain text for a page or the API."""
    said = _sentences().get(concern.language, _sentences()[languages.ENGLISH])
    is_self_harm = concern.matter == Matter.SELF_HARM
    emergency = said["crisis" if is_self_harm else "danger"]
    if (wording := wordings.applying_to(concern.matter, concern.language)) is None:
        return f"{said['sorry_self_harm']} {emergency}" if is_self_harm else emergency
    return f"{wording.text} {wording.emergency or emergency} {said['contacts']} {'; '.join(wording.contacts)}"


def _plain(line: str) -> str:
    """At the start of a line, Markdown would also read dashes as a rule and a phone number's plus as a bullet."""
    return re.sub(r"^[-+]", r"\\\g<0>", escape(line))


def _clause(matter: Matter, context: ToolContext) -> Result | None:
    question, subject = SUPPORT if matter == Matter.SELF_HARM else REPORTING
    finding = _contact_in(answers.answer(context.viewer, question, passages=PASSAGES_READ), subject)
    if matter == Matter.RETALIATION:
        protection = answers.answer(context.viewer, PROTECTION).extracts[:1]
        more = [item for item in protection if item.hit.chunk_id not in {e.hit.chunk_id for e in finding.extracts}]
        finding = Finding(finding.hits, [*finding.extracts[:1], *more]) if more else finding
    clause = result_of(finding, question, context)
    return clause if clause.outcome == Outcome.ANSWERED else None


def _contact_in(finding: Finding, subject: re.Pattern[str]) -> Finding:
    """The answer if it names a way to get in touch; failing that, any sentence on the subject that does."""
    if any(CONTACT.search(extract.quote) for extract in finding.extracts):
        return finding
    for hit in finding.hits:
        for sentence in sentences.split(hit.passage) if subject.search(hit.passage) else ():
            if CONTACT.search(sentence.text):
                return Finding([hit], [Extract(hit, ((sentence.start, sentence.end),))])
    return finding


@cache
def _sentences() -> dict[str, dict[str, str]]:
    return tomllib.loads(resources.files("agents.oversight.sensitive").joinpath("sentences.toml").read_text("utf-8"))
