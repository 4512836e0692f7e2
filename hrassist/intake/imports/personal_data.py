from functools import partial

from django.core.files.storage import default_storage
from django.db import transaction
from django.utils.translation import gettext_lazy as _

from hrassist.access.privacy.register import Erasing, Holding, Rows
from hrassist.errors import Refusal
from hrassist.intake.imports.models import RememberedMapping, Upload
from hrassist.intake.previews import services


def _holds(upload: Upload, erasing: Erasing) -> bool:
    try:
        rows = services.sheet_of(upload).table.rows()
        return any(
            erasing.employee.employee_id in cells or erasing.marks.are_in(" ".join(cells)) for _row, cells in rows
        )
    except Refusal:
        # What cannot be read cannot be cleared either.
        return True


def _holding(erasing: Erasing) -> Rows:
    return Upload.objects.filter(pk__in=[upload.pk for upload in Upload.objects.all() if _holds(upload, erasing)])


def _discard(rows: Rows, erasing: Erasing) -> None:
    for upload in rows:
        transaction.on_commit(partial(default_storage.delete, upload.path))
    rows.delete()


HOLDINGS = [
    Holding(
        Upload,
        _("Files waiting to be imported"),
        "uploader__employee",
        ["kind", "created_at"],
        remove=_discard,
        texts=["filename", "worksheet"],
        showing=_holding,
        clean=_discard,
    ),
    Holding(RememberedMapping, _("Import choices"), texts=["filename"]),
]
