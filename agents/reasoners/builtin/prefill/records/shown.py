"""Which fields a question wants: the reader's odds, checked against the names that stand in the text."""

from itertools import product
from math import prod

from agents.tools.base import Request
from hrassist.employees.fields import Field, Kind, fields
from hrassist.employees.linking.lexicon import groups_in, phrase, runs
from hrassist.text import words

Choices = list[tuple[list[str], float]]

PROFILE = ["name", "employee_id", "position", "unit", "location", "manager"]
BALANCE, COLUMN, UNKNOWN = "balance", "column", "unknown"
MOST_CLASSES = 6
# The share that goes to a column whose name stands in the text, against a field that the reader only guesses.
LITERAL = 0.75
# Its share where it may well be background.
BESIDE = 0.15
# From here up, the reader's odds for a column count as a yes.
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


def of_class(request: Request, name: str, kinds: tuple[Kind, ...] = tuple(Kind)) -> Choices:
    """The company's fields that one of the reader's classes may stand for."""
    known = fields()
    if name in known:
        return [([name], 1)]
    if name == "all":
        return [(list(PROFILE), 1)]
    balances = [item for item in known.values() if item.kind == Kind.LEAVE]
    if name == "balances":
        return [([item.key for item in balances], 1)] if balances else []
    columns = [item for item in known.values() if item.is_company_column]
    # The reader cannot know which of a company's figures were imported as leave, nor what the company holds.
    own = [item for item in (balances if name == BALANCE else columns) if item.kind in kinds]
    other = [item for item in (columns if name == BALANCE else balances) if item.kind in kinds]
    odds, literal = request.understood.columns, named_in(request.text)
    sorts = set(groups_in(request.text, "leave")) if name == BALANCE else set()
    spelled = [item for item in own if item in literal or sorts & set(groups_in(item.header, "leave")[:1])]
    if name == UNKNOWN:
        # "Holiday taken" is not the holiday balance, which is only the nearest thing.
        nearest = [([item.key], 0.1) for item in other if item in literal]
        guessed = [([item.key], odds[item.key] * LIKELY) for item in own if odds.get(item.key, 0) > LIKELY]
        return [([item.key for item in spelled], LITERAL)] if spelled else guessed or nearest
    if spelled := spelled or [item for item in other if item in literal]:
        backed = [item for item in spelled if odds.get(item.key, 0) > LIKELY / 2 or item in literal]
        return [([item.key for item in backed or spelled], 1)]
    earlier = request.earlier.get("query", {})
    before = [
        *earlier.get("fields", ()),
        earlier.get("order_by"),
        *(item["field"] for item in earlier.get("where", ())),
    ]
    said = set(words.content(request.text)) - set(words.content("leave balance days hours left number"))
    weights = {item.key: odds.get(item.key, 0) for item in (*own, *other)}
    for item in own:
        if said & set(words.content(item.header)) or (item.key in before and not sorts):
            weights[item.key] += LIKELY
    total = sum(weights.values())
    if name == BALANCE and own and max(weights.values()) < LIKELY:
        # Every balance, under its own name, answers too, unless a sort of leave was named that the company lacks.
        return [([item.key for item in own], LIKELY if sorts else 0.9)]
    return [([key], weight / max(total, LITERAL)) for key, weight in weights.items() if weight]


def wanted(request: Request, filtered: set[str], *, needs_one: bool) -> Choices:
    """Each set of fields that may be wanted, with its odds. What the records do not hold takes its share with it."""
    show = dict(sorted(request.understood.show.items(), key=lambda item: -item[1])[:MOST_CLASSES])
    meanings = {name: of_class(request, name) for name in show}
    sets = [
        ([name for name, is_in in zip(show, picks, strict=True) if is_in], weight)
        for picks in product((True, False), repeat=len(show))
        if (weight := prod(odds if is_in else 1 - odds for odds, is_in in zip(show.values(), picks, strict=True)))
    ]
    sets = [(names, weight * (0.1 if needs_one and not names else 1)) for names, weight in sets]
    total, found = sum(weight for _, weight in sets), []
    for names, weight in sets:
        for parts in product(*(meanings[name] for name in names)):
            keys = list(dict.fromkeys(key for part, _ in parts for key in part))
            found.append((keys[:20], weight / total * prod(odds for _, odds in parts)))
    return _with_literal(request, [item for item in found if item[1] > 0.005], filtered, needs_one)


def _with_literal(request: Request, found: Choices, filtered: set[str], needs_one: bool) -> Choices:
    """A column of the company's own that is named outranks a field that is only guessed."""
    literal = named_in(request.text)
    spans = {word for span in request.understood.spans for word in phrase(span.words)}
    columns = [
        item.key
        for item in literal
        if item.is_company_column and item.key not in filtered and not set(phrase(item.header)) <= spans
    ]
    checked = []
    for keys, odds in found:
        if not columns or set(columns) & set(keys):
            checked.append((keys, odds))
            continue
        is_guess = (keys or needs_one) and not any(item.key in keys for item in literal)
        # A header such as "Team" is also an everyday word, which the reader can tell.
        headers = [fields()[key].header for key in columns]
        is_meant = any(len(phrase(header)) > 1 or header in request.text[1:] for header in headers)
        is_meant |= not request.understood.columns.keys().isdisjoint(columns)
        is_guess = is_guess and not any(request.understood.columns.get(key, 0) > LIKELY for key in keys)
        share = LITERAL if is_guess and is_meant else BESIDE
        checked += [(columns if is_guess else [*keys, *columns][:20], odds * share), (keys, odds * (1 - share))]
    return checked
