from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import gettext as _

from hrassist.errors import Refusal

MEGABYTE = 1024 * 1024


def read_upload(file: UploadedFile, limit_bytes: int) -> bytes:
    """The file's bytes. Django spools a large upload to disk, so one past the limit never reaches memory."""
    if (file.size or 0) > limit_bytes:
        raise Refusal(
            _("%(name)s is larger than the limit of %(limit)d MB.")
            % {"name": file.name, "limit": limit_bytes // MEGABYTE}
        )
    return file.read()


class SeveralFilesInput(forms.FileInput):
    allow_multiple_selected = True


class SeveralFilesField(forms.FileField):
    def clean(self, data: Any, initial: Any = None) -> list[UploadedFile]:
        clean_one = super().clean
        return [clean_one(file, initial) for file in data or [None]]
