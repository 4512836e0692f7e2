"""The steps of a training run, and the recipe of each reader."""

import json
import logging
import shutil
from pathlib import Path

from django.conf import settings

from agents.oversight.sensitive import scoring
from hrassist.ml import encoders
from hrassist.ml.encoders import adapter
from training import examples, messages, reader, screen

logger = logging.getLogger(__name__)

RECIPES = {
    # It is twice as deep and serves only the screen, so it is shown less.
    "multilingual": reader.Recipe(settings.MULTILINGUAL_MESSAGE_MODEL, rank=8, epochs=2, share_of_requests=0.1),
    "english": reader.Recipe(settings.MESSAGE_MODEL, rank=16, epochs=3, share_of_requests=0.5),
}


def run(data: Path, work: Path) -> None:
    """The package's files are replaced only at the end, since thresholds suit no other weights than their own."""
    everything, names = messages.load(data), examples.staff_names(data)
    seen = [message for message in everything if not messages.is_held_out(message)]
    held_out = [message for message in everything if messages.is_held_out(message)]
    logger.info("%d messages to learn from, and %d held out", len(seen), len(held_out))
    trained = {kind: reader.train(recipe, seen, names, work) for kind, recipe in RECIPES.items()}

    adapter.write(work / scoring.WORDS_FILE, {}, {"matter": screen.fit_words(seen, names)})
    words = adapter.heads(work / scoring.WORDS_FILE)["matter"]
    logger.info("Words alone:")
    thresholds = {"words": screen.calibrate(None, words, held_out)}
    results = {scoring.LEARNED / scoring.WORDS_FILE: work / scoring.WORDS_FILE}
    for kind, file in trained.items():
        base, shipped = adapter.split(RECIPES[kind].model)
        assert shipped
        results[shipped] = file
        converted = encoders.message_reader(f"{base}+{file}")
        logger.info("The %s reader:", kind)
        if kind == "english":
            served = [message for message in held_out if not message.is_foreign]
            screen.log_label_accuracy(converted, served)
        else:
            # There are too few foreign look-alikes to place a threshold by, so the English ones count too.
            served = [message for message in held_out if message.is_foreign or examples.is_for_the_screen(message)]
        thresholds[kind] = screen.calibrate(converted, words, served)

    for target, source in results.items():
        shutil.copyfile(source, target)
    stored = json.dumps({kind: pair._asdict() for kind, pair in thresholds.items()}, indent=2)
    (scoring.LEARNED / scoring.THRESHOLDS_FILE).write_text(f"{stored}\n", "utf-8")
