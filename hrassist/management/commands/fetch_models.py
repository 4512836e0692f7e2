import shutil
import tempfile
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandParser

from hrassist.errors import Refusal
from hrassist.ml.encoders import adapter, cache, fetching

# As each model's page on the hub states it.
APACHE = ("Apache-2.0", "https://www.apache.org/licenses/LICENSE-2.0")
LICENCES = {
    "sentence-transformers/all-MiniLM-L6-v2": APACHE,
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": APACHE,
    "cross-encoder/ms-marco-MiniLM-L6-v2": APACHE,
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1": APACHE,
}


class Command(BaseCommand):
    help = "Download and convert the local models now, for this machine or for one without internet."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--to", type=Path, metavar="FOLDER", help="Also copy them here, for HRASSIST_MODELS_DIR.")
        parser.add_argument("--english-only", action="store_true", help="Leave out the multilingual models.")

    def handle(self, *args: Any, to: Path | None, english_only: bool, **options: Any) -> None:
        if to:
            to.mkdir(parents=True, exist_ok=True)
        for name in _names(english_only):
            folder = cache.prepare(name)
            base, _ = adapter.split(name)
            if to and cache.local_folder(base):
                self.stderr.write(f"{name} is a folder: carry it over as it is, and it is converted there.")
            elif to:
                _copy(folder, copy := to / folder.parent.name / folder.name)
                (copy / "LICENCE.txt").write_text(_notice(name), encoding="utf-8")
            megabytes = sum(file.stat().st_size for file in folder.iterdir()) / 1e6
            licence = f", {LICENCES[base][0]}" if base in LICENCES else ""
            self.stdout.write(f"{name} is ready ({megabytes:.0f} MB{licence}).")
        if to:
            self.stdout.write(f"Carry {to} over, point HRASSIST_MODELS_DIR at it, and set HRASSIST_OFFLINE=true.")


def _names(english_only: bool) -> list[str]:
    names = [settings.BASE_ENCODER, settings.EMBEDDING_MODEL, settings.RERANKER_MODEL, settings.REQUEST_MODEL]
    names.append(settings.MESSAGE_MODEL)
    if not english_only:
        names += fetching.multilingual_models()
    return [name for name in dict.fromkeys(names) if not name.startswith("openai:")]


def _notice(name: str) -> str:
    """The credit, the licence and the change, which the licence asks of whoever passes a model on."""
    name, adapter_file = adapter.split(name)
    tuned = "fine-tuned for HR Assist, and " if adapter_file else ""
    licence = " ".join(LICENCES.get(name, ["as stated at the source"]))
    return (
        f"Model: {name}, by {name.partition('/')[0]}\nSource: https://huggingface.co/{name}\nLicence: {licence}\n"
        f"Changed: {tuned}converted to ONNX, with weights rounded to 8 bits.\n"
    )


def _copy(source: Path, target: Path) -> None:
    """Copy a model's folder whole or not at all, since a folder with a card counts as a finished model."""
    if (target / cache.CARD).is_file():
        return
    target.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        try:
            draft = shutil.copytree(source, Path(scratch) / target.name)
        except shutil.Error:
            raise Refusal(f"The models could not be copied into {target.parent}; is the disk full?") from None
        shutil.rmtree(target, ignore_errors=True)
        Path(draft).rename(target)
