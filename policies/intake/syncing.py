"""Keeps the library in step with a sync source. What is in doubt waits for HR, and everything else goes ahead."""

from dataclasses import replace
from functools import partial
from pathlib import PurePath

from django.utils import timezone
from django.utils.translation import gettext as _

from hrassist.errors import Refusal
from hrassist.intake.sync.folders import Delivery, Taken
from hrassist.intake.sync.storage import Entry
from policies.audiences import Audience
from policies.intake import importing
from policies.intake.collecting import Collection, Loader
from policies.models import Document, Version
from policies.passages import embeddings
from policies.readers.scans import Recognition
from policies.services import Change, Terms


def take(delivery: Delivery) -> Taken:
    collection = Collection(is_tolerant=True)
    files: list[tuple[str, Loader]] = [
        (place, partial(_load, delivery, entry)) for place, entry in delivery.files.items()
    ]
    collection.add_folder(delivery.location, files)
    for place in delivery.unmatched:
        collection.pass_over(
            f"{delivery.location}/{place}", _("it is hidden, a link, or not among the source’s file names.")
        )
    plan = importing.plan(collection, Terms(), recognition=Recognition(on_page=delivery.keep_alive))

    taken = Taken(refusals=list(collection.refused.values()))
    agreed = partial(_agreed, delivery, taken)
    going = [
        (found, change if found.document else _with_folder_audience(change))
        for found, change, hold in zip(plan.matches, plan.changes, plan.reasons, strict=True)
        if not hold or agreed(f"{hold} {_dated(delivery, found.arrival.path)}")
    ]
    retiring = [document for document in plan.missing if agreed(_retirement(document))]
    plan = importing.Plan([found for found, _change in going], [change for _found, change in going], retiring, [])
    versions = importing.apply(plan, accept=True, retire_missing=True, progress=lambda name: delivery.keep_alive())
    embeddings.fill_missing()

    taken.summary = _("Indexed: %(new)d. Unchanged: %(same)d. Retired: %(retired)d.") % {
        "new": len(versions),
        "same": len(going) - len(versions),
        "retired": len(retiring),
    }
    taken.has_changed = bool(versions or retiring)
    for version in versions:
        names = {"file": version.document.source, "audience": version.document.audience}
        taken.notices += [_("%(file)s was indexed, for: %(audience)s.") % names, *version.note.splitlines()]
    taken.notices += collection.passed_over.values()
    return taken


def _load(delivery: Delivery, entry: Entry, limit: int) -> bytes:
    if entry.size > limit:
        raise Refusal(
            _("%(name)s is larger than the limit of %(limit)d MB.") % {"name": entry.name, "limit": limit >> 20}
        )
    return delivery.read(entry)


def _agreed(delivery: Delivery, taken: Taken, question: str) -> bool:
    if question in delivery.approved:
        return True
    if question in delivery.declined:
        taken.declined.append(question)
    else:
        taken.holds.append(question)
    return False


def _dated(delivery: Delivery, path: str) -> str:
    """HR's answer is about the file as it was, so a changed one is asked about again."""
    place = PurePath(path).relative_to(delivery.location)
    entry = next(delivery.files[str(each)] for each in (place, *place.parents) if str(each) in delivery.files)
    return _("The file is of %s.") % f"{timezone.localtime(entry.modified_at):%Y-%m-%d %H:%M:%S}"


def _retirement(document: Document) -> str:
    names = {"file": document.source, "title": document.title}
    return _("%(file)s is gone from the folder, so “%(title)s” would stop answering.") % names


def _with_folder_audience(change: Change) -> Change:
    """A new file in a folder of restricted documents is not for everyone."""
    folder = PurePath(change.file.source).parent
    live = Document.objects.filter(pk__in=Version.objects.searchable().values("document"))
    beside = live.filter(source__startswith=change.file.source.rpartition("/")[0])
    audiences = [each.audience for each in beside if PurePath(each.source).parent == folder]
    if not audiences or any(audience.is_everyone for audience in audiences):
        return change
    audience = audiences[0] if all(each == audiences[0] for each in audiences) else Audience(hr_only=True)
    return replace(change, terms=replace(change.terms, audience=audience))
