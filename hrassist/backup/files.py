"""What an installation keeps outside its database: the file storage and the generated secret key."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.utils.crypto import salted_hmac

from hrassist.backup import archive
from hrassist.config import env
from hrassist.system.audit import checkpoints


def stored(folder: str = "") -> set[str]:
    try:
        folders, names = default_storage.listdir(folder)
    except FileNotFoundError:
        return set()
    # A mount point's own folders, such as `.snapshot`.
    folders = [inner for inner in folders if inner != "lost+found" and not inner.startswith(".")]
    return {folder + name for name in names}.union(*(stored(f"{folder}{inner}/") for inner in folders))


def is_inside_storage(path: Path) -> bool:
    return path.resolve().is_relative_to(Path(settings.MEDIA_ROOT).resolve())


def is_checkpoint(name: str) -> bool:
    return name.startswith(f"{checkpoints.FOLDER}/")


def uploads() -> set[str]:
    return {name for name in stored() if not is_checkpoint(name)}


def matches(name: str, reader: archive.Reader) -> bool:
    """Whether the archive holds this stored file as it is."""
    if not (expected := reader.manifest.checksums.get(archive.FILES + name)):
        return False
    with default_storage.open(name) as file:
        return archive.checksum_of(file) == expected


def key_is_generated() -> bool:
    return not env.text("HRASSIST_SECRET_KEY")


def key_fingerprint() -> str:
    return salted_hmac("hrassist.backup", "", algorithm="sha256").hexdigest()


@contextmanager
def replaced_after(reader: archive.Reader) -> Iterator[None]:
    """Make the files those of the archive, if the block succeeds.

    New files are written first, while a full disk can still call everything off. They harm nothing if the process is
    killed. What would harm the earlier installation waits until the block has ended.
    """
    before, wanted = stored(), set(reader.manifest.files)
    kept = {name for name in before if matches(name, reader)}
    early = {name for name in wanted - before if not is_checkpoint(name)}
    with tempfile.TemporaryDirectory(dir=settings.DATA_DIR) as scratch:
        key = Path(scratch) / archive.SECRET_KEY
        if archive.SECRET_KEY in reader.manifest.checksums:
            key.touch(0o600)
            key.write_bytes(reader.read(archive.SECRET_KEY))
        with ExitStack() as undo:
            for name in early:
                undo.callback(default_storage.delete, name)
                _save(name, reader)
            yield
            undo.pop_all()
        if key.exists():
            key.replace(settings.DATA_DIR / archive.SECRET_KEY)
    for name in before - kept:
        default_storage.delete(name)
    for name in wanted - kept - early:
        _save(name, reader)


def _save(name: str, reader: archive.Reader) -> None:
    with reader.open(archive.FILES + name) as member:
        default_storage.save(name, File(member, name))
