"""A backup encrypted by passphrase: a header, a salt for scrypt, and the archive as a Cobblestone-256 stream."""

import getpass
import io
import os
import sys
import tempfile
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast

from cryptography.cobblestone import Cobblestone256Decryptor, Cobblestone256Encryptor
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt
from django.conf import settings

from hrassist.config import env
from hrassist.errors import Refusal

VARIABLE = "HRASSIST_BACKUP_PASSPHRASE"
HEADER = b"hrassist-encrypted-backup 1\n"
SALT_BYTES = 16
MIN_CHARACTERS = 12


def is_encrypted(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(HEADER)) == HEADER


def for_backup(*, is_required: bool) -> str:
    """Empty for a backup that is not to be encrypted."""
    passphrase = env.text(VARIABLE)
    if is_required and not passphrase:
        passphrase = _ask("Passphrase: ")
        if passphrase != _ask("The same again: "):
            raise Refusal("The two passphrases differ; nothing was backed up.")
    if (passphrase or is_required) and len(passphrase) < MIN_CHARACTERS:
        raise Refusal(f"A backup's passphrase needs at least {MIN_CHARACTERS} characters.")
    return passphrase


@contextmanager
def encrypting(file: IO[bytes], passphrase: str) -> Iterator[IO[bytes]]:
    """What is written reaches the file only encrypted. Without a passphrase, this is the file itself."""
    if not passphrase:
        yield file
        return
    salt = os.urandom(SALT_BYTES)
    encryptor = Cobblestone256Encryptor(_key(passphrase, salt), HEADER)
    file.write(HEADER + salt)
    yield cast(IO[bytes], _EncryptingWriter(file, encryptor))
    file.write(encryptor.finalize())


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """The archive. An encrypted one is decrypted into a file that has no name, and so cannot be left behind."""
    with path.open("rb") as file:
        if not is_encrypted(path):
            yield file
            return
        salt = file.read(len(HEADER) + SALT_BYTES)[len(HEADER) :]
        decryptor = Cobblestone256Decryptor(_key(env.text(VARIABLE) or _ask("Passphrase: "), salt), HEADER)
        with tempfile.TemporaryFile(dir=settings.DATA_DIR) as plain:
            try:
                while piece := file.read(2**20):
                    plain.write(decryptor.update(piece))
                plain.write(decryptor.finalize())
            except InvalidTag:
                raise Refusal(f"The passphrase does not open {path}, or the file is cut short or damaged.") from None
            plain.seek(0)
            yield plain


class _EncryptingWriter(io.RawIOBase):
    def __init__(self, file: IO[bytes], encryptor: Cobblestone256Encryptor) -> None:
        self._file, self._encryptor = file, encryptor

    def write(self, data: Any) -> int:
        self._file.write(self._encryptor.update(data))
        return len(data)


def _ask(prompt: str) -> str:
    if not sys.stdin.isatty():
        raise Refusal(f"An encrypted backup needs a passphrase; set {VARIABLE}, or run this in a terminal.")
    return getpass.getpass(prompt).strip()


def _key(passphrase: str, salt: bytes) -> bytes:
    # Keyboards differ in how they compose accents.
    typed = unicodedata.normalize("NFC", passphrase).encode(errors="surrogateescape")
    return Scrypt(salt, length=32, n=2**17, r=8, p=1).derive(typed)
