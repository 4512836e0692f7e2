"""Makes rules of a section's plain sentences on who qualifies. Where one on that is not understood, there are none."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from hrassist.text import negation, sentences, words
from policies.models import Chunk, Rule, Version
from policies.rules.conditions import Condition
from policies.rules.eligibility import facts, phrases

MAX_CHARACTERS = 400
LABEL = re.compile(r"^(?:[\w ]{1,40}: |\(?\w{1,2}[.)] )")
# The people come first and the benefit after, or the other way round.
RECEIVES = re.compile(
    r"(?P<who>.+?) (?P<verb>(?:are|is|becomes?|shall(?: not)? be)(?: not)? "
    r"(?:(?:in)?eligible|entitled|paid|granted|given|reimbursed)"
    r"|(?:do not |don.t |shall )?(?:receives?|gets?|earns?|accrues?|qualify)"
    r"|cannot|(?:may|can)(?: not)?(?! be (?!granted)))\b"
    r"(?P<benefit>.*?)(?P<when> (?:after|once you have) [^,]*(?:service|employment|probation))?"
)
OFFERED = re.compile(
    r"(?P<benefit>.+?) (?P<verb>(?:is|are)(?: not)? (?:(?:available|open|offered|payable|paid)(?: only)? to|for)"
    r"|(?:applies|(?:does not )?(?<!may )(?<!can )apply) to) (?P<who>.+)(?P<when>)"
)
NEGATIVE = re.compile(rf"{negation.NOT}|\b(?:no|ineligible)\b", re.I)
# With one of these beside it, a sentence demands more than its people, or shuts them out of only a part.
PROVISO = re.compile(r"\b(?:if|unless|until|provided|subject to|except|other than|but|only|also|who)\b|;", re.I)
PARTLY = re.compile(r"\b(?:during|before|after|while|when|without|more than)\b", re.I)
ELIGIBILITY = re.compile(r"eligib|qualif", re.I)
SETS_TERMS = re.compile(rf"{NEGATIVE.pattern}|\b(?:only|also|must|need|except|exclud\w+|restricted|limited)\b", re.I)
GENERIC = frozenset(
    words.content(
        "eligible eligibility entitlement overview scope benefit policy scheme take use claim apply join paid"
    )
)


@dataclass(frozen=True)
class Statement:
    sentence: sentences.Sentence
    # The words that say what is at stake.
    benefit: frozenset[str]
    # What it demands. For an exclusion, that is the opposite of the people whom it names.
    conditions: list[Condition]
    # It grants nothing, but says who is shut out or who alone qualifies.
    restricts: bool


def draft(version: Version) -> list[Rule]:
    """The version's eligibility rules, unsaved."""
    return [rule for chunk in version.chunks.order_by("position") for rule in rules_in(chunk, version.shown_title)]


def rules_in(chunk: Chunk, document: str) -> list[Rule]:
    """One for each grant, with the restrictions that are about it, and one for each restriction that is left."""
    said, unread = _statements(chunk.text)
    limiting = [text for text in unread if facts.subjects_in(text)]
    if any(map(SETS_TERMS.search, limiting)) or any(map(ELIGIBILITY.search, unread)):
        return []
    title = next((heading for heading in reversed(chunk.headings) if _subject(heading)), document)
    groups = [[item, *_restrictions(said, title, item.sentence.text)] for item in said if not item.restricts]
    # Not to be shut out is enough only if nothing else in the section may limit who qualifies.
    left = [] if limiting else [item for item in said if item.restricts and not any(item in group for group in groups)]
    groups += [[item, *(other for other in left if other != item and other.benefit <= item.benefit)] for item in left]
    rules = []
    for group in groups:
        clause = group[0].sentence.text
        conditions = _stored(clause, group)
        rules.append(Rule(chunk=chunk, kind="eligibility", title=title[:300], clause=clause, conditions=conditions))
    return rules


def conditions_for(chunk: Chunk, sentence: str) -> list[dict[str, Any]]:
    """What the section demands of those to whom a sentence of it, such as a formula, applies."""
    said, title = _statements(chunk.text)[0], " ".join(chunk.headings[-1:])
    paragraph = next((line for line in chunk.text.split("\n") if sentence in line), "")
    grants = [item for item in said if item.conditions and not item.restricts]
    related = [item for item in grants if item.sentence.text == sentence]
    # Of several grants, each is a tier with figures of its own; a single one says who gets the section's benefit.
    if len(grants) == 1 and grants[0].sentence.start < chunk.text.find(sentence) and not facts.subjects_in(sentence):
        related = [item for item in grants if item.benefit & _subject(title) & _subject(sentence)]
    return _stored(sentence, related + _restrictions(said, title, paragraph))


def _restrictions(said: Sequence[Statement], title: str, text: str) -> list[Statement]:
    """Those that are about the text. A title that names two things does not tell which the text is about."""
    subject = _subject(text if " and " in title else f"{title} {text}")
    return [item for item in said if item.restricts and len(item.benefit & subject) >= 0.6 * len(item.benefit)]


def _subject(text: str) -> frozenset[str]:
    return frozenset(stem for stem in words.content(text) if stem.isalpha()) - GENERIC


@lru_cache(maxsize=256)
def _statements(passage: str) -> tuple[tuple[Statement, ...], tuple[str, ...]]:
    """Those understood, and the other sentences. A passage is read for each of its formulas, and for its own rules."""
    read = {item.text: _read(item) for item in sentences.split(passage) if not sentences.is_table_row(item.text)}
    return tuple(filter(None, read.values())), tuple(text for text, statement in read.items() if not statement)


def _read(sentence: sentences.Sentence) -> Statement | None:
    text = LABEL.sub("", sentence.text).rstrip(". ")
    if len(text) > MAX_CHARACTERS or not (match := OFFERED.fullmatch(text) or RECEIVES.fullmatch(text)):
        return None
    who, benefit, excludes = (
        match["who"] + (match["when"] or ""),
        match["benefit"],
        bool(NEGATIVE.search(match["verb"])),
    )
    conditions = phrases.people(who)
    if conditions is None or PROVISO.search(benefit) or NEGATIVE.search(benefit) or text.endswith(":"):
        return None
    if excludes and (len(conditions) != 1 or match["when"] or PARTLY.search(benefit)):
        return None
    if facts.subjects_in(benefit) or not (conditions or re.match(r"all |every", who, re.I)):
        return None
    restricts = excludes or bool(re.search(r"\bonly\b", f"{who} {match['verb']}", re.I))
    return Statement(
        sentence, _subject(benefit), [item.negated() if excludes else item for item in conditions], restricts
    )


def _stored(clause: str, statements: Sequence[Statement]) -> list[dict[str, Any]]:
    stored = []
    for item in statements:
        source = {} if item.sentence.text == clause else {"clause": item.sentence.text}
        stored += [each.model_dump(exclude_defaults=True) | {"op": each.op} | source for each in item.conditions]
    return stored
