"""Files into and out of the employee list."""

from functools import partial

from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from hrassist.employees.admin.undo import undo_page
from hrassist.intake.employees.exporting import export_employees
from hrassist.intake.imports.models import Kind
from hrassist.intake.previews.pages import ImportPages
from hrassist.system.admin.base import HrAdmin, View, actor

INTRODUCTION = _(
    "Upload an export from your HR system. A new employee needs an id and a name; a file of leave balances needs"
    " only the id. You see every change first, and can undo the import afterwards."
)


def file_routes(admin: HrAdmin) -> list[tuple[str, View, str]]:
    pages = ImportPages(admin, Kind.EMPLOYEES, _("Import employees or leave balances"), INTRODUCTION)
    return [*pages.routes(), ("import/undo/", partial(undo_page, admin), "import_undo"), ("export/", export, "export")]


def export(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return HttpResponseNotAllowed(["POST"])
    # Without the byte order mark, Excel misreads accents.
    text = "\ufeff" + "".join(export_employees("csv", actor=actor(request)))
    disposition = f'attachment; filename="employees-{timezone.localdate()}.csv"'
    return HttpResponse(text, "text/csv; charset=utf-8", headers={"Content-Disposition": disposition})
