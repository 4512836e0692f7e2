"""Fits the weights of `policies.search.wordings`.

Two messages that one sentence of a handbook answers are paraphrases, and the nearest other messages are near misses.
`data/approved.txt` adds questions as HR would write them, with near misses that differ in a word or two.
"""

import logging
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.model_selection import GroupKFold

from hrassist.text import sentences
from policies.search import wordings
from policies.search.wordings import Models, Signs, Thing
from training import companies as handbooks
from training.companies import Company
from training.messages import DATA, Message, Part

logger = logging.getLogger(__name__)

OF_WORDING = ("reader_similarity", "same_label", "strangest_asked", "strangest_known", "same_figures")
SIGNS = {
    "wording": OF_WORDING,
    "answer": (*OF_WORDING, "nothing_swapped", "reader_text", "reranker_both", "reranker_text"),
    "service": ("service_label", "text_similarity", "reader_text", "reranker_both"),
}
# For each company: the sentences that stand in for approved answers, and the messages that want no service.
ANSWERS, OTHER_MESSAGES = 15, 25
# Which of the other messages are shown beside each answer, by their nearness. Most in real use are the far kind.
MISSES = (0, 1, 4, 8, 14, 22)
# A message with one of these labels may well be served by a service too, so it is no near miss.
ERRANDS = ("service", "letter", "details", "forbidden")
RIDGE = 1.5


class Pair(NamedTuple):
    message: str
    thing: Thing
    is_right: bool


def fit(held_out_messages: Sequence[Message], companies: dict[str, Company]) -> dict[str, Signs]:
    found, rng = wordings.models(), random.Random(0)
    assert found, "The encoders are needed."
    answers, services = list(written(found)), list[Pair]()
    for name, company in companies.items():
        alone = [message for message in held_out_messages if message.source == name and not message.follows]
        if parts := [message.parts[0] for message in alone if len(message.parts) == 1 and not message.is_foreign]:
            answers += _answers(found, parts, company, rng)
            services += _services(found, parts, company, rng) if company.services else ()
    of_kind = {"answer": answers, "service": services, "wording": answers}
    return {kind: _regression(found, kind, pairs) for kind, pairs in of_kind.items()}


def written(found: Models) -> Iterator[Pair]:
    """Each paraphrase is also a near miss of the other answers that would be read for it."""
    lines = [line for line in (DATA / "approved.txt").read_text("utf-8").splitlines() if line and line[0] != "#"]
    entries = [lines[at : at + 3] for at in range(0, len(lines), 3)]
    things = [Thing((question,), text) for question, text in (entry[0].split(" | ") for entry in entries)]
    for thing, (_head, same, other) in zip(things, entries, strict=True):
        paraphrases, misses = (line[2:].split(" | ") for line in (same, other))
        yield from (Pair(message, thing, message in paraphrases) for message in (*paraphrases, *misses))
        rivals = [things[at] for at in wordings.nearest(found, paraphrases[0], things) if things[at] != thing]
        yield from (Pair(paraphrases[0], rival, False) for rival in rivals)


def _answers(found: Models, parts: Sequence[Part], company: Company, rng: random.Random) -> Iterator[Pair]:
    texts = [item.text for window in company.windows for item in sentences.split(window.text.partition("\n")[2])]
    asking = defaultdict(list)
    for part in parts:
        if part.label == "policy" and (places := handbooks.answering(part, texts)):
            asking[places[0]].append(part.text)
    shared = [place for place, messages in asking.items() if len(messages) > 1]
    vectors = found.embedder.queries([part.text for part in parts])
    for place in rng.sample(shared, min(ANSWERS, len(shared))):
        question, *same = rng.sample(asking[place], len(asking[place]))
        thing = Thing((question,), texts[place])
        yield from (Pair(message, thing, True) for message in same)
        near = (parts[at] for at in np.argsort(-(vectors @ found.embedder.queries([question])[0]))[: max(MISSES) + 8])
        misses = [part.text for part in near if place not in handbooks.answering(part, texts)]
        yield from (Pair(message, thing, False) for at, message in enumerate(misses) if at in MISSES)


def _services(found: Models, parts: Sequence[Part], company: Company, rng: random.Random) -> Iterator[Pair]:
    things = [Thing((name,), description) for name, description in company.services.items()]
    others = [part for part in parts if part.label not in ERRANDS]
    vectors = found.embedder.queries([text for thing in things for text in (*thing.wordings, thing.text)])
    others.sort(key=lambda part: -(vectors @ found.embedder.queries([part.text])[0]).max())
    chosen = [*others[:OTHER_MESSAGES], *rng.sample(others[OTHER_MESSAGES:], OTHER_MESSAGES)]
    for part in (*(part for part in parts if part.label == "service"), *chosen):
        for thing in (things[at] for at in wordings.nearest(found, part.text, things)):
            yield Pair(part.text, thing, part.label == "service" and part.phrases == thing.wordings)


def _regression(found: Models, kind: str, pairs: Sequence[Pair]) -> Signs:
    things = (Thing(pair.thing.wordings) if kind == "wording" else pair.thing for pair in pairs)
    rows = (wordings.signs(found, pair.message, thing) for pair, thing in zip(pairs, things, strict=True))
    names, is_right = [*SIGNS[kind], "one"], np.array([pair.is_right for pair in pairs])
    table, odds = np.array([[row[name]() for name in names] for row in rows]), np.zeros(len(pairs))
    for seen, unseen in GroupKFold(5).split(table, groups=[pair.thing.text for pair in pairs]):
        odds[unseen] = expit(table[unseen] @ _weights(table[seen], is_right[seen]))
    for least in (0.12, 0.35, 0.62):
        right, wrong = (f"{(odds[side] >= least).sum()} of {side.sum()}" for side in (is_right, ~is_right))
        logger.info("Wordings, %s, from odds of %.2f: %s right ones, and %s others", kind, least, right, wrong)
    return dict(zip(names, _weights(table, is_right).round(3).tolist(), strict=True))


def _weights(table: NDArray[np.float64], is_right: NDArray[np.bool_]) -> NDArray[np.float64]:
    """The last column is the constant. No other weight is negative, or near misses would teach that alike is bad."""
    scale, sign = np.append(table[:, :-1].std(axis=0), 1), np.where(is_right, 1, -1)

    def loss(weights: NDArray[np.float64]) -> float:
        return float(np.logaddexp(0, -sign * (table / scale @ weights)).sum() + RIDGE * weights[:-1] @ weights[:-1])

    bounds = [*[(0, None)] * (len(scale) - 1), (None, None)]
    return np.asarray(minimize(loss, np.zeros(len(scale)), bounds=bounds).x / scale)
