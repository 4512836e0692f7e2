"""Files in which people go by something other than their employee id."""

from collections.abc import Mapping

from hrassist.files.tables.cells import quoted
from hrassist.files.tables.headers import fold, words
from hrassist.files.tables.table import Table
from hrassist.intake.employees import vocabulary
from hrassist.intake.employees.mapping import OWN, Source


def internal_ids(table: Table, mapping: list[Source], references: set[str]) -> dict[str, str] | None:
    """Employee ids by the HR system's own id, when that is what the manager column holds."""
    fields = {source.target: source for source in mapping}
    manager, own_id = fields.get("manager_id") or fields.get("manager"), fields.get("employee_id")
    if not manager or not own_id or not references:
        return None
    for source in mapping:
        if source.target != OWN or (vocabulary.match(source.header) or [""])[0] != "employee_id":
            continue
        pairs = {(cells[source.column], " ".join(cells[own_id.column].split())) for _, cells in table.rows()}
        pairs = {pair for pair in pairs if pair[0]}
        if len(ids := dict(pairs)) != len(pairs):
            continue
        inner, outer = len(references & ids.keys()), len(references & set(ids.values()))
        # Where both kinds of id fit, "Supervisor ID" goes with "Person ID" and not with "Employee #".
        ending = words(manager.header)[-1:]
        is_named = ending == words(source.header)[-1:] != words(own_id.header)[-1:]
        is_named = is_named and "employee" not in words(manager.header)
        if inner > max(outer, len(references) / 2) or (inner == outer > 0 and is_named):
            table.note(f"{quoted(manager.header)} was read as referring to {quoted(source.header)}.")
            return ids
    return None


def renumbered(names: Mapping[str, str], stored_names: Mapping[str, str]) -> tuple[str, str] | None:
    """An id of the file and that person's stored id, if most of the file is known people under other ids."""
    strangers = {key: name for key, name in names.items() if fold(stored_names.get(key, "")) != fold(name)}
    if len(strangers) <= len(names) / 2:
        return None
    ids = {fold(name): key for key, name in stored_names.items()}
    moved = list({name: (key, ids[fold(name)]) for key, name in strangers.items() if fold(name) in ids}.values())
    return moved[0] if len(moved) > max(2, len(names) / 2) else None
