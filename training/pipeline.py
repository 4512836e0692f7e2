"""The steps of a training run, and the recipe of each encoder."""

import json
import logging
import shutil
from collections.abc import Sequence
from pathlib import Path

from django.conf import settings
from django.core.management import call_command

from agents.oversight.sensitive import scoring
from hrassist.ml import encoders
from hrassist.ml.encoders import adapter
from policies.search import ranking
from policies.search.wordings import WEIGHTS_FILE as WORDINGS_FILE
from training import (
    calibration,
    companies,
    messages,
    reader_scores,
    request_reader,
    reranker,
    screen,
    screen_reader,
    wordings,
)
from training.companies import Company
from training.messages import Message
from training.screen_examples import is_for_the_screen, staff_names

logger = logging.getLogger(__name__)

SCREEN_READERS = {
    # It is twice as deep and serves only the screen, so it is shown less.
    "multilingual": screen_reader.Recipe(settings.MULTILINGUAL_MESSAGE_MODEL, rank=8, epochs=2, share_of_requests=0.1),
    "english": screen_reader.Recipe(settings.MESSAGE_MODEL, rank=16, epochs=3, share_of_requests=0.5),
}
REQUEST_READER = request_reader.Recipe(settings.REQUEST_MODEL, rank=32, epochs=6)
RERANKER = reranker.Recipe(settings.RERANKER_MODEL, rank=16, epochs=1)


def run(data: Path, work: Path, steps: Sequence[str]) -> None:
    everything, fictional = messages.load(data), companies.load(data)
    seen = [message for message in everything if not messages.is_held_out(message)]
    held_out = [message for message in everything if messages.is_held_out(message)]
    logger.info("%d messages to learn from, and %d held out", len(seen), len(held_out))
    if "screen" in steps:
        _screen(seen, held_out, staff_names(data), work)
    if "reader" in steps:
        unseen = [message for message in held_out if message.source == messages.GENERAL]
        taught = [*seen, *(message for message in held_out if message.source != messages.GENERAL)]
        _ship(request_reader.train(REQUEST_READER, taught, fictional, work), REQUEST_READER.model)
        logger.info("Reader: %s", reader_scores.report(encoders.request_reader(REQUEST_READER.model), unseen))
    if "reranker" in steps:
        _ship(reranker.train(RERANKER, seen, fictional, work), RERANKER.model)
    if "weights" in steps:
        _weights(held_out, fictional)


def _weights(held_out: Sequence[Message], fictional: dict[str, Company]) -> None:
    call_command("migrate", verbosity=0)
    found = calibration.of_companies(held_out, fictional)
    # Another embedding model's similarities are on a scale of their own.
    weights = {"usual": calibration.fit(found), "other": calibration.fit(found, without=["similarity"])}
    logger.info("Passages: %s", calibration.report(found, weights["usual"]))
    _write(ranking.WEIGHTS_FILE, weights)
    _write(WORDINGS_FILE, wordings.fit(held_out, fictional))


def _screen(seen: Sequence[Message], held_out: Sequence[Message], names: Sequence[str], work: Path) -> None:
    """Its files are replaced only at the end, since thresholds suit no other weights than their own."""
    trained = {kind: screen_reader.train(recipe, seen, names, work) for kind, recipe in SCREEN_READERS.items()}
    adapter.write(work / scoring.WORDS_FILE, {}, {"matter": screen.fit_words(seen, names)})
    words = adapter.heads(work / scoring.WORDS_FILE)["matter"]
    logger.info("The screen, by words alone:")
    thresholds = {"words": screen.calibrate(None, words, held_out)}
    for kind, file in trained.items():
        logger.info("The screen, with the %s reader:", kind)
        if kind == "english":
            served = [message for message in held_out if not message.is_foreign]
        else:
            # There are too few foreign look-alikes to place a threshold by, so the English ones count too.
            served = [message for message in held_out if message.is_foreign or is_for_the_screen(message)]
        base, _ = adapter.split(SCREEN_READERS[kind].model)
        thresholds[kind] = screen.calibrate(encoders.message_reader(f"{base}+{file}"), words, served)
    for kind, file in trained.items():
        _ship(file, SCREEN_READERS[kind].model)
    shutil.copyfile(work / scoring.WORDS_FILE, scoring.LEARNED / scoring.WORDS_FILE)
    _write(scoring.LEARNED / scoring.THRESHOLDS_FILE, {kind: pair._asdict() for kind, pair in thresholds.items()})


def _ship(file: Path, model: str) -> None:
    _, shipped = adapter.split(model)
    assert shipped
    shutil.copyfile(file, shipped)


def _write(path: Path, value: object) -> None:
    path.write_text(f"{json.dumps(value, indent=2)}\n", "utf-8")
