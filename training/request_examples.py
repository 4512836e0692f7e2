"""What the request reader is shown in one epoch: each part of each message, and altered copies."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from training.messages import Message, Part, Span
from training.screen_examples import is_for_the_screen

# First turns that are shown after an unrelated message, and pairs of them that are joined into one message.
SHARE_AFTER_ANOTHER = 0.12
SHARE_JOINED = 0.03
SHARE_RETYPED = 0.3
# Each epoch shows this share of the English policy questions, which far outnumber the rest.
SHARE_OF_POLICY = 0.6
# A message with a span of a role that has fewer examples than this is shown twice.
FEW = 120
JOINS = (" and ", " also ", ", and ", " Also, ", " btw ", " oh and ", " plus ")


@dataclass(frozen=True)
class Example:
    source: str
    text: str
    before: str = ""
    # Whether it leans on `before`. None where nobody said.
    follows: bool | None = False
    # None for a message of several parts, which teaches only where they begin.
    part: Part | None = None
    part_starts: tuple[int, ...] = ()


def label_of(part: Part) -> str:
    """Whether a handbook answers a question does not show in the question."""
    return "policy" if part.label == "none" else part.label


def thread(message: Message) -> str:
    """What a next turn is read with: this message, and the one that it followed up on. The product does the same."""
    first = message
    while first.before and first.follows:
        first = first.before
    last = message.parts[-1].text
    return last if first is message else f"{last} {first.parts[-1].text}"


def of_message(message: Message) -> Iterator[Example]:
    before = thread(message.before) if message.before else ""
    follows: bool | None = message.follows
    if len(message.parts) > 1:
        yield _joined(message.source, [part.text for part in message.parts], before)
    for part in message.parts:
        yield Example(
            message.source, part.text, before, True if part.options.get("who") == "earlier" else follows, part
        )
        before, follows = part.text, None


def epoch(messages: Sequence[Message], rng: random.Random) -> list[Example]:
    requests = [message for message in messages if not is_for_the_screen(message)]
    names = sorted({span.words for item in requests for part in item.parts for span in part.spans if _is_name(span)})
    roles = Counter(span.role for message in requests for part in message.parts for span in part.spans)
    alone = defaultdict(list)
    for message in requests:
        if not message.before and len(message.parts) == 1:
            alone[message.source].append(message)
    shown = []
    for message in requests:
        is_common = message.labels[0] in ("policy", "none") and not (message.before or message.is_foreign)
        if is_common and len(message.parts) == 1 and rng.random() > SHARE_OF_POLICY:
            continue
        is_rare = any(roles[span.role] < FEW for part in message.parts for span in part.spans)
        other = rng.choice(alone[message.source])
        for example in list(of_message(message)) * (1 + is_rare):
            if not example.before and example.part and rng.random() < SHARE_AFTER_ANOTHER:
                example = replace(example, before=other.text, follows=False)
            example = _renamed(example, names, rng)
            shown.append(_retyped(example, rng) if example.part and rng.random() < SHARE_RETYPED else example)
        if not message.before and _can_be_joined(message, other) and rng.random() < 2 * SHARE_JOINED:
            shown.append(_joined(message.source, [message.text, rng.choice(JOINS).lstrip(", ") + other.text]))
    return shown


def _can_be_joined(*messages: Message) -> bool:
    idle = {"greeting", "thanks", "vague", "offtopic"}
    return all(len(item.parts) == 1 and len(item.text) < 70 and item.labels[0] not in idle for item in messages)


def _joined(source: str, texts: Sequence[str], before: str = "") -> Example:
    starts = tuple(len(" ".join(texts[:count])) + 1 for count in range(1, len(texts)))
    return Example(source, " ".join(texts), before, None, None, starts)


def _is_name(span: Span) -> bool:
    return span.role in ("person", "drop") and span.words.istitle() and span.words.replace(" ", "").isalpha()


def _renamed(example: Example, names: Sequence[str], rng: random.Random) -> Example:
    """Half the time with another colleague's name, so that a name is known by its place in the sentence."""
    part = example.part
    if not part or not (named := list(filter(_is_name, part.spans))) or rng.random() < 0.5:
        return example
    old, name = rng.choice(named), rng.choice(names)
    moved = len(name) - len(old.words)
    spans = tuple(
        replace(span, words=name) if span is old else replace(span, start=span.start + moved * (span.start > old.start))
        for span in part.spans
    )
    text = part.text[: old.start] + name + part.text[old.start + len(old.words) :]
    return replace(example, text=text, part=replace(part, text=text, spans=spans))


def _retyped(example: Example, rng: random.Random) -> Example:
    """With two letters swapped, or other closing punctuation. Neither moves a span."""
    text = example.text
    at = rng.randrange(len(text))
    if rng.random() < 0.4 and len(text) > 20 and text[at : at + 3].isalpha() and at + 3 < len(text):
        text = text[: at + 1] + text[at + 2] + text[at + 1] + text[at + 3 :]
    elif text[-1] in "?.!":
        text = text.rstrip("?.!") or text
    else:
        text += rng.choice("?.")
    return replace(example, text=text)
