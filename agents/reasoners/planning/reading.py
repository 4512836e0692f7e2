"""Turns what the request reader says of a message into its parts, and an `Understanding` of each."""

from itertools import groupby, pairwise

from scipy.special import softmax

from agents.core.understanding import Span, Understanding
from hrassist.employees.fields import Kind, fields
from hrassist.ml.encoders import optional
from hrassist.ml.encoders.requests import Tagged
from hrassist.text import languages
from policies.search.multilingual import filipino

# Odds below this are not kept.
NEGLIGIBLE = 0.02
EVEN = 0.5
# The odds that a cut needs where no punctuation stands before it.
WITHIN_A_CLAUSE = 0.75


def split(message: str, before: str) -> list[str]:
    reader = optional.request_reader()
    return parts_of(message, reader.read(message, before)) if reader else [message]


def parts_of(message: str, tagged: Tagged) -> list[str]:
    classes, odds = tagged.of_tokens("begins")
    starts = [0]
    for token, row in zip(tagged.tokens, odds, strict=True):
        is_word_start = not message[token.start - 1 : token.start].isalnum()
        # The reader may mark two neighbouring words, as in "and also". Only the first part can be a single word.
        is_apart = len(message[starts[-1] : token.start].split()) >= min(len(starts), 2)
        needed = WITHIN_A_CLAUSE if message[: token.start].rstrip(" ")[-1:].isalnum() else EVEN
        if row[classes.index("part")] > needed and is_word_start and is_apart:
            starts.append(token.start)
    return [message[start:end].strip() for start, end in pairwise([*starts, len(message)])]


def leans(text: str, before: str) -> bool:
    reader = optional.request_reader()
    return bool(before and reader and reader.read(text, before).odds("follows")["yes"] > EVEN)


def understand(text: str, before: str) -> Understanding:
    """`before` is empty unless the text leans on it."""
    if (reader := optional.request_reader()) is None:
        return Understanding()
    spans = spans_of(text, reader.read(text, before))
    # No encoder knows Filipino, so its meaning is read from a rough translation.
    tagged = reader.read(*(_readable(words) for words in (text, before)))
    labels = _kept(_with_second_opinion(tagged.odds("label"), text, before))
    options = {head: _kept(tagged.odds(head)) for head in reader.heads if head.partition(".")[0] in labels}
    if labels.keys() & {"sum", "eligible"}:
        options["record.via"] = _kept(tagged.odds("record.via"))  # They may be for "my manager" too.
    understood = Understanding(labels=labels, options=options, spans=spans)
    own = [field for field in fields().values() if field.kind == Kind.LEAVE or field.is_company_column]
    if "record" in labels:
        understood.show = _kept(tagged.odds("show"))
    if own and (embedder := optional.embedder()):
        odds = tagged.of_columns(embedder.queries([field.header for field in own]))
        understood.columns = _kept({field.key: value for field, value in zip(own, odds, strict=True)})
    return understood


def _readable(text: str) -> str:
    return filipino.to_english(text) if text and languages.detect(text) == languages.FILIPINO else text


def _with_second_opinion(labels: dict[str, float], text: str, before: str) -> dict[str, float]:
    """The request reader knows only the commonest words of other languages, so the screen's reader is heard too."""
    is_foreign = languages.detect(text) not in (languages.ENGLISH, languages.FILIPINO)
    if not is_foreign or before or (reader := optional.multilingual_message_reader()) is None:
        return labels
    logits = reader.read(text)["label"]
    weights = dict(zip(logits, softmax(list(logits.values())).tolist(), strict=True))
    weights["policy"] += weights.pop("none")
    return {label: (odds + weights.get(label, 0)) / 2 for label, odds in labels.items()}


def spans_of(text: str, tagged: Tagged) -> list[Span]:
    (roles, of_role), (names, of_field), (_, begins) = map(tagged.of_tokens, ("role", "field", "begins"))
    # For each token: its role, and the number of its span. The pieces of one word stay together.
    places: list[tuple[int, int]] = []
    for at, token in enumerate(tagged.tokens):
        role = int(of_role[at].argmax())
        if places and text[token.start - 1 : token.start + 1].isalnum():
            places.append(places[-1])
        else:
            is_continued = places and places[-1][0] == role and begins[at][0] < EVEN
            places.append(places[-1] if is_continued else (role, at))
    spans = []
    for (role, _first), group in groupby(enumerate(places), key=lambda item: item[1]):
        if roles[role]:
            rows = [at for at, _place in group]
            start, end = tagged.tokens[rows[0]].start, tagged.tokens[rows[-1]].end
            odds, field = round(float(of_role[rows, role].mean()), 3), names[int(of_field[rows].sum(axis=0).argmax())]
            spans.append(Span(role=roles[role], words=text[start:end], start=start, end=end, odds=odds, field=field))
    return spans


def _kept(odds: dict[str, float]) -> dict[str, float]:
    return {name: round(value, 3) for name, value in odds.items() if value >= NEGLIGIBLE}
