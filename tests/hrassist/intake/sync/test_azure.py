import base64
import threading
import time
from unittest.mock import Mock

import pytest
from django.core import serializers

from hrassist.employees.models import Employee
from hrassist.intake.sync import reading
from hrassist.intake.sync.models import Result, Source
from hrassist.system.audit.models import AuditContent
from tests.hrassist.intake.sync.blob_server import BlobServer
from tests.policies.library import library_fixture  # noqa: F401


@pytest.fixture
def lake(db, settings, monkeypatch):
    settings.SYNC_ROOTS = ["abfs://landing/hr"]
    with BlobServer() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("AZURE_STORAGE_CONNECTION_STRING", server.connection_string())
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.setenv(name, "127.0.0.1")
        server.source = Source.objects.create(name="Lake", root="abfs://landing/hr", folder="sap")
        yield server
        server.shutdown()


def test_the_newest_blob_in_the_folder_is_downloaded_once_and_imported(lake):
    now = int(time.time())
    lake.blobs = {
        "hr/sap/monday.csv": (b"id,name\n1,Old Name\n", now - 900),
        "hr/sap/tuesday export.csv": ("id,name\n1,Zoë Amsel\n".encode(), now - 600),
        "hr/sap-test/other.csv": (b"id,name\n2,Next Door\n", now - 300),
        "hr/sap.csv": (b"id,name\n3,One Up\n", now - 300),
    }
    assert [result.summary for result in reading.check(lake.source)] == ["1 created, 0 updated, 0 unchanged"]
    assert reading.check(lake.source) == []
    assert Employee.objects.get().name == "Zoë Amsel"
    assert lake.downloads == ["hr/sap/tuesday export.csv"]


@pytest.mark.usefixtures("library")
def test_policies_are_read_from_every_folder_below_and_missed_when_they_go(lake):
    lake.source.kind, lake.source.pattern, then = "policies", "*", int(time.time()) - 900
    lake.blobs = {"hr/sap/bikes.md": (b"Two locks.", then), "hr/sap/yard/cars.md": (b"Park outside.", then)}
    assert reading.check(lake.source)[0].summary == "Indexed: 2. Unchanged: 0. Retired: 0."
    lake.blobs = {"hr/sap/bikes.md": (b"%PDF-1.7", then + 1)}
    [hold] = reading.check(lake.source)[0].holds
    assert hold.startswith("abfs://landing/hr/sap/yard/cars.md is gone")


@pytest.mark.parametrize("template", ["{whole}", "AccountKey={key}"])
def test_bad_credentials_are_reported_without_being_stored_or_logged(lake, monkeypatch, caplog, template):
    key = base64.b64encode(b"not the key of this server").decode()
    monkeypatch.setenv("AZURE_STORAGE_CONNECTION_STRING", template.format(whole=lake.connection_string(key), key=key))
    (result,) = reading.check(lake.source)
    cause = "access was refused" if template == "{whole}" else "the credentials are incomplete or malformed"
    assert result.summary == f"Cannot read abfs://landing/hr/sap: {cause}."
    rows = [*Source.objects.all(), *Result.objects.all(), *AuditContent.objects.all()]
    assert key not in serializers.serialize("json", rows) + caplog.text


def test_without_credentials_no_identity_of_the_machine_is_tried(lake, monkeypatch):
    monkeypatch.delenv("AZURE_STORAGE_CONNECTION_STRING")
    monkeypatch.setattr("fsspec.url_to_fs", connect := Mock())
    assert "no Azure credentials" in reading.check(lake.source)[0].summary
    connect.assert_not_called()


def test_a_missing_extra_is_named(lake, monkeypatch):
    monkeypatch.setattr("fsspec.url_to_fs", Mock(side_effect=ImportError))
    assert "'.[azure]'" in reading.check(lake.source)[0].summary
