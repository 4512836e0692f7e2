"""The child process that downloads and converts one model: `convert NAME FOLDER`.

Progress goes to standard error. A failure is one line of JSON on standard output.
"""

import json
import shutil
import sys
from pathlib import Path

from filelock import FileLock

from hrassist.errors import Refusal
from hrassist.ml.encoders import adapter, cache
from hrassist.ml.encoders.download import original_files
from hrassist.ml.encoders.errors import ModelUnavailable, UnsupportedModel


def convert(name: str, folder: Path) -> None:
    """Fill the folder completely or not at all. Safe to run in several processes at once."""
    base, adapter_file = adapter.split(name)
    # Outside the lock, so that processes without a network do not queue up to find that out.
    source = original_files(base)
    # Importing onnx takes over a second, which a failed download should not wait for.
    from hrassist.ml.encoders.checkpoint import Checkpoint
    from hrassist.ml.encoders.export import write_converted

    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if (folder / cache.CARD).is_file():
            return
        draft = Path(f"{folder}.partial")
        for leftover in (draft, folder):
            shutil.rmtree(leftover, ignore_errors=True)
        draft.mkdir()
        try:
            checkpoint = Checkpoint(base, source)
            if adapter_file:
                checkpoint.merge(adapter_file)
            sys.stderr.write(f"Converting {name} to int8. This happens once.\n")
            write_converted(checkpoint, draft)
            draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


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
