"""Recognises a message that is nothing but arithmetic."""

import re

from agents.tools.phrases import mentions
from hrassist.text import numbers, words

SPOKEN = {"plus": "+", "minus": "-", "times": "*", "x": "*", "multiplied by": "*", "divided by": "/", "of": "*"}
SPOKEN_OPERATOR = re.compile(rf"(?<=[\d%)])\s*({'|'.join(SPOKEN)})\s*(?=[\d(])", re.IGNORECASE)
SUM = re.compile(r"[-(\d][\d\s.,%()+\-*/^×÷]*")
# "03/04", "3-5" and "2027-03-04" are sums only among words that ask for one.
DATE_LIKE = re.compile(r"(?:\d{4}|\d\d?)(?: ?[-/] ?\d\d?|[-/.]\d\d?[-/.]\d{1,4})(?: ?- ?\d\d?/\d\d?)?")
ASKING = frozenset(
    words.keys(
        "what what's whats is how much calculate calc compute work out solve equal equals make makes does"
        " can could you tell me please pls exactly and ok so now hi hey thanks the answer result of to"
    )
)


def plain_sum(text: str) -> str | None:
    """The arithmetic in a text such as "what's 15 percent of 80?", if it says nothing else."""
    text = re.sub(r"\s*(?:percent|per cent)\b", "%", text, flags=re.IGNORECASE)
    text = SPOKEN_OPERATOR.sub(lambda match: f" {SPOKEN[match[1].lower()]} ", re.sub(r"[$€£₱₹]", "", text))
    sums = [match for match in SUM.finditer(text) if numbers.find(match[0])]
    if len(sums) != 1 or len(numbers.find(sums[0][0])) < 2:
        return None
    expression, rest = sums[0][0].strip(" .,"), f"{text[: sums[0].start()]} {text[sums[0].end() :]}"
    if DATE_LIKE.fullmatch(expression) and not ASKING.issuperset(words.keys(rest)):
        return None
    return expression if sum(not word.means("filler", "me") for word in mentions(rest)) <= 1 else None
