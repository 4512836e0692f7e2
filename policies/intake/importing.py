"""An import from disk: what it will do to the library, and doing that all or not at all."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from django.db import transaction

from hrassist.errors import Held
from policies import indexing, services
from policies.intake import sameness
from policies.intake.sameness import Arrival, Match
from policies.models import Document, Version
from policies.services import Change, PolicyFile, Terms


@dataclass(frozen=True)
class Plan:
    matches: list[Match]
    changes: list[Change]
    # Documents that came from an imported folder and are no longer in it.
    missing: list[Document]
    holds: list[str]


def plan(files: Sequence[PolicyFile], folders: Sequence[Path], terms: Terms, *, separate: bool = False) -> Plan:
    """With `separate`, a file that may or may not be a stored document becomes one of its own."""
    is_chosen = len(files) == 1 and not folders
    matches = sameness.match([_arrival(file, is_chosen) for file in files], terms.audience)
    holds = [_question(each) for each in matches if each.doubt and not (separate and each.may_be_separate)]
    if separate:
        matches = [sameness.as_separate(each) for each in matches]
    changes = [_change(each, terms) for each in matches]
    holds += filter(None, map(_opened_early, matches, changes))
    return Plan(matches, changes, _missing(matches, folders), holds)


def apply(
    planned: Plan, *, accept: bool, retire_missing: bool, progress: Callable[[str], object] = lambda filename: None
) -> list[Version]:
    """Returns the versions that were added or published."""
    if planned.holds and not accept:
        raise Held("The import", planned.holds)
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


def _arrival(file: PolicyFile, is_chosen: bool) -> Arrival:
    services.check(file)
    prepared = None if services.already_held(file, Terms()) else indexing.prepare(file.data, file.source)
    return Arrival(file.filename, file.data, prepared, file.source, is_chosen)


def _question(found: Match) -> str:
    if found.may_be_separate:
        return f"{found.doubt} --accept replaces that document; --separate adds another."
    return found.doubt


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


def _missing(matches: list[Match], folders: Sequence[Path]) -> list[Document]:
    live = list(Document.objects.filter(pk__in=Version.objects.searchable().values("document")).order_by("source"))
    earlier = Counter(filter(None, (_earlier_folder(each, folder) for each in matches for folder in folders)))
    # A folder has moved if most of its documents have. One revised file from elsewhere says nothing of the others.
    moved = [old for old, count in earlier.items() if 2 * count >= len(_inside(live, old))]
    matched = {each.document for each in matches}
    gone = [each for folder in folders for each in _inside(live, folder) if not Path(each.source).exists()]
    left_behind = [each for folder in moved for each in _inside(live, folder)]
    return [each for each in dict.fromkeys(gone + left_behind) if each not in matched]


def _inside(documents: list[Document], folder: Path) -> list[Document]:
    return [document for document in documents if Path(document.source).is_relative_to(folder)]


def _earlier_folder(found: Match, folder: Path) -> Path | None:
    """The folder in which the document had the place that it now has in this one."""
    path = Path(found.arrival.path)
    if found.document is None or not path.is_relative_to(folder):
        return None
    place, old = path.relative_to(folder).parts, Path(found.document.source)
    if old == path or not old.is_absolute() or old.parts[-len(place) :] != place:
        return None
    return old.parents[len(place) - 1]
