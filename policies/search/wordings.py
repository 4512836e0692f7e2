"""Matches a message by meaning to things that are known only by a few example wordings."""

from collections.abc import Sequence

import numpy as np

from hrassist.ml.encoders import optional


def odds(message: str, things: Sequence[Sequence[str]]) -> list[float]:
    """For each thing, given as its wordings, the probability that the message asks the same."""
    if (embedder := optional.embedder()) is None:
        return [0.0] * len(things)
    vector = embedder.queries([message])[0]
    return [float(np.interp((embedder.queries(wordings) @ vector).max(), (0.55, 0.85), (0, 1))) for wordings in things]
