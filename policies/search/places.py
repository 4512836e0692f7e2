"""Whether a passage is meant for the asker's own location, so that a local supplement can outrank the handbook."""

from collections.abc import Callable

from hrassist.employees.access import Viewer
from hrassist.system import generations
from policies import audiences
from policies.models import Document
from policies.search.index import Index


def _load() -> tuple[list[str], dict[int, str]]:
    """The employees' locations, and those that each document's audience lists."""
    addressed = Document.objects.exclude(locations="").values_list("pk", "locations")
    return audiences.values_in_use("locations"), dict(addressed)


known = generations.Cached(_load, generations.EMPLOYEES, generations.POLICIES)


def judge(viewer: Viewer, index: Index, question: str) -> Callable[[int], int]:
    """Gives 1 for a row that is for the location in question, -1 for one that is for another, and otherwise 0.

    That location is the asker's own unless the question names one. A document's audience says whom it is for,
    and so do its title and headings.
    """
    locations, addressed = known()
    own = [viewer.employee.location] if viewer.employee and viewer.employee.location else []
    wanted = [name for name in locations if audiences.names(question, name)] or own

    def of_row(row: int) -> int:
        entry = index.entries[row]
        address = " ".join([addressed.get(entry.document_id, ""), entry.title, *entry.headings])
        named = [name for name in locations if audiences.names(address, name)]
        # "Lyon, France" and "Paris, France" share a part, so a match on the wanted one comes first.
        return 0 if not (named and wanted) else 1 if set(named) & set(wanted) else -1

    return of_row
