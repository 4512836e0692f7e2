"""Which files of a folder or an archive are policies. Every other one is named, with the reason."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePath
from urllib.parse import unquote

from hrassist.errors import Interrupted, Refusal
from hrassist.files.archives import MAX_UNPACKED_BYTES
from hrassist.files.unpacking import is_archive, unpack
from policies import readers, services
from policies.readers import pictures
from policies.readers.blocks import NotAPolicy, NoText
from policies.services import PolicyFile

MAX_ARCHIVE_BYTES = MAX_UNPACKED_BYTES
# For all the archives of one import, sync or upload. Each may be tiny, and what it unpacks to stays in memory.
MAX_TOTAL_UNPACKED_BYTES = 500 * 1024**2

# Given the most bytes that are of use, it returns the file, or more than that many bytes of it.
Loader = Callable[[int], bytes]

_PAGES = (".html", ".htm", ".md", ".markdown")
_SHOWN_PICTURE = re.compile(
    r"""<img\b[^<>]{0,1000}?\bsrc=["']([^"'?#]{1,1000})|!\[[^\]\n]{0,500}\]\(<?([^\s>?#]+)[)>]"""
)
# What SharePoint and Google Takeout write about the export itself, and Takeout's record of a file's comments.
_ABOUT_THE_EXPORT = re.compile(r"___All_Errors\.txt|.+\.\w+_Error\.txt|archive_browser\.html|.+-comments\.html")


@dataclass
class Collection:
    # A sync goes on past a file that it cannot read. An import by hand stops.
    is_tolerant: bool = False
    unpacked_bytes: int = 0
    files: list[PolicyFile] = field(default_factory=list)
    # The folders and archives that were read in full.
    folders: list[PurePath] = field(default_factory=list)
    # Sentences for HR, by path.
    passed_over: dict[str, str] = field(default_factory=dict)
    refused: dict[str, str] = field(default_factory=dict)
    _chosen: set[str] = field(default_factory=set)
    _unpacked: set[str] = field(default_factory=set)

    def add_file(self, path: str, load: Loader) -> None:
        """A file that HR has named is never passed over."""
        if is_archive(path):
            self._add_archive(path, load)
            return
        self._chosen.add(path)
        self.passed_over.pop(path, None)
        self._add(path, load)

    def add_folder(self, folder: str, files: Iterable[tuple[str, Loader]]) -> None:
        """`files` has each file's path below the folder."""
        self.folders.append(PurePath(folder))
        before = len(self.files)
        for place, load in files:
            path = f"{folder.rstrip('/')}/{place}"
            try:
                if reason := _reason_to_pass_over(PurePath(place)):
                    self.pass_over(path, reason)
                elif is_archive(place):
                    self._add_archive(path, load)
                else:
                    self._add(path, load)
            except Refusal as refusal:
                self.set_aside(path, refusal)
        self._drop_parts_of_pages(self.files[before:])

    def pass_over(self, path: str, reason: str) -> None:
        if path not in self._chosen:
            self.files = [file for file in self.files if file.source != path]
            self.passed_over[path] = f"Passed over {path}: {reason}"

    def set_aside(self, path: str, refusal: Refusal) -> None:
        """Raises the refusal again, unless the file was only swept up with others and the rest can do without it."""
        if isinstance(refusal, Interrupted):
            raise refusal
        is_picture = path.lower().endswith(pictures.SUFFIXES)
        # Wikis export their empty pages too.
        is_stub = isinstance(refusal, NoText) and path in self._unpacked
        if path not in self._chosen and (is_picture or is_stub or isinstance(refusal, NotAPolicy)):
            self.pass_over(path, str(refusal).replace(path, "it"))
        elif self.is_tolerant:
            self.files = [file for file in self.files if file.source != path]
            self.refused[path] = str(refusal)
        else:
            raise refusal

    def still_has(self, source: str) -> bool:
        """Whether a stored document's file is there, although it was not read."""
        places = [source, *(source[:end] for end, mark in enumerate(source) if mark == "/")]
        return any(place in self.passed_over or place in self.refused for place in places)

    def is_chosen(self, file: PolicyFile) -> bool:
        return file.source in self._chosen

    def _add(self, path: str, load: Loader) -> None:
        if all(file.source != path for file in self.files):
            file = PolicyFile(path, PurePath(path).name, load(readers.MAX_FILE_BYTES))
            readers.check(file.data, path)
            services.check(file)
            self.files.append(file)

    def _add_archive(self, path: str, load: Loader) -> None:
        if len(data := load(MAX_ARCHIVE_BYTES)) > MAX_ARCHIVE_BYTES:
            raise Refusal(f"{path} is larger than the limit of {MAX_ARCHIVE_BYTES // 1024**2} MB.")
        members = unpack(data, path)
        total = self.unpacked_bytes + sum(len(member.data or b"") for member in members)
        if total > MAX_TOTAL_UNPACKED_BYTES:
            limit = MAX_TOTAL_UNPACKED_BYTES // 1024**2
            raise Refusal(f"{path} and what came before it unpack to more than the limit of {limit} MB; send fewer.")
        self.unpacked_bytes, files = total, []
        for place, contents in members:
            self._unpacked.add(f"{path}/{place}")
            if contents is None:
                self.pass_over(f"{path}/{place}", "it is a link.")
            else:
                files.append((place, partial(_known, contents)))
        self.add_folder(path, files)

    def _drop_parts_of_pages(self, files: list[PolicyFile]) -> None:
        shown = set()
        for file in files:
            if file.filename.lower().endswith(_PAGES):
                text = file.data.decode(errors="replace")
                shown |= {PurePath(unquote(one or other)).name for one, other in _SHOWN_PICTURE.findall(text)}
                if file.filename == "index.html" and "Available Pages" in text and "Confluence" in text:
                    self.pass_over(file.source, "it is Confluence's list of pages.")
        for file in files:
            if file.filename in shown and file.filename.lower().endswith(pictures.SUFFIXES):
                self.pass_over(file.source, "it is a picture on one of the pages.")


def _known(contents: bytes, limit: int) -> bytes:
    return contents


def _reason_to_pass_over(place: PurePath) -> str:
    if any(part.startswith(".") or part == "__MACOSX" for part in place.parts):
        return "it is hidden."
    if readers.is_lock_file(place.name):
        return "it is Office's lock on an open file."
    if _ABOUT_THE_EXPORT.fullmatch(place.name):
        return "it is a note that the export added."
    if not (readers.is_supported(place.name) or is_archive(place.name)):
        return "not a supported kind of file."
    return ""
