"""Some exporters store a joined pair of letters as one wrong character: "wriEen" for "written"."""

import re
from collections import Counter, defaultdict

from spellchecker import SpellChecker

from policies.readers.pdf.lines import Page

LIGATURES = ("ti", "tt", "ft", "tf", "tti", "fi", "fl", "ff", "ffi", "'")
MIN_WORDS = 2

_ODD = r"[^a-z\s\-–—'’‘/.,()\"“”à-ìî-ÿ]"
_SUSPECT = re.compile(rf"(?<![\w@/.=])([A-Z][a-z]*|[a-z]+)({_ODD})([a-z]+)(?![\w@/])")


def mend_ligatures(pages: list[Page]) -> None:
    """A character is mended only where that makes a word, and only if it does so in several different words."""
    lines = [line for page in pages for line in page.lines]
    suspects = {match.groups() for line in lines for match in _SUSPECT.finditer(line.text)}
    if len(suspects) < MIN_WORDS:
        return
    english = SpellChecker()
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for start, odd, end in suspects:
        if start + odd + end not in english:
            votes[odd].update(
                letters for letters in LIGATURES if len(start + end) > 3 and start + letters + end in english
            )
    meant = {
        odd: tally.most_common(1)[0][0] for odd, tally in votes.items() if max(tally.values(), default=0) >= MIN_WORDS
    }

    def mended(match: re.Match[str]) -> str:
        word = match[1] + meant.get(match[2], match[2]) + match[3]
        return word if word in english and match[0] not in english else match[0]

    for line in lines if meant else ():
        line.spans = [span._replace(text=_SUSPECT.sub(mended, span.text)) for span in line.spans]
        line.text = " ".join(span.text for span in line.spans)
