"""Splits a message into what it asks, by the grammar of questions, and marks parts that lean on an earlier one."""

import re
from dataclasses import dataclass

from hrassist.text import languages, words

_WH = r"(?:what|whats|who|whos|whom|whose|when|whens|where|wheres|which|why|how|hows)"
# Only words that cannot also open a subordinate clause, as "que" and "quando" do.
_FOREIGN_WH = (
    r"(?:cu[aá]nt[oa]s?|cu[aá]l(?:es)?|qui[eé]n(?:es)?|wie (?:viele?|lange?|hoch|oft)|wer|wann|combien|quel(?:le)?s?"
    r"|quant[oaie]s?|qual|quais|quem|anong|ano ang|ilang?|magkano|sino ang|kailan|paano|gaano|saan)"
)
_AUXILIARY = (
    r"(?:am|is|are|was|were|do|does|did|can|could|may|must|should|shall|will|would|have|has|isnt|arent|dont|cant)"
)
_SUBJECT = r"(?:i|we|you|it|he|she|they|there|my|our|the|that|this)"
_ORDER = (
    r"(?:show|tell|give|list|remind|check|find|pull|calculate|compute|work out|explain|i need to know|any\w*|need|name)"
)
_OPENER = r"(?:ok|okay|so|and|also|plus|n|but|then|now|btw|hey|hi|hello|hm+|um+|cool|great|thanks|thank you"
_OPENER += r"|please|pls|oh|wait|actually|just)"

OPENERS = re.compile(rf"^(?:{_OPENER}\b\W*)*", re.IGNORECASE)
ASKS = re.compile(rf"^(?:(?:at|in|on|by|for|to|from) )?(?:{_WH}|{_FOREIGN_WH}|{_AUXILIARY}|{_ORDER})\b")
# Between clauses: closing punctuation, a comma or dash, or a conjunction that another question follows.
BREAK = re.compile(
    rf"[?!？！]+\s*|\s+(?=(?:y|und|et|e|at|tsaka)\s+¿?{_FOREIGN_WH}\b)|(?<!\b\w)[.;:]\s+|\n+|,\s+|\s+[-–—]+\s+"
    rf"|\s+(?=(?<!\band )(?:and|also|plus|&|\+)\s+(?:also\s+)?(?:{_WH}\b|{_AUXILIARY}\s+{_SUBJECT}\b|{_ORDER}\s+me\b))",
    re.IGNORECASE,
)
JOINS = re.compile(rf"^\W*(?:y|und|et|e|at|tsaka)\s+(?=¿?{_FOREIGN_WH}\b)", re.IGNORECASE)
ADDS = re.compile(r"^(?:and|also|plus|&|\+)\s", re.IGNORECASE)
ITEM = re.compile(r"^(?:(?:and|also|plus) )?(?:my|the|our|\w+['’]s) \w", re.IGNORECASE)
RESTRICTS = re.compile(
    r"^(?:and|or|plus|but|only|not|except|excluding|including|counting|without|with|in|for|from|by|who|that)\b"
)
STATES = re.compile(r"\b(?:i|im|ive|we|were|is|are|was|has|have|had|got|\w{3,}ed|\w{3,}ing)\b")
SWAPS = re.compile(r"^(?:what about|how about|and what about|same for|what if|make it|make that|instead)\b")
FOREIGN_SWAPS = re.compile(r"^(?:e|paano naman|pano naman)\b|\bnaman$|呢$")
CONTINUES = re.compile(r"^(?:(?:ok|okay|cool|great|thanks|hm+|oh)\s+)*(?:and|n|also|so|but|then|y|und|et|eh)\b")
POINTS_BACK = re.compile(
    r"\b(?:it|its|them|they|their|he|she|him|his|her|those|these)\b"
    r"|\b(?:that|this|one)$|\bthat (?:be|one|is|get|\w+ed)\b"
)
FRONTED = re.compile(r"\b(to|for|under|with) whom ((?:am|is|are|do|does|did)\b[^,.;?!\n]{1,200})", re.IGNORECASE)
# Such words only say what about a subject is wanted: "and how long?", "is there a limit?".
ASPECTS = frozenset(
    map(words.stem, ("long", "often", "soon", "early", "far", "exactly", "total", "days", "weeks", "hours"))
)


@dataclass
class Part:
    # With its background, and the clause that asks.
    text: str
    question: str
    leans: bool = False
    is_elliptical: bool = False

    @property
    def points_back(self) -> bool:
        return bool(POINTS_BACK.search(words.fold(self.question)))


