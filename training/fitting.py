"""The training loop. An interrupted run goes on from where it was last saved."""

import hashlib
import logging
import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import torch
from torch import Tensor, nn

logger = logging.getLogger(__name__)

Row = TypeVar("Row")

BATCH_TOKENS = 768
WARM_UP_SHARE = 0.05
SAVE_EVERY = 200


class Learner(nn.Module):
    def loss(self, batch: Sequence[Any]) -> Tensor:
        """Summed, so that a message weighs the same in a batch of many short ones as among a few long ones."""
        raise NotImplementedError

    def save(self, path: Path) -> None:
        """Write the adapter's file."""
        raise NotImplementedError


def batches(
    rows: list[Row], tokens: Callable[[Row], int], rng: random.Random, size: int = BATCH_TOKENS
) -> list[list[Row]]:
    """Rows of about the same length go together, so that little is padding."""
    rng.shuffle(rows)
    groups: list[list[Row]] = [[]]
    for row in sorted(rows, key=tokens):
        if groups[-1] and (len(groups[-1]) + 1) * tokens(row) > size:
            groups.append([])
        groups[-1].append(row)
    rng.shuffle(groups)
    return groups


def fit(learner: Learner, steps: Sequence[Sequence[Any]], learning_rate: float, recipe: object, work: Path) -> Path:
    """The adapter's file, under `work`. It is named after all that went into it, so a repeat costs nothing."""
    digest = hashlib.sha256(repr((recipe, learning_rate, steps)).encode()).hexdigest()[:12]
    result, progress, draft = (work / f"{digest}.{suffix}" for suffix in ("safetensors", "pt", "partial"))
    if result.is_file():
        return result
    learned = [parameter for parameter in learner.parameters() if parameter.requires_grad and parameter.numel()]
    optimiser = torch.optim.AdamW(learned, weight_decay=0.05, fused=True)
    done, losses = 0, []
    if progress.is_file():
        done, weights, moments = torch.load(progress)
        learner.load_state_dict(weights)
        optimiser.load_state_dict(moments)
    usual_size = sum(map(len, steps)) / len(steps)
    for number in range(done, len(steps)):
        torch.manual_seed(number)
        elapsed = (number + 0.5) / len(steps)
        optimiser.param_groups[0]["lr"] = learning_rate * min(elapsed / WARM_UP_SHARE, 1 - elapsed)
        loss = learner.loss(steps[number]) / usual_size
        loss.backward()
        nn.utils.clip_grad_norm_(learned, 2.0)
        optimiser.step()
        optimiser.zero_grad()
        losses.append(loss.item())
        if len(losses) == SAVE_EVERY:
            logger.info("%s: step %d of %d, loss %.3f", digest, number + 1, len(steps), sum(losses) / len(losses))
            torch.save((number + 1, learner.state_dict(), optimiser.state_dict()), draft)
            draft.replace(progress)
            losses = []
    learner.save(draft)
    return draft.replace(result)
