"""Propose what each column holds. A mapping is plain data, so it can be shown, corrected and stored."""

from collections.abc import Mapping
from dataclasses import dataclass

from hrassist.employees import status_words
from hrassist.files.tables.cells import quoted
from hrassist.files.tables.headers import fold, humanised, slug, words
from hrassist.files.tables.options import by_column
from hrassist.files.tables.table import Table
from hrassist.intake.employees import content, leave_headers, managers, meaning, quota_headers, vocabulary

LEAVE = "leave"
OWN = "own"
SKIP = "skip"
TARGETS = [*vocabulary.NAMES, LEAVE, *quota_headers.NAMES, OWN, SKIP]


@dataclass
class Source:
    """One column of the file, and where it goes."""

    column: int
    header: str
    target: str  # one of TARGETS
    label: str = ""
    unit: str = ""  # a leave balance's unit or the pay's period, when the header states it
    less: int | None = None  # for leave given as granted and taken: the column to subtract
    note: str = ""
    is_guess: bool = False  # placed by its meaning, because no known word is in its header


def recognise(header: str) -> str | None:
    found = vocabulary.match(header) or quota_headers.match(header)
    return found[0] if found else LEAVE if leave_headers.parse(header) else None


def propose(table: Table, corrections: Mapping[str, str] | None = None) -> list[Source]:
    """`corrections` gives a target by header. A column that is in doubt stays the company's own, which is private."""
    samples = table.samples()
    targets = by_column(table, corrections or {}, TARGETS)
    is_export = table.headers[: len(vocabulary.EXPORTED)] == vocabulary.EXPORTED
    quotas = {} if is_export else quota_headers.propose(table.headers, samples, targets)
    targets |= quotas
    targets |= _standard_fields(table, samples, targets)
    guessed: dict[int, str] = {}
    # The second round can find the manager among ids and names that the first one found.
    for _ in range(0 if is_export else 2):
        guessed |= (found := meaning.propose(table.headers, samples, targets | guessed))
        if not {"employee_id", "name"}.intersection(found.values()):
            break
    targets |= guessed
    at = {field: column for column, field in targets.items()}
    if "manager_id" not in (corrections or {}).values() and managers.ids_contradict_names(table, at):
        targets[at["manager_id"]] = OWN
        table.note(f"{quoted(table.headers[at['manager_id']])} holds no employee ids, so managers were found by name.")
    sources = [_source(table, column, targets.get(column), samples[column]) for column in range(len(table.headers))]
    for column, field in guessed.items():
        sources[column].is_guess = True
        sources[column].note = f"{quoted(table.headers[column])} was read as {field}, from its meaning and its values."
    if quotas:
        _drop_per_quota(table, [source for source in sources if source.column not in targets], sources)
    else:
        sources += _leave(sources, samples, fixed=set(targets))
    for source in sources:
        if source.target == OWN and source.column not in targets:
            _screen(table, source, samples[source.column])
    return sources


def _drop_per_quota(table: Table, undecided: list[Source], sources: list[Source]) -> None:
    """A column that describes the row's quota has no single value for the employee."""
    keys = [source.column for source in sources if source.target in ("employee_id", "name", "first_name", "last_name")]
    firsts: dict[tuple[str, ...], list[str]] = {}
    varying = {source.column for source in undecided if quota_headers.match(source.header)}
    for _, cells in table.rows() if undecided else ():
        first = firsts.setdefault(tuple(cells[column] for column in keys), cells)
        varying.update(source.column for source in undecided if first[source.column] != cells[source.column])
    for source in undecided:
        if source.column in varying:
            source.target, source.note = SKIP, f"{quoted(source.header)} describes single quotas, and was left out."


def _standard_fields(table: Table, samples: list[list[str]], fixed: dict[int, str]) -> dict[int, str]:
    if table.headers[: len(vocabulary.EXPORTED)] == vocabulary.EXPORTED:
        taken = set(fixed.values())
        return {n: field for n, field in enumerate(vocabulary.EXPORTED) if n not in fixed and field not in taken}
    candidates = []
    for column, (header, values) in enumerate(zip(table.headers, samples, strict=True)):
        if column in fixed or not (found := vocabulary.match(header) or _by_content(header, values)):
            continue
        field, rank = found
        if header in table.headers[:column] and values != samples[table.headers.index(header)]:
            raise table.refusal(table.header_row, column, "two columns have this header; rename or remove one")
        if field == "name" and words(header) in (["employee"], ["worker"]) and all(_is_code(v) for v in values):
            field, rank = "employee_id", 2000
        if content.fits(field, values):
            # "Active" and "Inactive" are a status only when no column tells permanent from probation.
            candidates.append((not values, field == "status" and not content.is_standing(values), rank, column, field))
    chosen = {field: column for column, field in fixed.items()}
    for *_, column, field in sorted(candidates):
        chosen.setdefault(field, column)
    _settle_activity(samples, chosen, [column for *_, column, field in sorted(candidates) if field == "status"], fixed)
    _settle_names(table, samples, chosen)
    if "pay" in chosen and vocabulary.split_period(table.headers[chosen["pay"]])[1]:
        # Beside "Annual salary", a frequency says how often it is paid out, not what the figure covers.
        chosen.pop("pay_period", None)
    if "pay" not in chosen:
        chosen = {
            field: column
            for field, column in chosen.items()
            if field not in ("pay_currency", "pay_period") or len(words(table.headers[column])) > 1
        }
    return {column: field for field, column in chosen.items() if column not in fixed}


