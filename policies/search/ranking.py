"""Ranks windows of text: vectors and keywords make a shortlist, and the reranker reads it.

`python -m training` fits the weights in `weights.json`, on companies that the encoders were not trained on.
"""

import json
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import numpy as np
from django.conf import settings
from numpy.typing import NDArray
from scipy.special import expit

from hrassist.ml.encoders import optional
from policies.passages import embeddings
from policies.passages.chunking import embedded_text
from policies.search import queries, shapes, vectors
from policies.search.index import Index
from policies.search.queries import Query

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
CANDIDATES = 100
RERANKED = 12
# Of those, this many are read at once. The others follow a few at a time, while this logit would put them first.
READ_FIRST, READ_NEXT, HIGH_LOGIT = 4, 2, 6.5
# A window that was not read still counts as a rival, with this logit, or stopping early would make the best look surer.
SKIPPED_LOGIT = -3.0
# This many of the best keyword matches are reranked, however distant their vectors.
KEYWORD_PLACES = 2
RERANKER_TOKENS = 192
SHORTLIST_KEYWORDS = 0.007
MAX_LEAD = 5.0
# Added to the score of a window that answers and is meant for the asker's location.
OWN_LOCATION = 3.0
# Taken off the log odds when another embedding model made the shortlist, since nothing was measured with it.
CAUTION = 0.5
# With keywords alone, a passage has to have nearly all of the question's words.
KEYWORD_COVERAGE = (0.4, 0.9)

Signs = dict[str, float]


@dataclass(frozen=True)
class Match:
    """A window, `index.entries[row].text[start:end]`."""

    row: int
    start: int
    end: int
    score: float
    # That its passage answers the question.
    odds: float = 0.0
    # What the score was made of. Empty if the reranker did not read this window.
    signs: Signs = field(default_factory=dict, compare=False)


def rank(
    index: Index,
    query: Query,
    allowed: NDArray[np.bool_],
    earlier_row: int | None = None,
    location: Callable[[int], int] = lambda row: 0,
    wanted_rows: Container[int | None] = (),
) -> list[Match]:
    """Best first, the reranked ones ahead of the rest. `earlier_row` answered the question that this one follows.

    The shortlisted windows of `wanted_rows` are read even if they have no hope of coming first.
    """
    if (reranker := optional.reranker()) is None:
        return by_keywords(index, query, allowed)
    by_keyword = index.keywords.best(query.keywords, allowed, CANDIDATES)
    is_usual, similarities = _similarities(index, query, allowed)
    floor, weights = min(similarities.values(), default=0.0), _weights()["usual" if is_usual else "other"]
    seen: dict[vectors.Place, Match] = {}

    def scored(place: vectors.Place, logit: float) -> Match:
        row, number = place
        entry, (start, end) = index.entries[row], index.windows(row)[number]
        signs = {
            "reranker": logit,
            "similarity": similarities.get(place, floor),
            "words_in_passage": query.coverage(entry.full_text),
            "names_row": any(shapes.names_row(query.text, line) for line in entry.text[start:end].split("\n")),
            "answered_before": row == earlier_row,
        }
        score = weighted(weights["score"], signs) + OWN_LOCATION * location(row) * (logit > 0)
        return Match(row, start, end, score, signs=signs)

    def read(places: Iterable[vectors.Place]) -> None:
        new = [place for place in places if place not in seen]
        texts = [text_of(index, Match(row, *index.windows(row)[number], 0)) for row, number in new]
        logits = reranker.scores(query.with_thread, texts, RERANKER_TOKENS).tolist()
        seen.update({place: scored(place, logit) for place, logit in zip(new, logits, strict=True)})

    def windows_of(row: int) -> list[vectors.Place]:
        return [(row, number) for number in range(len(index.windows(row)))]

    def promise(place: vectors.Place) -> float:
        return similarities.get(place, floor) + SHORTLIST_KEYWORDS * min(by_keyword.get(place[0], 0), 20)

    keyword_rows = list(by_keyword)[: KEYWORD_PLACES if similarities else RERANKED]
    nearest = sorted(similarities, key=lambda place: -promise(place))
    shortlist = list(dict.fromkeys([*((row, _window_by_words(index, query, row)) for row in keyword_rows), *nearest]))
    hopes = {place: scored(place, HIGH_LOGIT).score for place in shortlist[:RERANKED]}
    shortlist = sorted(hopes, key=lambda place: -hopes[place])
    # With another model's similarities, the other signs say too little about which windows to leave out.
    first = shortlist[:READ_FIRST] if is_usual else shortlist
    earlier = windows_of(earlier_row) if earlier_row is not None and allowed[earlier_row] else []
    read(dict.fromkeys([*first, *earlier, *(place for place in shortlist if place[0] in wanted_rows)]))
    if not seen:
        return []
    for at in range(len(first), len(shortlist), READ_NEXT):
        to_beat = max(match.score for match in seen.values())
        read(place for place in shortlist[at : at + READ_NEXT] if hopes[place] > to_beat)
    # The figure or the exception may be in a window of the best passage that was not read.
    read(windows_of(_best_first(seen.values())[0].row))
    ranked = _best_first(seen.values())
    skipped = [scored(place, SKIPPED_LOGIT) for place in shortlist if place not in seen]
    best = best_of_each_passage([*ranked, *skipped])
    odds = {
        match.row: float(expit(weighted(weights["odds"], signs) - CAUTION * (not is_usual)))
        for match, signs in zip(best, with_standing(best), strict=True)
    }
    unread = sorted({*nearest, *shortlist} - seen.keys(), key=lambda place: (-promise(place), place))
    return [
        *(replace(match, odds=odds[match.row]) for match in ranked),
        *(Match(row, *index.windows(row)[at], ranked[-1].score - 2 + min(promise((row, at)), 1)) for row, at in unread),
    ]


