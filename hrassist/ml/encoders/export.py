"""Write the files of a converted model."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from hrassist.ml.encoders import cache
from hrassist.ml.encoders.checkpoint import Checkpoint
from hrassist.ml.encoders.graph import build_graph, quantise_rows
from hrassist.ml.encoders.tokens import TextTokenizer

# Any ordinary prose will do: which channels run large hardly depends on the text.
SAMPLE = (
    "A parcel arrived on 3 May, but nobody signed for it. Where is it now? The driver (who was new) "
    "says that he left it by the north gate at 10:15; we looked twice and found nothing."
)


def write_converted(checkpoint: Checkpoint, folder: Path) -> None:
    words, scales = quantise_rows(checkpoint["embeddings.word_embeddings.weight"], 127)
    np.save(folder / cache.WORDS, words)
    np.save(folder / cache.WORD_SCALES, scales)
    tokenizer = _tokenizer_json(checkpoint, vocabulary_size=len(words))
    (folder / cache.TOKENIZER).write_bytes(tokenizer)
    sample = TextTokenizer(folder / cache.TOKENIZER).encode(SAMPLE, max_tokens=checkpoint.max_tokens())
    (folder / cache.GRAPH).write_bytes(build_graph(checkpoint, sample.ids).SerializeToString())
    query_prefix, passage_prefix = checkpoint.prefixes()
    card = cache.Card(
        task=checkpoint.task,
        dimensions=words.shape[1],
        max_tokens=checkpoint.max_tokens(),
        tokenizer_digest=hashlib.sha256(tokenizer).hexdigest(),
        lowercase=bool(checkpoint.settings("sentence_bert_config.json").get("do_lower_case")),
        query_prefix=query_prefix,
        passage_prefix=passage_prefix,
    )
    (folder / cache.CARD).write_text(json.dumps(asdict(card), indent=2), encoding="utf-8")


def _tokenizer_json(checkpoint: Checkpoint, vocabulary_size: int) -> bytes:
    """The tokenizer in one canonical form, so that models which share it can be recognised."""
    settings = checkpoint.settings(cache.TOKENIZER, required=True)
    tokenizer = Tokenizer.from_str(json.dumps({**settings, "padding": None, "truncation": None}))
    if len(settings["model"]["vocab"]) > vocabulary_size:
        raise checkpoint.unsupported("has a tokenizer with more words than its weights")
    return tokenizer.to_str().encode()
