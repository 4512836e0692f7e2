"""Which fields a question wants: the reader's odds, checked against the names that stand in the text."""

from itertools import product
from math import exp, prod

from rapidfuzz import process
from rapidfuzz.distance import OSA

from agents.reasoners.builtin.prefill import odds as reader_odds
from agents.tools.base import Request
from hrassist.employees.fields import Field, Kind, fields
from hrassist.employees.linking.lexicon import groups_in, lexicon, phrase, runs
from hrassist.ml.encoders import optional
from hrassist.text import sentences, words

Choices = list[tuple[list[str], float]]

PROFILE = ["name", "employee_id", "position", "unit", "location", "manager"]
BALANCE, COLUMN, UNKNOWN = "balance", "column", "unknown"
MOST_CLASSES = 6
# How many times likelier a field is when its name stands in the question, and when a word of its name does.
NAMED, PARTLY_NAMED = 30, 10
# A column's weight grows by a factor of e with each such step in its name's similarity to the question.
SIMILARITY_STEP = 0.06
# The weight that "none of these columns" has: that of a column with these odds and this similarity.
UNLISTED_ODDS, UNRELATED = 0.02, 0.22
# From here up, the reader's odds count as a yes.
LIKELY = 0.5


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
    """The sentences that ask, without the names and values that pick people."""
    text = request.text
    for span in request.understood.marked("person", "is", "not"):
        text = text[: span.start] + " " * (span.end - span.start) + text[span.end :]
    parts = sentences.split_message(text) or [text]
    asking = " ".join([part for part in parts if part.endswith("?")] or parts[-1:])
    return " ".join(map(_respelled, asking.split()))


def _respelled(word: str) -> str:
    """A long word of a field's name, if this is one slip from it."""
    if len(word) < 8 or not word.isalpha():
        return word
    names = [part for name, meaning in lexicon().meanings.items() if meaning.kind == "field" for part in name]
    near = process.extractOne(word.lower(), names, scorer=OSA.distance, score_cutoff=1)
    return near[0] if near and near[1] else word


def class_of(field: Field) -> str:
    return BALANCE if field.kind == Kind.LEAVE else COLUMN if field.is_company_column else field.key


def of_class(request: Request, name: str, kinds: tuple[Kind, ...] = tuple(Kind)) -> Choices:
    """The company's fields that one of the reader's classes may stand for."""
    known = fields()
    if name in known:
        return [([name], 1)]
    if name == "all":
        return [(list(PROFILE), 1)]
    balances = [item.key for item in known.values() if item.kind == Kind.LEAVE]
    if name == "balances":
        return [(balances, 1)] if balances else []
    columns = [item for item in known.values() if class_of(item) in (BALANCE, COLUMN) and item.kind in kinds]
    own = [item for item in columns if class_of(item) == (BALANCE if name == BALANCE else COLUMN)]
    question = question_in(request)
    if name == UNKNOWN:
        # The reader cannot know what this company holds. But "holiday taken" is not the holiday balance.
        if held := [item.key for item in named_in(question) if item in own]:
            return [(held, 0.75)]
        if nearest := [item.key for item in named_in(question) if item.kind == Kind.LEAVE]:
            return [(nearest, 0.4)]
        return [([key], odds * 0.4) for key, odds in _by_meaning(request, question, own).items() if odds > LIKELY]
    for text in (question, request.text):
        sorts = set(groups_in(text, "leave")) if name == BALANCE else set()
        literal = [item for item in named_in(text) if item in columns]
        spelled = [item for item in own if item in literal or sorts & set(groups_in(item.header, "leave")[:1])]
        # Nor can it know which of a company's figures were imported as leave.
        if spelled := spelled or (literal if text == question else []):
            return [([item.key for item in spelled], 1)]
    if (kept := [key for key in _earlier(request) if known.get(key) in own]) and not words.content(question):
        return [(kept, 1)]
    found = _by_meaning(request, question, own if name == BALANCE and own else columns)
    if name == BALANCE and own and max(found.values()) < 0.8:
        # Every balance, under its own name, answers too, unless a sort of leave was named that the company lacks.
        is_lacking = groups_in(question, "leave") and all(groups_in(item.header, "leave") for item in own)
        if kinds == tuple(Kind) and request.understood.option("record.measure")[0] not in ("highest", "lowest"):
            return [(balances, 0.4 if is_lacking else 0.95)]
    return [([key], odds) for key, odds in found.items()]


