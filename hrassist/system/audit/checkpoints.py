"""The chain's newest link, noted outside the database, where whoever cuts the chain short cannot reach it."""

import re
from dataclasses import dataclass

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils.translation import gettext as _

from hrassist.errors import Refusal
from hrassist.system.audit.models import Seal

FOLDER = "audit-checkpoints"
_WRITTEN = re.compile(r"([1-9][0-9]{0,17})-([0-9a-f]{64})")


@dataclass(frozen=True, order=True)
class Checkpoint:
    position: int
    link: str

    def __str__(self) -> str:
        return f"{self.position}-{self.link}"

    @classmethod
    def parse(cls, text: str) -> "Checkpoint":
        if not (match := _WRITTEN.fullmatch(text.strip())):
            raise Refusal(_("A checkpoint is a number, a hyphen and 64 hexadecimal digits, as verify_audit prints it."))
        return cls(int(match[1]), match[2])

    def fault(self) -> str:
        """Why the chain does not pass through this checkpoint, or nothing."""
        link = Seal.objects.filter(position=self.position).values_list("link", flat=True).first()
        if link == self.link:
            return ""
        if link is None:
            return _("The end of the chain was cut off: link %d, which a checkpoint names, is gone.") % self.position
        return _("The chain was cut off or rewritten: link %d differs from its checkpoint.") % self.position


def stored() -> list[Checkpoint]:
    """The saved checkpoints, oldest first. There is one, except for a moment while it is advanced."""
    return sorted(set(_files().values()))


def advance(head: Checkpoint) -> str:
    """Note `head`, unless the chain has left the earlier checkpoint: that is the evidence, so return the fault.

    Each checkpoint is a new file whose name says it all, so that a slow sealer cannot overwrite a newer one, and no
    reader sees half of one.
    """
    files = _files()
    if fault := next(filter(None, (checkpoint.fault() for checkpoint in files.values())), ""):
        return fault
    if all(checkpoint < head for checkpoint in files.values()):
        default_storage.save(f"{FOLDER}/{head}.txt", ContentFile(f"{head}\n".encode()))
    for name, checkpoint in files.items():
        if checkpoint < head:
            default_storage.delete(f"{FOLDER}/{name}")
    return ""


def _files() -> dict[str, Checkpoint]:
    try:
        names = default_storage.listdir(FOLDER)[1]
    except FileNotFoundError:
        return {}
    return {name: Checkpoint.parse(match[0]) for name in names if (match := _WRITTEN.match(name))}
