"""The child process that downloads and converts one model: `convert NAME FOLDER`.

Progress goes to standard error. A failure is one line of JSON on standard output.
"""

import hashlib
import json
import shutil
import sys
from dataclasses import asdict
from pathlib import Path

import numpy as np
from filelock import FileLock
from tokenizers import Tokenizer

from hrassist.encoders import cache
from hrassist.encoders.checkpoint import Checkpoint
from hrassist.encoders.download import original_files
from hrassist.encoders.errors import ModelUnavailable, UnsupportedModel
from hrassist.encoders.graph import build_graph, quantise_rows
from hrassist.encoders.tokens import TextTokenizer
from hrassist.errors import Refusal

# Any ordinary prose will do: which channels run large hardly depends on the text.
SAMPLE = (
    "A parcel arrived on 3 May, but nobody signed for it. Where is it now? The driver (who was new) "
    "says that he left it by the north gate at 10:15; we looked twice and found nothing."
)


def convert(name: str, folder: Path) -> None:
    """Fill the folder completely or not at all. Safe to run in several processes at once."""
    # Outside the lock, so that processes without a network do not queue up to find that out.
    source = original_files(name)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if (folder / cache.CARD).is_file():
            return
        draft = Path(f"{folder}.partial")
        for leftover in (draft, folder):
            shutil.rmtree(leftover, ignore_errors=True)
        draft.mkdir()
        try:
            checkpoint = Checkpoint(name, source)
            sys.stderr.write(f"Converting {name} to int8. This happens once.\n")
            _write(checkpoint, draft)
            draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _write(checkpoint: Checkpoint, folder: Path) -> None:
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


def main(name: str, folder: str) -> int:
    failure: Refusal
    try:
        convert(name, Path(folder))
    except Refusal as refusal:
        failure = refusal
    except OSError as error:
        failure = ModelUnavailable(f"The model {name} could not be prepared ({error}).")
    except Exception as error:  # The JSON, safetensors and protobuf readers each have their own.
        cause = " ".join(f"{type(error).__name__}: {error}".split())[:200]
        failure = UnsupportedModel(f"The files of the model {name} cannot be read ({cause}).")
    else:
        return 0
    report = {"unsupported": isinstance(failure, UnsupportedModel), "message": str(failure)}
    sys.stdout.write(json.dumps(report) + "\n")
    return 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
