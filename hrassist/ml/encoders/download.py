"""Find a model's original files: in a folder, in the Hugging Face cache or on the hub."""

import os
import queue
import sys
import threading
from pathlib import Path

from huggingface_hub import (
    HfApi,
    constants,
    get_hf_file_metadata,
    hf_hub_url,
    snapshot_download,
    try_to_load_from_cache,
)
from huggingface_hub.errors import HfHubHTTPError, HFValidationError
from huggingface_hub.utils import validate_repo_id

from hrassist.config import env
from hrassist.ml.encoders.cache import SKIP_HUB, TOKENIZER, UNREACHABLE, WEIGHT_FILES, local_folder
from hrassist.ml.encoders.errors import ModelUnavailable, UnsupportedModel

PROBE_SECONDS = 4.0
SETTINGS_FILES = [
    "config.json",
    TOKENIZER,
    "modules.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
    "*_Pooling/config.json",
]


def original_files(name: str) -> Path:
    if folder := local_folder(name):
        return folder
    try:
        validate_repo_id(name)
    except HFValidationError:
        raise ModelUnavailable(f"The model {name} is neither a folder nor a Hugging Face name.") from None
    obstacle = _obstacle(name)
    if obstacle is None:
        return _download(name)
    if folder := _earlier_download(name):
        return folder
    raise ModelUnavailable(f"The model {name} is not on this machine, and {obstacle}.")


def _earlier_download(name: str) -> Path | None:
    config = try_to_load_from_cache(name, "config.json")
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    has_weights = any((folder / weights).is_file() for weights in WEIGHT_FILES)
    return folder if has_weights and (folder / TOKENIZER).is_file() else None


def _obstacle(name: str) -> str | None:
    """Why the hub cannot supply the model, or None if it can.

    The hub client retries for a long time, and its timeouts do not cover a stalled DNS lookup,
    so one request is made in a thread that can be abandoned.
    """
    if env.flag("HRASSIST_OFFLINE"):
        return "HRASSIST_OFFLINE forbids downloading it"
    if constants.HF_HUB_OFFLINE:
        return "HF_HUB_OFFLINE forbids downloading it"
    if os.environ.get(SKIP_HUB):
        return UNREACHABLE
    answer: queue.SimpleQueue[str | None] = queue.SimpleQueue()

    def probe() -> None:
        try:
            get_hf_file_metadata(hf_hub_url(name, "config.json"), timeout=PROBE_SECONDS)
        except HfHubHTTPError as error:
            status = error.response.status_code
            answer.put(f"the Hugging Face hub did not supply it (HTTP {status})")
        except Exception:  # Each transport and proxy fails with its own exception types.
            answer.put(UNREACHABLE)
        else:
            answer.put(None)

    threading.Thread(target=probe, daemon=True).start()
    try:
        return answer.get(timeout=PROBE_SECONDS)
    except queue.Empty:
        return UNREACHABLE


def _download(name: str) -> Path:
    sys.stderr.write(f"Downloading {name}. This happens once.\n")
    try:
        files = HfApi().list_repo_files(name)
        weights = [file for file in WEIGHT_FILES if file in files][:1]
        if weights:
            return Path(snapshot_download(name, allow_patterns=SETTINGS_FILES + weights))
    except Exception as error:  # As above; a full disk also ends here.
        cause = os.strerror(code) if (code := getattr(error, "errno", 0)) else type(error).__name__
        raise ModelUnavailable(f"Downloading the model {name} failed ({cause}).") from error
    raise UnsupportedModel(f"The model {name} has none of {', '.join(WEIGHT_FILES)}.")
