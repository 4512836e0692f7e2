"""HR's choices for a file, kept for the next one with the same headers."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict

from django.db import transaction

from hrassist.accounts.models import User
from hrassist.errors import Refusal
from hrassist.files.tables.conventions import Hints
from hrassist.files.tables.headers import fold
from hrassist.files.tables.questions import CHANGED_ROWS
from hrassist.files.tables.table import Table
from hrassist.intake.imports.models import Choices, RememberedMapping
from hrassist.system.audit.services import record

# Any number of columns can have these targets.
REPEATABLE = ("leave", "own", "skip")


def find(kind: str, headers: Sequence[str]) -> RememberedMapping | None:
    return RememberedMapping.objects.filter(kind=kind, headers_digest=_digest(headers)).first()


def corrections_for(kind: str, headers: Sequence[str]) -> dict[str, str]:
    saved = find(kind, headers)
    return saved.corrections if saved else {}


def completed(
    kind: str, table: Table, corrections: Mapping[str, str] | None, hints: Hints | None
) -> tuple[Mapping[str, str] | None, Hints | None]:
    """Add what is remembered for the table's headers. What the caller says comes first."""
    if not (saved := find(kind, table.headers)):
        return corrections, hints
    table.note(f"The choices that HR confirmed for {saved.filename} were used, because the headers are the same.")
    given = dict(corrections or {})
    headers, fields = set(map(fold, given)), set(given.values()).difference(REPEATABLE)
    stored = corrections_for(kind, table.headers)
    kept = {key: field for key, field in stored.items() if fold(key) not in headers and field not in fields}
    answers = {name: answer or saved.answers.get(name, "") for name, answer in asdict(hints or Hints()).items()}
    answers["values"] = _with_values(saved.answers.get("values", {}), hints.values if hints else {})
    return kept | given, Hints(**answers)


def remember_values(kind: str, table: Table, values: Mapping[str, str], *, actor: User | None) -> None:
    """Keep a command's answers to the import's questions. Its other options hold for that run only."""
    saved = find(kind, table.headers) or RememberedMapping(kind=kind, filename=table.name)
    if (merged := _with_values(known := saved.answers.get("values", {}), values)) != known:
        saved.answers = saved.answers | {"values": merged}
        remember(saved, table.headers, actor=actor)


def _with_values(known: Mapping[str, str], given: Mapping[str, str]) -> dict[str, str]:
    replaced = set(map(fold, given))
    return {**{key: answer for key, answer in known.items() if fold(key) not in replaced}, **given}


def remember(choices: Choices, headers: Sequence[str], *, actor: User | None) -> None:
    saved = find(choices.kind, headers)
    answers = dict(choices.answers)
    values = {key: answer for key, answer in answers.pop("values", {}).items() if fold(key) != fold(CHANGED_ROWS)}
    answers |= {"values": values} if values else {}
    old = {"columns": saved.corrections, "answers": saved.answers} if saved else {"columns": {}, "answers": {}}
    new = {"columns": choices.corrections, "answers": answers}
    if not any(new.values()):
        if saved and actor:
            forget(saved, actor=actor)
        return
    RememberedMapping.objects.update_or_create(
        kind=choices.kind,
        headers_digest=_digest(headers),
        defaults={
            "filename": choices.filename,
            "headers": list(headers),
            "corrections": choices.corrections,
            "answers": answers,
        },
    )
    if old != new:
        record("imports.mapping_saved", actor=actor, file=choices.filename, old=old, new=new)


@transaction.atomic
def forget(saved: RememberedMapping, *, actor: User) -> None:
    if not actor.is_hr:
        raise Refusal("Only HR can change how files are imported.")
    if RememberedMapping.objects.filter(pk=saved.pk).delete()[0]:
        old = {"columns": saved.corrections, "answers": saved.answers}
        record("imports.mapping_forgotten", actor=actor, file=saved.filename, old=old)


def _digest(headers: Sequence[str]) -> str:
    return hashlib.sha256(json.dumps(sorted(fold(header) for header in headers if header)).encode()).hexdigest()
