"""Fits the weights of `policies.search.ranking`, by searching the held-out companies' handbooks as the product does."""

import io
import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from django.core.management import call_command
from django.db import transaction
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import logsumexp
from sklearn.linear_model import LogisticRegression

from policies.search import queries, ranking
from policies.search.index import current_index
from policies.search.ranking import Match, Signs
from training import companies, request_examples
from training.companies import Company
from training.messages import DISCURSIVE, Message

logger = logging.getLogger(__name__)

SCORE_SIGNS = ("reranker", "similarity", "words_in_passage", "names_row", "answered_before")
ODDS_SIGNS = ("reranker", "similarity", "lead")
# The odds are fitted on this many of each question's best passages.
RIVALS = 3
RIDGE = 0.02
# A question that the handbook does not answer counts this many times, since answering it is the costly mistake.
UNANSWERED_WEIGHT = 3
# The fictional handbooks keep related facts in one passage more than real ones do, where a follow-up often moves on.
MOST = {"answered_before": 1.5}


@dataclass(frozen=True)
class Search:
    question: str
    # The windows that the reranker read, and which of them answer.
    matches: list[Match]
    is_right: list[bool]
    # The rows of the passages that answer. Empty if the handbook does not.
    rows: set[int]


def of_companies(held_out: Sequence[Message], fictional: dict[str, Company]) -> list[Search]:
    """Every follow-up, plain question and question to a discursive handbook. The rest are many, and sampled."""
    chosen = [
        item
        for at, item in enumerate(held_out)
        if item.follows or item.source in DISCURSIVE or "plain" in item.place or at % 4 == 0
    ]
    own = {name: [message for message in chosen if message.source == name] for name in fictional}
    return [search for name, company in fictional.items() if own[name] for search in searches(own[name], company)]


def searches(messages: Sequence[Message], company: Company) -> Iterator[Search]:
    with transaction.atomic():
        call_command("import_policies", str(company.folder / "policies"), stdout=io.StringIO(), stderr=io.StringIO())
        index = current_index()
        allowed = np.ones(len(index.entries), dtype=np.bool_)
        every = [Match(row, *window, 0) for row in range(len(index.entries)) for window in index.windows(row)]
        texts = [ranking.text_of(index, match) for match in every]
        for message in messages:
            earlier = companies.answering(message.before.parts[-1], texts) if message.before else []
            for example in request_examples.of_message(message):
                if example.part is None or "lang" in example.part.options:
                    continue
                right = [every[at] for at in companies.answering(example.part, texts)]
                if right or example.part.label == "none":
                    query = queries.prepare(example.text, index, allowed, example.before if example.follows else "")
                    near = every[earlier[0]].row if earlier and example.follows else None
                    ranked = ranking.rank(index, query, allowed, near, wanted_rows=range(len(index.entries)))
                    matches = [match for match in ranked if match.signs]
                    is_right = [replace(match, score=0, odds=0) in right for match in matches]
                    yield Search(query.with_thread, matches, is_right, {match.row for match in right})
        transaction.set_rollback(True)


def fit(found: Sequence[Search], without: Sequence[str] = ()) -> dict[str, Signs]:
    score = _fit_score(found, [name for name in SCORE_SIGNS if name not in without])
    names = [name for name in ODDS_SIGNS if name not in without]
    rows = [
        ([signs[name] for name in names], is_right, 1 if search.rows else UNANSWERED_WEIGHT)
        for search in found
        for signs, is_right in _passages(search, score)[:RIVALS]
    ]
    fitted = LogisticRegression(C=10, max_iter=500).fit(*map(list, zip(*rows, strict=True)))
    odds = dict(zip([*names, "one"], [*fitted.coef_[0], *fitted.intercept_], strict=True))
    return {"score": score, "odds": {name: round(float(weight), 3) for name, weight in odds.items()}}


def _fit_score(found: Sequence[Search], names: Sequence[str]) -> Signs:
    """The weights under which the answering window is likeliest among those that were read."""
    useful = [search for search in found if any(search.is_right)]
    shape = (len(useful), max(len(search.matches) for search in useful))
    signs, (is_read, is_right) = np.zeros((*shape, len(names))), np.zeros((2, *shape))
    for at, search in enumerate(useful):
        count = len(search.matches)
        signs[at, :count] = [[match.signs[name] for name in names] for match in search.matches]
        is_read[at, :count], is_right[at, :count] = 1, search.is_right

    def loss(weights: NDArray[np.float64]) -> float:
        scores = signs @ weights
        surprise = logsumexp(scores, axis=1, b=is_read) - logsumexp(scores, axis=1, b=is_right)
        return float(surprise.sum() + RIDGE * weights @ weights)

    # No sign can count against a window, however the few examples of it fall.
    fitted = minimize(loss, np.zeros(len(names)), bounds=[(0, MOST.get(name)) for name in names])
    return dict(zip(names, fitted.x.round(3).tolist(), strict=True))


def _passages(search: Search, score: Signs) -> list[tuple[Signs, bool]]:
    matches = [replace(match, score=ranking.weighted(score, match.signs)) for match in search.matches]
    best = ranking.best_of_each_passage(sorted(matches, key=lambda match: -match.score))
    return [(signs, match.row in search.rows) for match, signs in zip(best, ranking.with_standing(best), strict=True)]


def report(found: Sequence[Search], weights: dict[str, Signs], wrong_share: float = 0.04) -> str:
    """How often the right passage leads, and how many questions can be answered at once with this share wrong."""
    ranked = [_passages(search, weights["score"]) for search in found]
    answerable = [passages for search, passages in zip(found, ranked, strict=True) if search.rows]
    first, three = (np.mean([any(right for _, right in passages[:n]) for passages in answerable]) for n in (1, 3))
    leaders = sorted(((ranking.weighted(weights["odds"], rows[0][0]), rows[0][1]) for rows in ranked), reverse=True)
    wrong = np.cumsum([not is_right for _, is_right in leaders])
    given = int(np.searchsorted(wrong, wrong_share * len(found), side="right"))
    at_once = sum(is_right for _, is_right in leaders[:given]) / len(answerable)
    return (
        f"{len(answerable)} answerable of {len(found)}: first {first:.1%}, in three {three:.1%}; "
        f"right at once {at_once:.1%} with {wrong_share:.0%} wrong, from log odds {leaders[given - 1][0]:.2f}"
    )
