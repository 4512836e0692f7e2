"""Which fields a question wants: the reader's odds, matched to the company's own columns."""

import re
from dataclasses import replace
from itertools import product
from math import prod

from agents.reasoners.builtin.prefill import odds as reader_odds
from agents.reasoners.planning import reading
from agents.tools.base import Request
from hrassist.employees.access import Level
from hrassist.employees.fields import Field, Kind, fields
from hrassist.employees.linking.lexicon import groups_in, phrase, runs
from hrassist.text import sentences, words
from policies.search.dictionary import english

Choices = list[tuple[list[str], float]]

PROFILE = ["name", "employee_id", "position", "unit", "location", "manager"]
BALANCE, COLUMN, UNKNOWN = "balance", "column", "unknown"
# How many times likelier a field is when a name of it stands in the question.
NAMED = 20
# The odds of a field that the reader does not list.
UNLISTED_ODDS = 0.02
# From here up, the reader's odds count as a yes; and from here up, as a maybe.
LIKELY, WORTH_ADDING = 0.5, 0.12
# For a balance that matches none: the odds that it is not on record, and that it is among the others after all.
# The rest goes to the handbook.
UNRECORDED, OTHER_BALANCES = 0.75, 0.1
ANY_BALANCE = "leave balance days hours left"
# The word that may say which sort of leave is meant, and those in its place that fit any sort.
SORT = re.compile(r"\b([a-z]+) (?:leave|days|hours)\b")
ANY_SORT = frozenset(words.content("remaining unused spare paid free total current available accrued most least more"))
# The odds from which a clause, read by itself, asks for a field.
CLEAR = 0.8
MOST_CLAUSES = 5
BETWEEN_CLAUSES = re.compile(r"\band\b|[,&/]", re.IGNORECASE)


def named_in(text: str) -> list[Field]:
    """The fields whose label or header stands in the text, other than within a longer one."""
    said = set(runs(phrase(text)))
    names = {
        (name, item)
        for item in fields().values()
        for name in (phrase(item.header), phrase(item.label))
        if name in said and not set(name) <= words.FUNCTION_WORDS
    }
    found = {item for name, item in names if not any(name != other and name in runs(other) for other, _ in names)}
    return [item for item in fields().values() if item in found]


def question_in(request: Request) -> str:
    """The sentences that ask and the last one, without the names and values that pick people."""
    text = request.text
    for span in request.understood.marked("person", "is", "not"):
        text = text[: span.start] + " " * (span.end - span.start) + text[span.end :]
    parts = sentences.split_message(text) or [text]
    return " ".join([*(part for part in parts[:-1] if part.endswith("?")), parts[-1]])


def class_of(field: Field) -> str:
    return BALANCE if field.kind == Kind.LEAVE else COLUMN if field.is_company_column else field.key


def balances() -> list[Field]:
    return [item for item in fields().values() if item.kind == Kind.LEAVE]


def of_class(request: Request, name: str, kinds: tuple[Kind, ...] = tuple(Kind)) -> Choices:
    """The company's fields that one of the reader's classes may stand for."""
    known, every_balance = fields(), [item.key for item in balances()]
    if name in known:
        return [([name], 1)]
    if name == "all":
        return [(list(PROFILE), 1)]
    if name == "balances":
        return [(every_balance, 1)] if every_balance else []
    columns = [item for item in known.values() if class_of(item) in (BALANCE, COLUMN) and item.kind in kinds]
    question = question_in(request)
    if name == UNKNOWN:
        # The reader cannot know what this company holds. But "holiday taken" is not the holiday balance.
        named = [item for item in named_in(question) if item in columns]
        return [([item.key], 0.75 if item.is_company_column else 0.4) for item in named]
    for text in (question, request.text):
        # Nor can it know which of a company's figures were imported as leave.
        said = set(groups_in(text, "leave")) if name == BALANCE else set()
        spelled = [item for item in balances() if said & _sorts(item)]
        spelled += named_in(text)
        if keys := [item.key for item in columns if item in spelled and (text == question or class_of(item) == name)]:
            return [(keys, 1)]
    if (kept := [key for key in _earlier(request) if known.get(key) in columns]) and not words.content(question):
        return [(kept, 1)]
    odds = {item.key: _odds_of(request, item) for item in columns if name == BALANCE or item.is_company_column}
    if name != BALANCE:
        if kinds == tuple(Kind) and len(clear := [key for key in odds if odds[key] >= CLEAR]) > 1:
            return [(clear, 0.95)]
        return [([key], share / (sum(odds.values()) + UNLISTED_ODDS)) for key, share in odds.items() if share]
    if max(odds.values(), default=0) > LIKELY:
        likely = sorted((key for key in odds if odds[key] > LIKELY / 2), key=lambda key: -odds[key])
        is_one = kinds != tuple(Kind) or request.understood.option("record.measure")[0] in ("highest", "lowest")
        return [([key], odds[key] / sum(odds.values())) for key in likely] if is_one else [(likely, 0.95)]
    # A sort of leave that many companies have may stand under a header that says nothing, such as "Bal 1".
    sorts = groups_in(question, "leave") if not all(groups_in(item.header, "leave") for item in balances()) else []
    fit = 0.95 if sorts == ["vacation"] else LIKELY if sorts else OTHER_BALANCES
    return [(every_balance, fit)] if every_balance else []


