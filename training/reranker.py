"""Trains the reranker to score a window above zero, and above its look-alikes, only if it answers."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from django.conf import settings
from torch import Tensor
from torch.nn import functional

from hrassist.ml import encoders
from hrassist.ml.encoders import adapter
from hrassist.ml.encoders.cache import TOKENIZER, prepare
from hrassist.ml.encoders.checkpoint import Checkpoint
from hrassist.ml.encoders.download import original_files
from hrassist.ml.encoders.tokens import TextTokenizer
from training import fitting, request_examples
from training.companies import Company
from training.messages import Message
from training.network import Network, Tokens

LEARNING_RATE = 1e-3
PAIR_TOKENS = 160
BATCH_TOKENS = 2400
FIXED_LAYERS = 1
# Wrong windows are drawn from this many of the nearest, the nearer the likelier.
NEAREST = 8
WRONG_WINDOWS = 2
# The published model's logits are spread too widely to learn from calmly.
SCALE = 0.5


@dataclass(frozen=True)
class Recipe:
    model: str
    rank: int
    epochs: int
    with_unanswered: bool = True


@dataclass(frozen=True)
class Row:
    # The answering window comes first.
    pairs: list[Tokens]
    is_answered: bool


class Reranker(fitting.Learner):
    def __init__(self, checkpoint: Checkpoint, rank: int) -> None:
        super().__init__()
        self.network = Network(checkpoint, rank, FIXED_LAYERS)
        self.pooler, self.classifier = (
            [torch.tensor(checkpoint[f"{name}.{part}"]) for part in ("weight", "bias")]
            for name in ("pooler.dense", "classifier")
        )

    def loss(self, batch: Sequence[Row]) -> Tensor:
        pairs = [pair for row in batch for pair in row.pairs]
        # Short and long pairs run apart, so that little is padding.
        order = torch.tensor([len(ids) for ids, _ in pairs]).argsort()
        states = torch.cat([self.network([pairs[at] for at in group])[0][:, 0] for group in order.chunk(3)])
        logits = functional.linear(functional.linear(states, *self.pooler).tanh(), *self.classifier)[order.argsort(), 0]
        total = torch.zeros(())
        for row, scores in zip(batch, (SCALE * logits).split([len(row.pairs) for row in batch]), strict=True):
            # The added zero stands for "none of these".
            total = total + functional.pad(scores, (0, 1)).logsumexp(0) - scores[0] * row.is_answered
            if row.is_answered:
                total = total + 0.3 * functional.pad(scores[1:], (0, 1)).logsumexp(0)
        return total

    def save(self, path: Path) -> None:
        adapter.write(path, self.network.adapters(), {})


def train(recipe: Recipe, messages: Sequence[Message], companies: dict[str, Company], work: Path) -> Path:
    base, _ = adapter.split(recipe.model)
    rng, tokenizer = random.Random(0), TextTokenizer(prepare(base) / TOKENIZER)
    embedder, steps = encoders.embedder(settings.BASE_ENCODER), []
    examples = [
        item for message in messages if message.source in companies for item in request_examples.of_message(message)
    ]
    for _ in range(recipe.epochs):
        rows = []
        for example in examples:
            company, part = companies[example.source], example.part
            if part is None or "lang" in part.options:
                continue
            right = company.answering(part)
            if not right and not (part.label == "none" and recipe.with_unanswered):
                continue
            # As `Query.with_thread` joins them.
            question = f"{example.text} (after: {example.before})" if example.follows else example.text
            nearest = [
                int(at) for at in np.argsort(-company.vectors @ embedder.queries([question])[0]) if at not in right
            ]
            places = sorted(range(NEAREST), key=lambda place: (place + 1) * rng.random())[:WRONG_WINDOWS]
            chosen = [*rng.sample(right, min(len(right), 1)), *(nearest[place] for place in places)]
            encoded = (tokenizer.encode(question, company.windows[at].text, max_tokens=PAIR_TOKENS) for at in chosen)
            rows.append(Row([(pair.ids, pair.type_ids) for pair in encoded], bool(right)))
        # Not by length, which would keep the unanswered ones apart.
        rng.shuffle(rows)
        size = round(BATCH_TOKENS * len(rows) / sum(len(ids) for row in rows for ids, _ in row.pairs))
        steps += [rows[start : start + size] for start in range(0, len(rows), size)]
    torch.manual_seed(0)
    return fitting.fit(
        Reranker(Checkpoint(base, original_files(base)), recipe.rank), steps, LEARNING_RATE, recipe, work
    )