def _settle_activity(
    samples: list[list[str]], chosen: dict[str, int], statuses: list[int], fixed: dict[int, str]
) -> None:
    """Of two status columns, one may give the employment type and the other who still works here."""
    if "activity" in chosen or not (others := [column for column in statuses if column != chosen["status"]]):
        return

    def telling(column: int) -> tuple[int, int]:
        values = samples[column]
        return sum(map(status_words.is_about_activity, values)), -sum(map(status_words.is_employment_type, values))

    best = max([*others, *([] if chosen["status"] in fixed else [chosen["status"]])], key=telling)
    beside_types = any(telling(column)[1] for column in (chosen["status"], *others))
    if telling(best)[0] or (samples[best] and beside_types and not telling(best)[1]):
        chosen["activity"] = best
        if best == chosen["status"]:
            chosen["status"] = others[0]


def _is_code(value: str) -> bool:
    return " " not in value and any(character.isdigit() for character in value)


def _by_content(header: str, values: list[str]) -> tuple[str, int] | None:
    parts = set(words(header))
    if parts & {"previous", "prior", "former", "old", "next", "new", "manager", "supervisor", "home"}:
        return None
    if content.is_standing(values) and parts & {"employment", "employee", "contract", "staff", "worker", "tenure"}:
        return "status", 1000
    return ("time_zone", 1000) if content.is_time_zone(values) else None


def _settle_names(table: Table, samples: list[list[str]], chosen: dict[str, int]) -> None:
    """Keep either a whole name or its two parts. Beside one part, "Name" is often the other."""
    for whole, first, last in (
        ("name", "first_name", "last_name"),
        ("manager", "manager_first_name", "manager_last_name"),
    ):
        parts = [field for field in (first, last) if field in chosen]
        if whole in chosen and len(parts) == 1:
            pairs = zip(samples[chosen[whole]], samples[chosen[parts[0]]], strict=False)
            nickname = "preferred" in words(table.headers[chosen[parts[0]]])
            if not nickname and not any(fold(part) in fold(name) for name, part in pairs):
                chosen[last if parts == [first] else first] = chosen.pop(whole)
                continue
        if whole in chosen and len(parts) == 2 and not any(" " in name for name in samples[chosen[whole]]):
            del chosen[whole]
        elif whole in chosen:
            for field in parts:
                del chosen[field]


def _source(table: Table, column: int, target: str | None, values: list[str]) -> Source:
    header = table.headers[column]
    if target == LEAVE:
        leave = leave_headers.parse(header) or leave_headers.parse(f"{header} leave")
        return Source(column, header, LEAVE, leave.label if leave else header, leave.unit if leave else "")
    if target == SKIP:
        return Source(column, header, SKIP)
    if target not in (None, OWN):
        period = vocabulary.split_period(header)[1] if target == "pay" else ""
        return Source(column, header, str(target), vocabulary.label(header, str(target)), period)
    if not slug(header):
        return Source(column, header, SKIP, note=f"Column {column + 1} has no header, and was left out." * bool(values))
    return Source(column, header, OWN, humanised(header))


def _screen(table: Table, source: Source, values: list[str]) -> None:
    header, found = quoted(source.header), vocabulary.match(source.header)
    counts_leave = leave_headers.parse(source.header) and content.is_figures(values)
    if not counts_leave and content.is_sensitive(source.header, values):
        source.target = SKIP
        table.tally("Sensitive columns that were left out", header)
    elif found and not content.fits(found[0], values):
        source.note = f"{header} does not hold values like a {found[0]}, so it was kept as a company column."


def _leave(sources: list[Source], samples: list[list[str]], fixed: set[int]) -> list[Source]:
    """Turn each kind of leave's balance column into LEAVE. Returns the balances that are worked out instead."""
    kinds: dict[str, list[tuple[Source, leave_headers.LeaveHeader]]] = {}
    # Alone, "SL" may number the rows. Beside "CL" it is sick leave.
    short = [source for source in sources if fold(source.header) in leave_headers.SHORT]
    for source in sources:
        header = leave_headers.parse(source.header + " balance" * (len(short) > 1 and source in short))
        if header and source.column not in fixed and content.is_figures(samples[source.column]):
            kinds.setdefault(slug(header.label), []).append((source, header))
    for source in sources:
        if source.target == LEAVE:
            kinds.pop(slug(source.label), None)
    derived = []
    for columns in kinds.values():
        roles = {header.role: (source, header) for source, header in reversed(columns)}
        if "balance" in roles or ("" in roles and "taken" not in roles):
            source, header = roles.get("balance") or roles[""]
            source.target, source.label, source.unit = LEAVE, header.label, header.unit
        elif len(columns) == 2 and set(roles) == {"granted", "taken"} and len({h.unit for _, h in columns} - {""}) < 2:
            (granted, header), (taken, other) = roles["granted"], roles["taken"]
            note = f"The {header.label} balance is {quoted(granted.header)} less {quoted(taken.header)}."
            unit = header.unit or other.unit
            derived.append(Source(granted.column, granted.header, LEAVE, header.label, unit, taken.column, note))
        else:
            source = columns[0][0]
            source.note = f"{quoted(source.header)} may not be what is left, so it was kept as a company column."
    return derived
