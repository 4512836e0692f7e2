from unittest.mock import Mock

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from hrassist.errors import Refusal
from hrassist.system.admin.uploads import MEGABYTE, read_upload
from hrassist.system.audit.models import AuditEntry
from policies.models import Document, Version

LIST = "/admin/policies/document/"


def file(name, content=b"# Parking\n\nThe car park opens at six."):
    return SimpleUploadedFile(name, content)


def upload(client, *files):
    return client.post(f"{LIST}upload/", {"documents": files}, follow=True)


def test_several_files_are_uploaded_and_a_bad_one_is_named(hr, cast):
    response = upload(hr, file("parking.md"), file("logo.gif", b"\x89PNG\0"), file("canteen.txt"))
    assert sorted(Document.objects.values_list("source", flat=True)) == ["canteen.txt", "parking.md"]
    [refusal] = [str(message) for message in response.context["messages"] if message.level_tag == "error"]
    assert "logo.gif" in refusal
    assert "Waiting" in response.text
    assert AuditEntry.objects.filter(event="policies.version_added", actor_id=cast.hr.user.pk).count() == 2


def test_no_file_or_two_of_one_name_uploads_nothing(hr):
    assert "Choose at least one file." in upload(hr).text
    assert "Two of the files are named a.md" in upload(hr, file("a.md"), file("a.md")).text
    assert not Document.objects.exists()


def test_a_file_past_the_limit_is_refused_unread():
    big = Mock(size=2 * MEGABYTE + 1)
    with pytest.raises(Refusal, match="limit of 2 MB"):
        read_upload(big, 2 * MEGABYTE)
    big.read.assert_not_called()


def test_replacing_adds_a_version_to_the_same_document(hr):
    document = Document.objects.create(source="/policies/parking.md", title="Parking")
    Version.objects.create(document=document, filename="parking.md", status="ready")
    upload(hr, file("parking.md"))
    hr.post(f"{LIST}{document.pk}/", {"file": file("parking-2027.md")})
    assert Document.objects.get().versions.count() == 3


def test_a_failed_version_shows_its_note_beside_the_one_still_in_use(hr):
    document = Document.objects.create(source="a.md", title="A")
    Version.objects.create(document=document, filename="a.md", status="ready")
    Version.objects.create(document=document, filename="a.md", status="failed", note="It holds no text.")
    assert "It holds no text." in hr.get(LIST, {"status": "failed"}).text
    html = hr.get(f"{LIST}{document.pk}/").text
    assert html.index("It holds no text.") < html.index(">Ready<")


def test_deleting_asks_first(hr):
    upload(hr, file("parking.md"))
    url = f"{LIST}{Document.objects.get().pk}/delete/"
    assert "cannot be undone" in hr.get(url).text
    assert Document.objects.exists()
    hr.post(url)
    assert not Document.objects.exists()
    assert "Henrike Abara deleted the document" in hr.get("/admin/audit/auditentry/").text
