"""How well a request reader reads messages that it was not trained on."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from agents.reasoners.planning import reading
from hrassist.ml.encoders import RequestReader
from training import request_examples
from training.messages import Message
from training.screen_examples import is_for_the_screen


def report(reader: RequestReader, held_out: Sequence[Message]) -> str:
    right: dict[str, list[bool]] = defaultdict(list)
    for message in held_out:
        for example in () if is_for_the_screen(message) else request_examples.of_message(message):
            tagged = reader.read(example.text, example.before)
            if example.before and example.follows is not None:
                right["follows"].append((tagged.odds("follows")["yes"] > reading.EVEN) == example.follows)
            if example.text == message.text:
                kind = "splits" if example.part is None else "left whole"
                right[kind].append(len(reading.parts_of(example.text, tagged)) == len(message.parts))
            if (part := example.part) is None:
                continue
            label, odds = request_examples.label_of(part), tagged.odds("label")
            right["foreign label" if "lang" in part.options else "label"].append(_best(odds) == label)
            if options := [head for head in reader.heads if head.startswith(f"{label}.") and head != "record.by"]:
                said = (_best(tagged.odds(head)) == part.options.get(head.partition(".")[2], "") for head in options)
                right["all options"].append(all(said))
            if part.spans:
                spans = [(span.role, span.words) for span in reading.spans_of(part.text, tagged)]
                right["all spans"].append(spans == [(span.role, span.words) for span in part.spans])
    return ", ".join(f"{name} {np.mean(values):.1%} of {len(values)}" for name, values in sorted(right.items()))


def _best(odds: dict[str, float]) -> str:
    return max(odds, key=odds.__getitem__)
