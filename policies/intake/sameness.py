"""Which stored document a file is. The command and the upload pages all ask here.

The signs are the path, the file name, the title, the wording and the audience. Where they agree, the file is a new
version or a new document. Where they do not, the match carries a doubt, and only HR can settle it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from pathlib import PurePath
from typing import NamedTuple

from django.utils.translation import gettext as _

from policies.audiences import Audience
from policies.indexing import UNFINISHED, Prepared
from policies.intake.resemblance import Wording
from policies.models import Document, Version, WithdrawnFile, checksum_of

# The share of a document's wording that a revision keeps, and that a copy holds.
REVISION = 0.5
COPY = 0.6


@dataclass(frozen=True)
class Arrival:
    filename: str
    data: bytes
    # None if the file was not read: it is unchanged, or cannot be.
    prepared: Prepared | None
    # Empty for an upload, whose name says much less than a path.
    path: str = ""
    # A file that was only swept up with others is not something that HR has chosen.
    is_chosen: bool = True

    @cached_property
    def checksum(self) -> str:
        return checksum_of(self.data)

    @cached_property
    def wording(self) -> Wording:
        return Wording(passage.text for passage in (self.prepared.passages if self.prepared else ()))


@dataclass(frozen=True)
class Match:
    arrival: Arrival
    # None for a new document.
    document: Document | None = None
    # A sentence for HR, if they have to decide.
    doubt: str = ""
    # Whether the doubt is about being that document, so that a separate one is a possible answer.
    may_be_separate: bool = False


class _Stored:
    """A document's signs. Its text is fetched only if it is needed."""

    def __init__(self, document: Document, searchable: set[int]) -> None:
        self.document = document
        self.versions = sorted(document.versions.all(), key=lambda version: version.pk)
        read = [version for version in self.versions if version.title]
        live = [version for version in self.versions if version.pk in searchable or version.status in UNFINISHED]
        self.live = live or read[-1:] or self.versions[-1:]

    @cached_property
    def wordings(self) -> list[Wording]:
        return [wording for wording in map(wording_of, self.live) if not wording.is_empty]


class _Candidate(NamedTuple):
    # Whether it is identical, whether it is certain, and how much of its path agrees.
    rank: tuple[bool, bool, int]
    likeness: float
    match: Match


def was_withdrawn(data: bytes) -> bool:
    return WithdrawnFile.objects.matching(checksum_of(data), "").exists()


def wording_of(version: Version) -> Wording:
    return Wording(version.chunks.order_by("position").values_list("text", flat=True))


def match(arrivals: Sequence[Arrival], audience: Audience | None, *, target: Document | None = None) -> list[Match]:
    """One for each file, and no two for one document. `target` is the document that HR has chosen to replace."""
    searchable = set(Version.objects.searchable().values_list("pk", flat=True))
    library = [_Stored(document, searchable) for document in Document.objects.prefetch_related("versions")]
    by_source = {stored.document.source: stored for stored in library}
    matches: dict[int, Match] = {}
    for number, arrival in enumerate(arrivals):
        if target:
            matches[number] = Match(arrival, target)
        elif arrival.path and (stored := by_source.get(arrival.path)):
            matches[number] = Match(arrival, stored.document, _doubt_at_own_path(arrival, stored, audience))
    unplaced = {number: arrival for number, arrival in enumerate(arrivals) if number not in matches}
    taken = {each.document for each in matches.values()}
    matches |= _best_matches(unplaced, [stored for stored in library if stored.document not in taken], audience)
    found = [matches.get(number, Match(arrival)) for number, arrival in enumerate(arrivals)]
    return [_guarded(each, library, audience) for each in found]


def source_for(found: Match) -> str:
    """The key under which the file is stored. Two uploads of one name can be two documents."""
    if found.document:
        return found.document.source
    name = found.arrival.path or found.arrival.filename
    sources = (name if number == 1 else f"{name} ({number})" for number in count(1))
    return next(source for source in sources if not Document.objects.filter(source=source).exists())


def as_separate(found: Match) -> Match:
    return replace(found, document=None) if found.may_be_separate else found


def _best_matches(arrivals: dict[int, Arrival], library: list[_Stored], audience: Audience | None) -> dict[int, Match]:
    candidates = [
        (number, candidate)
        for number, arrival in arrivals.items()
        for stored in library
        if (candidate := _compare(arrival, stored, audience))
    ]
    best: dict[int, _Candidate] = {}
    taken = set()
    for number, candidate in sorted(candidates, key=lambda pair: (pair[1].rank, pair[1].likeness), reverse=True):
        if number not in best and candidate.match.document not in taken:
            best[number] = candidate
            taken.add(candidate.match.document)
    matches = {number: candidate.match for number, candidate in best.items()}
    for number, rival in candidates:
        if rival.match.document not in taken and not rival.match.doubt and rival.rank == best[number].rank:
            matches[number] = _doubted(matches[number], _("%(file)s fits %(document)s, but another just as well."))
    return matches


