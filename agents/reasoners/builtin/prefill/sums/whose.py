"""Tells the person whom a sum is for from people who are only mentioned, and notices names that nobody has."""

import re

from agents.tools.phrases import mentions
from policies.search import thesaurus

ACTS_ON_ASKER = re.compile(
    r"\s+(?:\w+ )?(?:(?:want|need|ask|tell|told|put|call|roster|schedul|book|sen[dt]|offer|made|let|kept)\w* me\b"
    r"|(?:said|says|reckons|thinks|agreed|suggested) (?:that )?i\b|(?:approved|signed off|okayed) my\b)",
    re.IGNORECASE,
)
THIRD_PERSON = re.compile(r"\b(?:s?he|they|his|her|their)\b", re.IGNORECASE)
_NAME = r"[^\W\d][\w'’-]*"
RECEIVER = re.compile(
    rf"\b(?:would|will|does|did|can|could|should|is|has|if) ((?:{_NAME} ){{1,3}}?)"
    r"(?:gets?|receives?|earns?|makes?|loses?|claims?|accrues?|sells?|sold|works|worked|(?:be )?(?:paid|owed))\b"
    r"(?! (?:me|at|for me)\b)",
    re.IGNORECASE,
)
OWNER = re.compile(r"(?<=\w )((?:[A-Z][\w-]+ ){0,2}[A-Z][\w-]+)['’]s\b")
NOT_AN_OWNER = re.compile(r"(?:day|year|eve|month|week|company|king|queen)$", re.IGNORECASE)


def without_bystanders(text: str) -> str:
    """The text without those who only asked or allowed the asker to do something."""
    if THIRD_PERSON.search(text):
        return text
    for mention in reversed(mentions(text)):
        if (mention.kind == "person" or mention.means("manager", "head")) and ACTS_ON_ASKER.match(text, mention.end):
            text = text[: mention.start] + text[mention.end :]
    return text


def stranger(text: str, is_first_person: bool) -> str:
    """Words that stand where the name of the person paid would, and that mean nothing to the records."""
    said = mentions(text)
    for match in (*RECEIVER.finditer(text), *(() if is_first_person else OWNER.finditer(text))):
        name = match[1].strip()
        inside = [item for item in said if item.start < match.end(1) and item.end > match.start(1)]
        if not inside or any(item.kind != "unknown" for item in inside) or NOT_AN_OWNER.search(name):
            continue
        is_a_kind = re.search(r"(?:s|ing|one|body)$", name) or is_first_person
        if (name.istitle() or not is_a_kind) and not any(item.is_topic for item in thesaurus.concepts(name)):
            return name[:100]
    return ""
