"""Compares grades: by their numbers or letters, or by the order that a condition holds."""

import re

LABEL = re.compile(r"\b(?:(?:job|pay|salary) )?(?:grade|band|level|rank|tier)s?(?![a-z])", re.I)
ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")


def _plain(grade: str) -> str:
    return re.sub(r"[\W_]+", " ", LABEL.sub("", grade)).strip().lower()


def compare(grade: str, other: str, ladder: list[str]) -> int | None:
    """Negative, zero or positive as `grade` is below, at or above `other`. None when they are on different scales."""
    first, second = _plain(grade), _plain(other)
    if first in (second, second.removesuffix("s")):
        return 0
    rungs = [_plain(rung) for rung in ladder]
    second = second if second in rungs else second.removesuffix("s") if len(second) > 3 else second
    for order in (rungs, ROMAN if len(first + second) > 2 or {first, second} == {"i", "v"} else ()):
        if first in order and second in order:
            return order.index(first) - order.index(second)
    ours, theirs = (re.match(r"([a-z]{0,3}) ?(\d{1,6}) ?([a-z]?)\b", text) for text in (first, second))
    if ours and theirs:
        if ours[1] and theirs[1] and ours[1] != theirs[1]:
            return None
        return int(ours[2]) - int(theirs[2]) or (ord(ours[3]) - ord(theirs[3]) if ours[3] and theirs[3] else 0)
    if len(first) == len(second) == 1 and first.isalpha() and second.isalpha():
        return ord(first) - ord(second)
    return None


def is_among(grade: str, listed: str, ladder: list[str]) -> bool | None:
    """`listed` is like "B, C or D" or "4 to 6"."""
    verdicts: list[bool | None] = []
    for item in filter(None, re.split(r",? (?:and|or) |, ?| ?/ ?", listed)):
        ends = re.split(r" (?:to|through) | ?– ?| - |(?<=\d)-|(?<=\b[A-Z])-(?=[A-Z]\b)", item)
        low, high = compare(grade, ends[0], ladder), compare(grade, ends[-1], ladder)
        if low is not None and high is not None:
            verdicts.append(low * high <= 0)
        else:
            # L3 is plainly not M2, but "Analyst" may be another name for it.
            verdicts.append(False if re.search(r"\d", grade) and re.search(r"\d", item) else None)
    return True if True in verdicts else None if None in verdicts else False
