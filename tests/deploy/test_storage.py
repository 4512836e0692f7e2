from pathlib import PurePosixPath

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.core.files.base import ContentFile
from django.core.files.storage import Storage, default_storage

from hrassist.config import storage
from hrassist.intake.previews import services as imports
from hrassist.system.audit import chain, checkpoints
from policies import services
from policies.pages import downloads
from tests.policies.library import library_fixture  # noqa: F401


class Bucket(Storage):
    """Like an object store, it has names and no paths."""

    def __init__(self, bucket_name):
        self.bucket_name, self.objects = bucket_name, {}

    def _save(self, name, content):
        self.objects[name] = content.read()
        return name

    def _open(self, name, mode):
        return ContentFile(self.objects[name], name)

    def exists(self, name):
        return name in self.objects

    def delete(self, name):
        self.objects.pop(name, None)

    def listdir(self, path):
        return [], [each.name for each in map(PurePosixPath, self.objects) if str(each.parent) == path]


@pytest.fixture
def configure(settings, monkeypatch):
    def start(backend, options):
        monkeypatch.setenv("HRASSIST_STORAGE_BACKEND", backend)
        monkeypatch.setenv("HRASSIST_STORAGE_OPTIONS", options)
        settings.STORAGES = {**settings.STORAGES, "default": storage.from_environment()}
        storage.check()

    return start


def test_policies_imports_and_checkpoints_work_on_a_storage_without_paths(
    library, configure, django_capture_on_commit_callbacks
):
    configure(f"{__name__}.Bucket", '{"bucket_name": "hr"}')
    with django_capture_on_commit_callbacks(execute=True):
        version = services.upload("a.md", "a.md", b"# Cycling\nLock your bike.", actor=library.hr)
        upload = imports.receive("employees", b"id,name\nR1,Ottilie Brandvold\n", "staff.csv", "", actor=library.hr)
        chain.seal()

    assert library.found("bike") == ["Lock your bike."]
    assert downloads.original(version, inline=False).content == b"# Cycling\nLock your bike."
    assert list(imports.sheet_of(upload).table.headers) == ["id", "name"]
    assert checkpoints.stored() == [chain.head()]
    assert (default_storage.bucket_name, len(default_storage.objects)) == ("hr", 3)


@pytest.mark.parametrize(
    ("backend", "options", "cause"),
    [
        ("", '{"key": "hunter2"}', "needs HRASSIST_STORAGE_BACKEND"),
        ("nowhere.Storage", "", "not installed"),
        ("builtins.dict", "", "not a Django storage"),
        (f"{__name__}.Bucket", "key=hunter2", "must be a JSON object"),
        (f"{__name__}.Bucket", '["hunter2"]', "must be a JSON object"),
        (f"{__name__}.Bucket", '{"key": "hunter2"}', "does not accept the options"),
    ],
)
def test_a_storage_that_cannot_work_stops_the_start_and_repeats_no_credential(configure, backend, options, cause):
    with pytest.raises(ImproperlyConfigured, match=cause) as refusal:
        configure(backend, options)
    assert "hunter2" not in str(refusal.value)
