"""“What does the policy say about X?” asks for no one fact, so the sentences that name X are its answer."""

import re
from collections.abc import Sequence

from hrassist.text import sentences, words
from policies.answers.quoting import Extract
from policies.search import Hit

_RULES = r"(?:policy|policies|rules?|handbook|code of conduct)"
_OURS = r"(?:the|our|a|an|any)(?: company)?"
FORMS = [
    re.compile(form)
    for form in (
        rf"(?:what does|what do|does) {_OURS} {_RULES} say (?:anything )?(?:about|on) (.+)",
        rf"(?:what is|what are|what|do we have|is there|tell me about) {_OURS} {_RULES} (?:on|about|against) (.+)",
        rf"(?:what is|what|do we have|is there|tell me about|what does) {_OURS} (.+) policy(?: say)?",
    )
]
MAX_EXTRACTS = 2


def extracts(question: str, hits: Sequence[Hit]) -> list[Extract]:
    """From each passage, the first sentence with every word of the subject. Empty for any other form of question."""
    asked = next(filter(None, (form.fullmatch(words.fold(question)) for form in FORMS)), None)
    if not asked or not (subject := set(words.content(asked[1]))):
        return []
    found = []
    for hit in hits:
        naming = [item for item in sentences.split(hit.passage) if subject <= set(words.content(item.text))]
        found += [Extract(hit, ((item.start, item.end),)) for item in naming[:1]]
    return found[:MAX_EXTRACTS]
