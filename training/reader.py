"""Trains a message reader: an encoder's adapters, with one head for the sensitive matter and one for the label."""

import hashlib
import logging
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
from training import examples
from training.examples import Example
from training.messages import Message
from training.network import Network, Tokens

logger = logging.getLogger(__name__)

BATCH_TOKENS = 1024
LEARNING_RATE = 2e-3
WARM_UP_SHARE = 0.06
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


class Reader(nn.Module):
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
    """The adapter's file, under `work`. An interrupted run goes on from its last whole epoch."""
    base, _ = adapter.split(recipe.model)
    rng = random.Random(0)
    epochs = [examples.epoch(messages, names, recipe.share_of_requests, rng) for _ in range(recipe.epochs)]
    settings = (BATCH_TOKENS, LEARNING_RATE, WARM_UP_SHARE, HEAD_SCALE, LABEL_WEIGHT, SMOOTHING)
    digest = hashlib.sha256(repr((recipe, settings, epochs)).encode()).hexdigest()[:12]
    result, progress = work / f"{digest}.safetensors", work / f"{digest}.pt"
    if result.is_file():
        return result

    torch.manual_seed(0)
    classes = {
        "matter": ["none", *sorted({message.matter for message in messages if message.matter})],
        "label": sorted({label for message in messages for label in Example.of(message).labels}),
    }
    reader = Reader(Checkpoint(base, original_files(base)), recipe.rank, classes)
    learned = [parameter for parameter in reader.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW(learned, weight_decay=0.05, fused=True)
    done = 0
    if progress.is_file():
        done, weights, moments = torch.load(progress)
        reader.load_state_dict(weights)
        optimiser.load_state_dict(moments)

    tokenizer = TextTokenizer(cache.prepare(base) / cache.TOKENIZER)
    for number in range(done, recipe.epochs):
        torch.manual_seed(number)
        batches, total = _batches(epochs[number], tokenizer, random.Random(number)), 0.0
        for step, batch in enumerate(batches):
            elapsed = (number + (step + 0.5) / len(batches)) / recipe.epochs
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(elapsed / WARM_UP_SHARE, 1 - elapsed)
            loss = reader.loss(batch)
            (loss * len(batches) / len(epochs[number])).backward()
            nn.utils.clip_grad_norm_(learned, 2.0)
            optimiser.step()
            optimiser.zero_grad()
            total += loss.item()
        logger.info("%s: epoch %d of %d, loss %.3f", base, number + 1, recipe.epochs, total / len(epochs[number]))
        torch.save((number + 1, reader.state_dict(), optimiser.state_dict()), work / "partial")
        (work / "partial").replace(progress)
    reader.save(work / "partial")
    return (work / "partial").replace(result)


def _batches(
    shown: Sequence[Example], tokenizer: TextTokenizer, rng: random.Random
) -> list[list[tuple[Tokens, Example]]]:
    """Messages of about the same length go together, so that little is padding."""
    rows: list[tuple[Tokens, Example]] = []
    for example in shown:
        encoding = tokenizer.encode(example.text, *filter(None, [example.before]), max_tokens=MESSAGE_TOKENS)
        rows.append(((encoding.ids, encoding.type_ids), example))
    rng.shuffle(rows)
    batches: list[list[tuple[Tokens, Example]]] = [[]]
    for row in sorted(rows, key=lambda row: len(row[0][0])):
        if (len(batches[-1]) + 1) * len(row[0][0]) > BATCH_TOKENS:
            batches.append([])
        batches[-1].append(row)
    rng.shuffle(batches)
    return batches
