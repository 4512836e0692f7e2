"""Trains a reader for the sensitive screen: one head for the sensitive matter, and one for the label."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from hrassist.ml.encoders import adapter, cache
from hrassist.ml.encoders.checkpoint import Checkpoint
from hrassist.ml.encoders.download import original_files
from hrassist.ml.encoders.tasks import MESSAGE_TOKENS
from hrassist.ml.encoders.tokens import TextTokenizer
from training import fitting, screen_examples
from training.messages import Message
from training.network import Network, Tokens
from training.screen_examples import Example

LEARNING_RATE = 2e-3
# The heads read a unit vector, whose values are too small to learn from quickly.
HEAD_SCALE = 10.0
LABEL_WEIGHT = 0.3
SMOOTHING = 0.02


@dataclass(frozen=True)
class Recipe:
    # The published model and the adapter's file, as the settings name them.
    model: str
    rank: int
    epochs: int
    # How many of the plain English requests each epoch shows.
    share_of_requests: float


class Reader(fitting.Learner):
    def __init__(self, checkpoint: Checkpoint, rank: int, classes: dict[str, list[str]]) -> None:
        super().__init__()
        self.classes = classes
        self.network = Network(checkpoint, rank)
        width = checkpoint.config["hidden_size"]
        self.heads = nn.ModuleDict({head: nn.Linear(width, len(names)) for head, names in classes.items()})

    def loss(self, batch: Sequence[tuple[Tokens, Example]]) -> Tensor:
        """Summed, so that a message weighs the same in a batch of many short ones as among a few long ones."""
        vectors = self.network.vectors([tokens for tokens, _ in batch]) * HEAD_SCALE
        matters = torch.tensor([self.classes["matter"].index(example.matter or "none") for _, example in batch])
        matter = self.heads["matter"](vectors)
        labels = torch.tensor([[float(name in row.labels) for name in self.classes["label"]] for _, row in batch])
        shares = labels / labels.sum(1, keepdim=True).clamp(min=1)
        of_matter = functional.cross_entropy(matter, matters, reduction="sum", label_smoothing=SMOOTHING)
        of_label = functional.cross_entropy(self.heads["label"](vectors), shares, reduction="sum")
        return of_matter + LABEL_WEIGHT * of_label

    def save(self, path: Path) -> None:
        weights = {name: value.numpy() for name, value in self.heads.state_dict().items()}
        heads = {
            head: adapter.Head(names, weights[f"{head}.weight"] * HEAD_SCALE, weights[f"{head}.bias"])
            for head, names in self.classes.items()
        }
        adapter.write(path, self.network.adapters(), heads)


def train(recipe: Recipe, messages: Sequence[Message], names: Sequence[str], work: Path) -> Path:
    base, _ = adapter.split(recipe.model)
    rng, tokenizer = random.Random(0), TextTokenizer(cache.prepare(base) / cache.TOKENIZER)
    batches = []
    for _ in range(recipe.epochs):
        rows = []
        for example in screen_examples.epoch(messages, names, recipe.share_of_requests, rng):
            encoding = tokenizer.encode(example.text, *filter(None, [example.before]), max_tokens=MESSAGE_TOKENS)
            rows.append(((encoding.ids, encoding.type_ids), example))
        batches += fitting.batches(rows, lambda row: len(row[0][0]), rng)
    classes = {
        "matter": ["none", *sorted({message.matter for message in messages if message.matter})],
        "label": sorted({label for message in messages for label in Example.of(message).labels}),
    }
    torch.manual_seed(0)
    reader = Reader(Checkpoint(base, original_files(base)), recipe.rank, classes)
    return fitting.fit(reader, batches, LEARNING_RATE, recipe, work)