@dataclass
class _Clause:
    start: int
    end: int
    text: str
    ends_sentence: bool
    has_question_mark: bool
    is_item: bool = False

    @property
    def core(self) -> str:
        return words.fold(JOINS.sub("", OPENERS.sub("", self.text)))

    @property
    def asks(self) -> bool:
        if self.is_item:
            return True
        if re.match(r"(?:when|where) (?:i|we|you|my)\b", self.core):  # "When I resign, …" is background.
            return self.has_question_mark
        if re.match(r"(?:dont|do not|no) (?:need|want|care|worry)\b", self.core):
            return False
        return bool(ASKS.match(self.core)) and not re.match(r"we['’]re", OPENERS.sub("", self.text), re.IGNORECASE)


def split(message: str) -> list[Part]:
    # "To whom does she answer" becomes "who does she answer to", since the vocabulary knows "answer to" as one phrase.
    message = FRONTED.sub(lambda found: f"who {found[2].rstrip()} {found[1].lower()}", message)
    groups: list[list[_Clause]] = []
    for clause in _clauses(message):
        if groups and not _opens_part(clause, groups[-1]):
            groups[-1].append(clause)
        else:
            groups.append([clause])
    # What follows the last question is more background to it.
    if len(groups) > 1 and not any(clause.asks or clause.has_question_mark for clause in groups[-1]):
        trailing = groups.pop()
        groups[-1] += trailing
    return [_part(message, group) for group in groups] or [Part(message, message)]


def _clauses(message: str) -> list[_Clause]:
    clauses, start = [], 0
    for gap in [*BREAK.finditer(message), None]:
        end = gap.start() if gap else len(message)
        closing = gap[0].replace("？", "?").replace("！", "!") if gap else "."
        if words.keys(message[start:end]):
            question_marks = len(closing) - len(closing.lstrip("?"))
            clauses.append(
                _Clause(start, end + question_marks, message[start:end], closing[0] in "?!.\n", "?" in closing)
            )
        start = gap.end() if gap else end
    return clauses


def _opens_part(clause: _Clause, current: list[_Clause]) -> bool:
    has_asked = any(other.asks for other in current) or (
        current[-1].has_question_mark and len(current) == 1 and not STATES.search(current[-1].core)
    )
    if not clause.asks:
        if has_asked and _lists_another(clause, current):
            return True
        return has_asked and current[-1].ends_sentence and bool(clause.core)
    if not set(words.content(clause.core)) - ASPECTS and not POINTS_BACK.search(clause.core):
        return False
    # "Holiday balance please, and who is my manager": the first clause is a request too, though it is no question.
    is_bare_request = bool(current[-1].core) and not any(STATES.search(other.core) for other in current)
    if has_asked and re.fullmatch(r"(?:can|could|do|would) you \w+(?: me)?", current[-1].core):
        return False  # "Can you help me? What is…"
    return has_asked or (is_bare_request and bool(ADDS.match(clause.text)))


def _lists_another(clause: _Clause, current: list[_Clause]) -> bool:
    """ "I need Ana's email, my balance, and the hotel cap": things asked for in a row."""
    is_order = bool(re.match(_ORDER, current[0].core)) or current[0].is_item
    clause.is_item = is_order and bool(ITEM.match(clause.text)) and not STATES.search(clause.core)
    return clause.is_item


def _part(message: str, group: list[_Clause]) -> Part:
    text = message[group[0].start : group[-1].end].strip()
    first = next((index for index, clause in enumerate(group) if clause.asks), None)
    question = text
    if first is not None:
        last = first
        while last + 1 < len(group) and not group[last].ends_sentence and _continues(group[last + 1]):
            last += 1
        question = message[group[first].start : group[last].end].strip()
    has_background = any(words.content(clause.core) for clause in group[: first or 0])
    folded, core = words.fold(text), words.fold(OPENERS.sub("", text))
    continues = bool(CONTINUES.match(folded))
    if languages.detect(text) != languages.ENGLISH:
        # The English signs mislead here: Spanish "he" is no pronoun, and a Chinese sentence is one word.
        is_brief = len(core.split()) <= 4 and len(core) <= 30
        is_elliptical = first is None and is_brief and (continues or bool(FOREIGN_SWAPS.search(core)))
        return Part(text, question, is_elliptical or (continues and is_brief), is_elliptical)
    is_elliptical = bool(SWAPS.match(core)) or (continues and first is None and bool(core))
    is_thin = len(set(words.content(core)) - ASPECTS) <= 1 and not re.search(r"\b(?:my|i)\b", core)
    leans = is_elliptical or (not has_background and (continues or is_thin or bool(POINTS_BACK.search(core))))
    return Part(text, question, leans, is_elliptical)


def _continues(clause: _Clause) -> bool:
    folded = words.fold(clause.text)
    return clause.asks or bool(RESTRICTS.match(folded)) or (len(folded.split()) <= 3 and not STATES.search(folded))
