import os
import time
from itertools import count

import pytest
from django.core.management import call_command
from django.urls import reverse

from hrassist.intake.sync import reading, services
from hrassist.intake.sync.models import Source
from policies import services as documents
from policies.audiences import Audience
from policies.models import Document, Version
from tests.office_files import zipped
from tests.policies.library import library_fixture  # noqa: F401


class Share:
    def __init__(self, folder, hr):
        self.folder, self._times = folder, count(int(time.time()) - 5000)
        self.source = Source(name="Handbook", kind="policies", root=str(folder))
        services.save_source(self.source, actor=hr)

    def put(self, name, text):
        (path := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        os.utime(path, (moment := next(self._times), moment))

    def check(self):
        return next(iter(reading.check(self.source)), None)


@pytest.fixture
def share(tmp_path, settings, library):
    (folder := tmp_path / "share").mkdir()
    settings.SYNC_ROOTS = [str(folder)]
    share = Share(folder, library.hr)
    share.put("bikes.md", "Two locks.")
    share.put("yard/cars.md", "Park outside.")
    return share


def answering():
    return sorted(Version.objects.in_force().values_list("chunks__text", flat=True))


def test_new_and_changed_files_are_indexed_and_audiences_kept(share):
    share.put("yard/map.gif", "x")
    first = share.check()
    assert (first.outcome, answering()) == ("imported", ["Park outside.", "Two locks."])
    assert any("map.gif" in notice for notice in first.notices)
    assert share.check() is None
    documents.set_audience(Document.objects.get(title="Cars"), Audience(managers_only=True), actor=None)
    share.put("yard/cars.md", "Park inside.")
    share.put("yard/vans.md", "Reverse in.")
    share.put("more.zip", zipped({"boots.md": "Steel toes."}))
    assert share.check().summary == "Indexed: 3. Unchanged: 1. Retired: 0."
    assert sorted(Document.objects.filter(managers_only=True).values_list("title", flat=True)) == ["Cars", "Vans"]


def test_a_folder_that_was_imported_by_hand_is_unchanged(share):
    call_command("import_policies", share.folder)
    assert (share.check().outcome, Version.objects.count()) == ("same", 2)


def test_removed_files_answer_until_hr_confirms_and_a_no_is_remembered(share, client, library):
    share.check()
    (share.folder / "bikes.md").unlink()
    (share.folder / "yard/cars.md").unlink()
    share.put("boots.md", "Steel toes.")
    waiting = share.check()
    assert (waiting.outcome, answering()) == ("waiting", ["Park outside.", "Steel toes.", "Two locks."])
    client.force_login(library.hr)
    url = reverse("admin:sync_result_change", args=[waiting.pk])
    assert "“Bikes” would stop answering" in client.get(url).text
    client.post(url, {"approve": "", "hold": "0"})
    assert (share.check().decided_by, answering()) == (library.hr, ["Park outside.", "Steel toes."])
    share.put("boots.md", "Rubber soles.")
    assert (share.check().outcome, answering()) == ("imported", ["Park outside.", "Rubber soles."])


def test_a_copy_of_a_restricted_document_waits_and_an_approval_does_not_cover_a_later_file(share, library):
    bands = "Band one earns forty, band two earns fifty and band three earns sixty thousand a year."
    documents.set_audience(library.publish(bands, "bands.md").document, Audience(hr_only=True), actor=None)
    share.put("bands.md", bands)
    share.put("copy.md", bands)
    waiting = share.check()
    assert "would show it to" in waiting.holds[0]
    services.decide(waiting, approve=True, actor=library.hr)
    share.put("copy.md", f"{bands} Ana earns more.")
    assert share.check().outcome == "waiting"
    assert not Document.objects.filter(title="Copy").exists()


def test_a_broken_file_is_named_keeps_its_document_and_holds_up_no_other(share):
    share.put("more.zip", zipped({"boots.md": "Steel toes."}))
    share.check()
    share.put("bikes.md", "%PDF-1.7")
    share.put("more.zip", "PK")
    share.put("yard/cars.md", "Park inside.")
    result = share.check()
    assert (result.outcome, answering()) == ("refused", ["Park inside.", "Steel toes.", "Two locks."])
    assert "bikes.md is a PDF" in result.summary and "more.zip is damaged" in result.summary


def test_a_file_being_written_a_link_and_a_missing_folder_change_nothing(share, tmp_path):
    (tmp_path / "outside.md").write_text("Not for the library.")
    (share.folder / "link.md").symlink_to(tmp_path / "outside.md")
    assert any("link.md" in notice for notice in share.check().notices)
    (share.folder / "bikes.md").write_text("Thr")
    assert share.check() is None
    share.folder.rename(tmp_path / "elsewhere")
    assert (share.check().outcome, answering()) == ("failed", ["Park outside.", "Two locks."])
