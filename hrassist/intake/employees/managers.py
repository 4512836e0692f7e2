"""Check a column of managers' ids against the column of their names."""

from collections import defaultdict

from hrassist.employees.models import Employee
from hrassist.files.tables.table import Table
from hrassist.intake.employees import vocabulary
from hrassist.intake.employees.references import loose_id, name_key


def ids_contradict_names(table: Table, at: dict[str, int]) -> bool:
    """Whether the named managers mostly have other ids, as when a system numbers its managers separately."""
    names = [at[field] for field in ("name", "first_name", "last_name") if field in at]
    bosses = [at[field] for field in ("manager", "manager_first_name", "manager_last_name") if field in at]
    if not (bosses and "manager_id" in at and "employee_id" in at):
        return False
    ids = {at["employee_id"]}
    ids |= {n for n, header in enumerate(table.headers) if (vocabulary.match(header) or [""])[0] == "employee_id"}
    ids_by_name: dict[str, set[str]] = defaultdict(set)
    pairs = set()
    for _, cells in table.rows():
        ids_by_name[name_key(" ".join(cells[n] for n in names))].update(loose_id(cells[n]) for n in ids)
        if (name := name_key(" ".join(cells[n] for n in bosses))) and cells[at["manager_id"]]:
            pairs.add((name, loose_id(cells[at["manager_id"]])))
    if elsewhere := {name for name, _ in pairs} - ids_by_name.keys():
        for employee_id, name in Employee.objects.values_list("employee_id", "name").iterator():
            if (key := name_key(name)) in elsewhere:
                ids_by_name[key].add(loose_id(employee_id))
    agreeing = [manager_id in ids_by_name[name] for name, manager_id in pairs if name in ids_by_name]
    # One disagreement may be a namesake of a manager who is not on record.
    return agreeing.count(False) > max(1, agreeing.count(True))