def with_standing(passages: list[Match]) -> list[Signs]:
    """Each passage's signs, with how far it leads all its rivals together."""
    scores, signs = [match.score for match in passages], []
    for at, match in enumerate(passages):
        lead = match.score - np.logaddexp.reduce([match.score - MAX_LEAD, *scores[:at], *scores[at + 1 :]])
        signs.append(match.signs | {"lead": float(lead), "one": 1})
    return signs


def weighted(weights: Signs, signs: Signs) -> float:
    return sum(weight * signs[name] for name, weight in weights.items())


def best_of_each_passage(matches: Iterable[Match]) -> list[Match]:
    best: dict[int, Match] = {}
    for match in matches:
        best.setdefault(match.row, match)
    return list(best.values())


def by_keywords(index: Index, query: Query, allowed: NDArray[np.bool_]) -> list[Match]:
    """The ranking without any model."""
    scores = index.keywords.best(query.keywords, allowed, CANDIDATES // 2)
    matches = [Match(row, *index.windows(row)[_window_by_words(index, query, row)], scores[row]) for row in scores]
    coverages = (query.coverage(text_of(index, match)) for match in matches)
    odds = np.interp(list(coverages), KEYWORD_COVERAGE, (0, 1)).tolist()
    return [
        replace(match, odds=own if at == 0 else own / 2)
        for at, (match, own) in enumerate(zip(matches, odds, strict=True))
    ]


def warm_up(index: Index) -> None:
    everything = np.ones(len(index.entries), dtype=np.bool_)
    rank(index, queries.prepare(f"{index.entries[0].title} mispeled", index, everything), everything)


def text_of(index: Index, match: Match) -> str:
    entry = index.entries[match.row]
    return embedded_text(entry.title, entry.headings, entry.text[match.start : match.end])


@cache
def _weights() -> dict[str, dict[str, Signs]]:
    return dict(json.loads(WEIGHTS_FILE.read_text("utf-8")))


def _best_first(matches: Iterable[Match]) -> list[Match]:
    return sorted(matches, key=lambda match: -match.score)


def _similarities(index: Index, query: Query, allowed: NDArray[np.bool_]) -> tuple[bool, dict[vectors.Place, float]]:
    """Whether the usual models made them, and the nearest windows."""
    # A remote embedder can fail at any call.
    model = embeddings.active()
    if model is None or (found := optional.attempt(lambda: model.embedder.queries([query.with_thread]))) is None:
        return False, {}
    # The request reader has learned where answers lie in the usual model's space, so no passage is embedded anew.
    reader = optional.request_reader() if model.name == settings.BASE_ENCODER else None
    vector = (found[0] + reader.read(query.text, query.before).vector) / 2 if reader else found[0]
    return bool(reader), vectors.nearest(index, model.name, vector, allowed, CANDIDATES)


def _window_by_words(index: Index, query: Query, row: int) -> int:
    text = index.entries[row].text
    return int(np.argmax([query.coverage(text[start:end]) for start, end in index.windows(row)]))
