"""The data folder, which holds the SQLite database, uploaded files and the secret key."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_data_dir

from hrassist.config import env


def create() -> Path:
    return _private_folder("HRASSIST_DATA_DIR", user_data_dir("hrassist"))


def files(data_dir: Path) -> Path:
    """Where stored files go. Several machines share this folder, and need share no other."""
    return _private_folder("HRASSIST_FILES_DIR") if env.text("HRASSIST_FILES_DIR") else data_dir / "files"


def _private_folder(variable: str, default: str = "") -> Path:
    folder = Path(env.text(variable, default)).expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(f"{variable}: cannot create {folder} ({error.strerror}).") from None
    return folder


def secret_key(folder: Path) -> str:
    """The installation's key. It is linked into place, so processes that start together agree on one."""
    path = folder / "secret-key"
    try:
        if not path.exists():
            with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
                draft.write(secrets.token_urlsafe(50))
                draft.flush()
                os.link(draft.name, path)
        return path.read_text().strip()
    except OSError as error:
        raise ImproperlyConfigured(f"HRASSIST_DATA_DIR: cannot use {path} ({error.strerror}).") from None


def generated_keys(folder: Path) -> list[str]:
    """The folder's key, if it has one. It may have been in use before HRASSIST_SECRET_KEY was set."""
    return [secret_key(folder)] if (folder / "secret-key").exists() else []
