"""A lead-in introduces a list or table, and says little without it."""

import re

_POINTS_AHEAD = re.compile(
    r"\b(?:the following(?! (?:day|week|month|year|morning|pay|calendar|working)\b)|as follows|as under"
    r"|below(?=\s*(?:[.,:;)]|$|(?:is|are|shows?|lists?|sets?|gives?|appl|will|for|and)\w*\b)))",
    re.IGNORECASE,
)


def is_lead_in(text: str) -> bool:
    return text.endswith((":", ":-", "：")) or bool(_POINTS_AHEAD.search(text))