def _compare(arrival: Arrival, stored: _Stored, audience: Audience | None) -> _Candidate | None:
    document, name = stored.document, _name(arrival.filename)
    if arrival.path and audience and audience.excludes(document.audience):
        # Each office's own edition of a policy.
        return None
    has_name = any(_name(version.filename) == name for version in stored.live)
    had_name = any(_name(version.filename) == name for version in stored.versions)
    title = arrival.prepared.title if arrival.prepared else ""
    has_title = any(_letters(version.shown_title) == _letters(title) for version in stored.live)
    is_identical = any(version.checksum == arrival.checksum for version in stored.live) or (
        (has_name or has_title) and any(each.digest == arrival.wording.digest for each in stored.wordings)
    )
    kept = max((each.share_kept_in(arrival.wording) for each in stored.wordings), default=0.0)
    likeness = max((each.likeness(arrival.wording) for each in stored.wordings), default=0.0) if kept else 0.0
    if arrival.prepared and arrival.prepared.is_sample:
        kept = likeness = max((arrival.wording.share_kept_in(each) for each in stored.wordings), default=0.0)
    has_no_text = not stored.wordings or arrival.prepared is None

    if not is_identical and any(version.checksum == arrival.checksum and version.title for version in stored.versions):
        reason = _("%(file)s is an earlier version of %(document)s, and would bring its old text back.")
    elif is_identical or (has_name and has_no_text) or (had_name and has_title and kept >= REVISION):
        reason = ""
    elif had_name and not has_no_text:
        reason = (
            _("%(file)s has the name and much of the text of %(document)s, but another title.")
            if kept >= REVISION
            else _("%(file)s has the name of a file of %(document)s, but little of its text.")
        )
    elif likeness >= REVISION:
        reason = _("%(file)s has much of the text of %(document)s, but another name.")
    elif any(title.casefold() == version.shown_title.casefold() for version in stored.live):
        reason = _("%(file)s has the title of %(document)s, but another name and text.")
    else:
        return None
    if not reason and audience not in (None, document.audience):
        reason = _("%(file)s seems to be %(document)s, but was given another audience.")
    found = _doubted(Match(arrival, document), reason) if reason else Match(arrival, document)
    return _Candidate((is_identical, not reason, _shared_path_parts(arrival.path, document.source)), likeness, found)


def _doubt_at_own_path(arrival: Arrival, stored: _Stored, audience: Audience | None) -> str:
    """The same path is the same document, but a routine import must not undo what HR did to it."""
    names = _names(Match(arrival, stored.document))
    is_live = any(version.checksum == arrival.checksum for version in stored.live)
    was_live = any(version.checksum == arrival.checksum for version in stored.versions)
    if was_live and not is_live and any(version.by_upload for version in stored.live):
        return _("%(file)s is older than the upload that replaced it in %(document)s, and would undo it.") % names
    is_for_all_files = not arrival.is_chosen and audience and not audience.is_everyone
    if audience and is_for_all_files and not audience.is_within(stored.document.audience):
        return _("%(file)s is %(document)s, which this import would open to other people.") % names
    return ""


def _guarded(found: Match, library: list[_Stored], audience: Audience | None) -> Match:
    """Whatever document the file is, it must not publish what HR restricted or withdrew."""
    arrival = found.arrival
    if found.doubt or arrival.prepared is None:
        return found
    readers = audience or (found.document.audience if found.document else Audience())
    names = {"file": arrival.path or arrival.filename, "readers": readers}
    for withdrawn in WithdrawnFile.objects.matching(arrival.checksum, "" if found.document else arrival.path):
        if withdrawn.was_restricted and audience is None and found.document is None:
            reason = _("%(file)s was restricted when HR deleted it, and would come back for: %(readers)s.")
            return replace(found, doubt=reason % names)
        if withdrawn.checksum == arrival.checksum and not arrival.is_chosen:
            return replace(found, doubt=_("%(file)s was deleted or discarded by HR, and would come back.") % names)
    if audience:
        return found
    own = [each.runs for stored in library if stored.document == found.document for each in stored.wordings]
    new = arrival.wording.runs.difference(*own)
    for stored in library:
        if stored.document != found.document and not readers.is_within(stored.document.audience):
            smaller = [(each.runs, min(len(each.runs), len(arrival.wording.runs))) for each in stored.wordings]
            if any(size and len(new & runs) >= COPY * size for runs, size in smaller):
                reason = _("%(file)s holds text of %(document)s, and would show it to: %(readers)s.")
                return replace(found, doubt=reason % (_names(Match(arrival, stored.document)) | names))
    return found


def _doubted(found: Match, reason: str) -> Match:
    return replace(found, doubt=reason % _names(found), may_be_separate=True)


def _names(found: Match) -> dict[str, object]:
    document = found.document and _("“%(title)s” (audience: %(audience)s)") % {
        "title": found.document.title,
        "audience": found.document.audience,
    }
    return {"file": found.arrival.path or found.arrival.filename, "document": document}


def _name(filename: str) -> str:
    """The same for a Word file and the PDF made from it."""
    return "".join(filter(str.isalnum, PurePath(filename).stem.casefold()))


def _letters(title: str) -> str:
    """The same for one year's edition and the next."""
    return "".join(filter(str.isalpha, title.casefold()))


def _shared_path_parts(one: str, other: str) -> int:
    """Counted from the end, which is what stays the same when a folder moves."""
    pairs = list(zip(reversed(PurePath(one).parts), reversed(PurePath(other).parts), strict=False))
    return next((number for number, (left, right) in enumerate(pairs) if left != right), len(pairs))