def _odds_of(request: Request, column: Field) -> float:
    """The reader's odds, raised if the question has a word that is in this column's name and in no other."""
    others = " ".join([ANY_BALANCE, *(item.header for item in fields().values() if item != column)])
    own = set(words.content(column.header.replace("_", " "))) - set(words.content(others))
    odds = request.understood.columns.get(column.key, 0)
    question = question_in(request).lower()
    if own & set(words.content(question)):
        return _raised(max(odds, UNLISTED_ODDS), NAMED)
    # The reader takes "study leave" for the nearest balance. But one of a known sort would have matched by its names.
    is_other_sort = any(word in english() and set(words.content(word)) - ANY_SORT for word in SORT.findall(question))
    is_ranked = request.understood.option("record.measure")[0] in ("highest", "lowest")  # "The largest leave balance"
    return 0 if is_other_sort and _sorts(column) and not is_ranked else odds


def _sorts(column: Field) -> set[str]:
    return set(groups_in(f"{column.header} leave", "leave")[:1] if column.kind == Kind.LEAVE else ())


def _raised(odds: float, factor: float) -> float:
    return odds * factor / (odds * factor + 1 - odds)


def of_unrecorded_balance(request: Request) -> float:
    """The odds that the question is for a sort of leave of which the company keeps no balance."""
    show = _shown(request, set())
    if show.get(BALANCE, 0) < LIKELY or any(odds > OTHER_BALANCES for _, odds in of_class(request, BALANCE)):
        return 0
    return UNRECORDED * show[BALANCE]


def _earlier(request: Request) -> list[str]:
    query = request.earlier.get("query", {})
    compared = [item["field"] for item in query.get("where", ()) if item.get("op", "is") != "is"]
    return query.get("fields") or list(filter(None, [query.get("order_by"), *compared]))


def wanted(request: Request, filtered: set[str], without_any: float, most: Level | None) -> Choices:
    """Each set of fields that may be wanted, with its odds. What the records do not hold takes its share with it.

    `without_any` weighs the reading that names no field. Beside a likely field, a doubtful one is shown too, up to the
    level `most`. Pay is never added on a guess.
    """
    show = _shown(request, filtered)
    meanings = {name: of_class(request, name) for name in show}
    likely = [name for name, odds in show.items() if odds >= LIKELY and meanings[name]]
    if likely and most is not None:
        addable = [item.key for item in fields().values() if item.level <= most and item.kind != Kind.MONEY]
        likely += [name for name in addable if WORTH_ADDING <= show.get(name, 0) < LIKELY]
    sets = {(*likely, name): odds / max(1 - odds, 0.001) for name, odds in show.items() if name not in likely}
    sets[tuple(likely)] = 1 if likely else without_any
    found = []
    for names, share in reader_odds.sharpened(sets).items():
        # The best of several poor guesses is still a poor one.
        share = min(share, max((show[name] for name in names), default=1) + 0.15)
        for parts in product(*(meanings[name] for name in names)):
            keys = list(dict.fromkeys(key for part, _ in parts for key in part))
            found.append((keys[:20], share * prod(odds for _, odds in parts)))
    return found


def _shown(request: Request, filtered: set[str]) -> dict[str, float]:
    """The reader's odds for each class, raised for a field that is named other than to filter or group by."""
    show, question = dict(request.understood.show), question_in(request)
    for key in set(groups_in(question, "field")) - filtered - {request.understood.option("record.by")[0]}:
        show[key] = _raised(show.get(key, UNLISTED_ODDS), NAMED / 2)
    own = [item for item in fields().values() if item.is_company_column and item.key not in filtered]
    if (best := max((_odds_of(request, item) for item in own), default=0)) > LIKELY:
        # The reader cannot know that this company records it.
        show[COLUMN] = _raised(min(show.get(COLUMN, UNLISTED_ODDS) + show.pop(UNKNOWN, 0), 1), NAMED * best)
    if BALANCE in show and "balances" in show:
        one, every = show.pop(BALANCE), show.pop("balances")
        show[BALANCE if one > max(every, LIKELY) else "balances"] = min(one + every, 1)
    return show


def with_each_clause(request: Request) -> Request:
    """Of several fields that one question asks for, the reader often hears only one. So each clause is read alone."""
    whole = request.understood.model_copy(deep=True)
    clauses = [clause.strip() for clause in BETWEEN_CLAUSES.split(question_in(request)) if words.content(clause)]
    is_of_one = whole.option("record.who")[0] in ("me", "named") and not whole.option("record.via")[0]
    if not is_of_one or not 1 < len(clauses) <= MOST_CLAUSES:
        return request
    for read in (reading.understand(clause, "") for clause in clauses):
        if read.labels.get("record", 0) >= CLEAR and not read.option("record.via")[0]:
            for heard, alone in ((whole.show, read.show), (whole.columns, read.columns)):
                heard.update({name: odds for name, odds in alone.items() if odds >= max(CLEAR, heard.get(name, 0))})
    return replace(request, understood=whole)


def is_also_about_the_asker(request: Request) -> bool:
    """As in "Ana's title and my balance", if the reader has failed to cut it in two."""
    clauses = BETWEEN_CLAUSES.split(question_in(request))
    if not request.understood.marked("person") or not 1 < len(clauses) <= MOST_CLAUSES:
        return False
    own = (reading.understand(clause.strip(), "") for clause in clauses if "my" in words.keys(clause))
    return any(read.labels.get("record", 0) >= CLEAR and not read.option("record.via")[0] for read in own)


def lacks_its_date(request: Request, keys: list[str]) -> bool:
    """The date of a pay review is not the pay."""
    shown = [fields()[key] for key in keys]
    has_date = any(item.kind == Kind.DATE or item.is_company_column for item in shown)
    return "date" in words.keys(question_in(request)) and not has_date
