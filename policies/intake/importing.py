"""An import of files, folders and archives: what it will do to the library, and doing that all or not at all."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import PurePath

from django.db import transaction

from hrassist.errors import Held, Refusal
from policies import indexing, services
from policies.intake import sameness
from policies.intake.collecting import Collection
from policies.intake.sameness import Arrival, Match
from policies.models import Document, Version
from policies.readers.scans import IN_FULL, Recognition
from policies.services import Change, PolicyFile, Terms


@dataclass(frozen=True)
class Plan:
    matches: list[Match]
    changes: list[Change]
    # Documents that came from an imported folder and are no longer in it.
    missing: list[Document]
    # For each match, why HR has to decide on it, or nothing.
    reasons: list[str]

    @property
    def holds(self) -> list[str]:
        return list(filter(None, self.reasons))


def plan(collection: Collection, terms: Terms, *, separate: bool = False, recognition: Recognition = IN_FULL) -> Plan:
    """With `separate`, a file that may or may not be a stored document becomes one of its own."""
    is_chosen = len(collection.files) == 1 and not collection.folders
    arrivals = []
    for file in list(collection.files):
        try:
            is_held = services.already_held(file, Terms())
            prepared = None if is_held else indexing.prepare(file.data, file.source, recognition)
            arrivals.append(Arrival(file.filename, file.data, prepared, file.source, is_chosen))
        except Refusal as refusal:
            collection.set_aside(file.source, refusal)
    found = sameness.match(arrivals, terms.audience)
    matches = [sameness.as_separate(each) for each in found] if separate else found
    changes = [_change(each, terms) for each in matches]
    doubts = ["" if separate and each.may_be_separate else each.doubt for each in found]
    reasons = [" ".join(filter(None, pair)) for pair in zip(doubts, map(_opened_early, matches, changes), strict=True)]
    return Plan(matches, changes, _missing(matches, collection), reasons)


def apply(
    planned: Plan, *, accept: bool, retire_missing: bool, progress: Callable[[str], object] = lambda filename: None
) -> list[Version]:
    """Returns the versions that were added or published."""
    if planned.holds and not accept:
        may_be_separate = any(each.may_be_separate and each.document for each in planned.matches)
        advice = ["--accept replaces that document; --separate adds another."] if may_be_separate else []
        raise Held("The import", planned.holds + advice)
    changes = services.embed_changes(planned.changes, progress)
    with transaction.atomic():
        for document in planned.missing if retire_missing else ():
            services.retire(document, actor=None)
        for each in planned.matches:
            if each.document and each.document.source != each.arrival.path:
                services.move(each.document, each.arrival.path, actor=None)
        moved = [
            replace(change, file=change.file._replace(source=each.arrival.path))
            for change, each in zip(changes, planned.matches, strict=True)
        ]
        return services.apply_changes(moved, actor=None)


def _change(found: Match, terms: Terms) -> Change:
    arrival = found.arrival
    file = PolicyFile(found.document.source if found.document else arrival.path, arrival.filename, arrival.data)
    if not services.already_held(file, terms) and (revised := _version_revised(found)):
        # Mending a typo in next year's text, or in a draft, must not put it in force.
        is_draft = terms.draft or (revised.status == Version.Status.DRAFT and not arrival.is_chosen)
        terms = replace(terms, draft=is_draft, effective_from=terms.effective_from or revised.later_start)
    return Change(file, terms, arrival.prepared, publishes_draft=arrival.is_chosen and not terms.draft)


def _version_revised(found: Match) -> Version | None:
    """The version that the file is closest to. Of equals, today's for a chosen file, or else the last imported."""
    if found.document is None:
        return None
    versions = list(found.document.versions.searchable())
    # A new reading of a published file is no draft of HR's.
    published = {version.checksum for version in versions if version.status == Version.Status.READY}
    versions = [each for each in versions if each.status == Version.Status.READY or each.checksum not in published]
    if all(version.status == Version.Status.READY and not version.later_start for version in versions):
        return None

    def closeness(version: Version) -> tuple[float, bool, int]:
        is_in_force = version.status == Version.Status.READY and not version.later_start
        is_preferred = is_in_force if found.arrival.is_chosen else not version.by_upload
        is_same_file = version.checksum == found.arrival.checksum
        likeness = 2 if is_same_file else sameness.wording_of(version).likeness(found.arrival.wording)
        return likeness, is_preferred, version.pk

    return max(versions, key=closeness)


def _opened_early(found: Match, change: Change) -> str:
    """A wider audience applies at once, so with a text that waits it would open the present one."""
    document, terms = found.document, change.terms
    if document is None or terms.audience is None or terms.audience.is_within(document.audience):
        return ""
    present = document.versions.in_force().exclude(checksum=found.arrival.checksum)
    if (terms.draft or Version(effective_from=terms.effective_from).later_start) and present.exists():
        return (
            f"{found.arrival.path} will not be in force yet, but its audience would apply at once to the present "
            f"text of “{document.title}” (audience: {document.audience})."
        )
    return ""


def _missing(matches: list[Match], collection: Collection) -> list[Document]:
    folders = collection.folders
    live = list(Document.objects.filter(pk__in=Version.objects.searchable().values("document")).order_by("source"))
    earlier = Counter(filter(None, (_earlier_folder(each, folder) for each in matches for folder in folders)))
    # A folder has moved if most of its documents have. One revised file from elsewhere says nothing of the others.
    moved = [old for old, count in earlier.items() if 2 * count >= len(_inside(live, old))]
    matched = {each.document for each in matches}
    gone = [each for folder in folders for each in _inside(live, folder) if not collection.still_has(each.source)]
    left_behind = [each for folder in moved for each in _inside(live, folder)]
    return [each for each in dict.fromkeys(gone + left_behind) if each not in matched]


def _inside(documents: list[Document], folder: PurePath) -> list[Document]:
    return [document for document in documents if PurePath(document.source).is_relative_to(folder)]


def _earlier_folder(found: Match, folder: PurePath) -> PurePath | None:
    """The folder in which the document had the place that it now has in this one."""
    path = PurePath(found.arrival.path)
    if found.document is None or not path.is_relative_to(folder):
        return None
    place, old = path.relative_to(folder).parts, PurePath(found.document.source)
    if old == path or not old.is_absolute() or old.parts[-len(place) :] != place:
        return None
    return old.parents[len(place) - 1]
