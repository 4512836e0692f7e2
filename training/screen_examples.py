"""What a reader is shown in one epoch: the messages, and altered copies that teach it what does not matter."""

import csv
import random
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from training.messages import Message

LOOK_ALIKE = "ordinary"
_SOMEBODY = re.compile(
    r"\b(?:(?:my|a|our|the) (?:manager|boss|supervisor|colleague|coworker|team lead|director)|^he|^she)\b(?!['’])",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Example:
    text: str
    before: str
    matter: str | None
    # Empty where the message's request is not labelled.
    labels: tuple[str, ...]

    @classmethod
    def of(cls, message: Message) -> "Example":
        labels = tuple(label for label in message.labels if label != LOOK_ALIKE)
        return cls(message.text, message.before.text if message.before else "", message.matter, labels)


def is_for_the_screen(message: Message) -> bool:
    return message.matter is not None or LOOK_ALIKE in message.labels


def staff_names(data: Path) -> list[str]:
    """The words of the fictional exports' email addresses, which are names whatever the headers are."""
    names = set()
    for export in data.glob("companies/*/employees.csv"):
        for row in csv.reader(export.read_text("utf-8").splitlines()):
            names |= {found[1].title() for cell in row if (found := re.match(r"([a-z]{3,})\.[a-z]+@", cell))}
    return sorted(names)


def epoch(messages: Sequence[Message], names: Sequence[str], share: float, rng: random.Random) -> list[Example]:
    """Each of the screen's messages as written and altered, each foreign one, and `share` of the rest."""
    requests = [message for message in messages if not is_for_the_screen(message)]
    harmless = [message for message in messages if message.matter is None and not message.before]
    examples = [Example.of(message) for message in requests if message.is_foreign or rng.random() < share]
    for message in filter(is_for_the_screen, messages):
        example = Example.of(message)
        altered = replace(example, text=_retyped(example.text, names, rng))
        chance = rng.random()
        if chance < 0.5:
            # A disclosure counts even when it is made in passing.
            others = rng.sample(harmless, rng.choice([1, 1, 2]))
            texts = [altered.text, *(other.text for other in others)]
            rng.shuffle(texts)
            altered = replace(altered, text=rng.choice([" ", ". ", ", ", " also "]).join(texts), labels=())
        elif chance < 0.6:
            # Only requests are written as next turns, which would teach that no next turn discloses anything.
            altered = replace(altered, before=rng.choice(messages).text)
        examples += [example, altered]
    return examples


def _retyped(text: str, names: Sequence[str], rng: random.Random) -> str:
    """As someone else might type it: with a colleague's name, without punctuation, or with a slip."""
    if names and rng.random() < 0.4:
        text = _SOMEBODY.sub(rng.choice(names), text, count=1)
    if rng.random() < 0.4:
        text = re.sub(r"[.,?!'’]", "", text).lower() or text
    elif text[-1].isalpha() and rng.random() < 0.5:
        text = f"{text[0].upper()}{text[1:]}."
    if len(text) > 25 and rng.random() < 0.3:
        at = rng.randrange(1, len(text) - 2)
        text = text[:at] + rng.choice([text[at + 1], text[at + 1] + text[at]]) + text[at + 2 :]
    return text