def _by_meaning(request: Request, question: str, columns: list[Field]) -> dict[str, float]:
    """Joins the reader's odds for each column with how near its name is to the question, in words and in meaning."""
    said, earlier = set(words.content(question)), _earlier(request)
    names = [item.header.replace("_", " ") for item in columns]
    similarities = [UNRELATED] * len(columns)
    if columns and (embedder := optional.embedder()):
        vectors = embedder.queries([question, *names])
        similarities = list(vectors[1:] @ vectors[0])
    weights, most = {}, {}
    for item, name, similarity in zip(columns, names, similarities, strict=True):
        others = {word for other in names if other != name for word in words.content(other)}
        is_partly_named = bool(said & set(words.content(name)) - others) or item.key in earlier
        weights[item.key] = (
            max(request.understood.columns.get(item.key, 0), UNLISTED_ODDS)
            * exp((similarity - UNRELATED) / SIMILARITY_STEP)
            * (PARTLY_NAMED if is_partly_named else 1)
        )
        is_near = is_partly_named or similarity > 2 * UNRELATED
        most[item.key] = 1 if is_near else request.understood.columns.get(item.key, 0) + 0.3
    total = sum(weights.values()) + UNLISTED_ODDS
    return {key: min(weight / total, most[key]) for key, weight in weights.items()}


def _earlier(request: Request) -> list[str]:
    query = request.earlier.get("query", {})
    compared = [item["field"] for item in query.get("where", ()) if item.get("op", "is") != "is"]
    return query.get("fields") or list(filter(None, [query.get("order_by"), *compared]))


def wanted(request: Request, filtered: set[str], without_any: float) -> Choices:
    """Each set of fields that may be wanted, with its odds. What the records do not hold takes its share with it.

    `without_any` weighs the reading that names no field.
    """
    show = dict(sorted(_checked(request, filtered).items(), key=lambda item: -item[1])[:MOST_CLASSES])
    meanings = {name: of_class(request, name) for name in show}
    sets = {}
    for picks in product((True, False), repeat=len(show)):
        weight = prod(odds if is_in else 1 - odds for odds, is_in in zip(show.values(), picks, strict=True))
        names = tuple(name for name, is_in in zip(show, picks, strict=True) if is_in)
        sets[names] = weight * (1 if names else without_any)
    found = []
    for names, share in reader_odds.sharpened(sets).items():
        # The best of several poor guesses is still a poor one.
        leave = show.get(BALANCE, 0) + show.get("balances", 0)
        most = min((leave if name.startswith(BALANCE) else show[name] for name in names), default=1) + 0.15
        for parts in product(*(meanings[name] for name in names)):
            keys = list(dict.fromkeys(key for part, _ in parts for key in part))
            found.append((keys[:20], min(share, most) * prod(odds for _, odds in parts)))
    return [item for item in found if item[1] > 0.005]


def _checked(request: Request, filtered: set[str]) -> dict[str, float]:
    """The reader's odds, corrected: a field that is named outranks one that is only guessed."""
    show, question, known = dict(request.understood.show), question_in(request), fields()
    earlier = [known[key] for key in _earlier(request) if key in known]
    if earlier and request.understood.marked("person") and not words.content(question):
        # "And Ana?" asks the same again.
        return {"all": 1} if _earlier(request) == PROFILE else {class_of(item): 0.98 for item in earlier}
    grouped = request.understood.option("record.by")[0]
    # "Manager" and "name" more often say whose field is wanted.
    literal = [item for item in named_in(question) if item.key not in {*filtered, "manager", "name"}]
    literal = [item for item in literal if class_of(item) != grouped and item.kind != Kind.LEAVE]
    said_words = set(words.content(question))
    partly = [
        item for item in known.values() if item.is_company_column and said_words & set(words.content(item.header))
    ]
    meant = [
        key for key in groups_in(question, "field") if key not in {*filtered, grouped, *(item.key for item in literal)}
    ]
    for name in [*meant, *[COLUMN] * any(item.key in request.understood.columns for item in partly)]:
        odds = show.get(name, UNLISTED_ODDS)
        show[name] = odds * PARTLY_NAMED / (odds * PARTLY_NAMED + 1 - odds)
    for item in literal:
        # A header such as "Team" is also an everyday word, which the reader can tell.
        is_distinct = len(phrase(item.header)) > 1 or (not item.header.islower() and item.header in question[1:])
        is_backed = item.is_company_column and (is_distinct or item.key in request.understood.columns)
        odds = max(show.get(class_of(item), 0), 0.25 if is_backed else UNLISTED_ODDS / 2)
        show[class_of(item)] = odds * NAMED / (odds * NAMED + 1 - odds)
    if any(item.is_company_column and show[COLUMN] > LIKELY for item in literal):
        said = {class_of(item) for item in named_in(question)}
        is_alone = len(words.content(question)) <= sum(len(words.content(item.header)) for item in literal) + 1
        show = {
            name: odds * (1 if name in said else 0.1 if is_alone or name == UNKNOWN else 0.8)
            for name, odds in show.items()
        }
    return {name: odds for name, odds in show.items() if odds}
