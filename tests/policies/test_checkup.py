from io import BytesIO

import pytest
import time_machine
from django.core.files.uploadedfile import SimpleUploadedFile
from django.http import QueryDict
from django.urls import reverse
from PIL import Image

from hrassist.employees.access import Viewer
from policies import checkup, search, services
from policies.audiences import Audience
from policies.intake import uploading
from policies.models import Version
from policies.readers import scans
from tests.policies.library import library_fixture  # noqa: F401
from tests.publishing import import_files

DISAGREE = "Figures that disagree with another document"


def findings(library, version):
    return {name: [each.text for each in found] for name, found in checkup.check_up(version, Viewer.of(library.hr))}


@pytest.mark.parametrize(
    ("one", "other", "disagree"),
    [
        ("Staff may carry over 5 days of leave.", "Staff can carry over up to eight days of leave.", True),
        ("The hotel limit in London is £120 a night.", "In London the hotel limit is £150 per night.", True),
        ("|Grade|Notice|\n|-|-|\n|B|6 weeks|", "|Grade|Notice|\n|-|-|\n|B|8 weeks|", True),
        ("Staff may carry over 5 days of leave.", "Staff may carry over five days of leave.", False),
        ("Staff get 5 days of study leave.", "Staff get 3 days of bereavement pay.", False),
        ("|Grade|Notice|\n|-|-|\n|B|6 weeks|", "|Grade|Notice|\n|-|-|\n|C|8 weeks|", False),
    ],
)
def test_figures_are_compared_where_two_documents_say_the_same_thing(library, one, other, disagree):
    library.publish(other, "other.md")
    assert (DISAGREE in findings(library, library.publish(one))) == disagree


def test_the_editions_of_two_offices_may_differ(library):
    versions = [library.publish(f"Staff may carry over {days} days of leave.", f"{days}.md") for days in (5, 8)]
    for version, office in zip(versions, ("Leeds", "Bonn"), strict=True):
        services.set_audience(version.document, Audience(locations=(office,)), actor=None)
    assert findings(library, Version.objects.first()) == {}


@time_machine.travel("2027-03-01")
def test_a_day_that_has_passed_is_shown_unless_something_began_on_it(library):
    text = (
        "Effective 1 May 2020. It runs from 1 May 2020 to 31 December 2026. Claim by 1 June 2027. "
        "The year ends on 31 January. See clause 3.2.10."
    )
    passed = ["“It runs from 1 May 2020 to 31 December 2026.”"]
    assert findings(library, library.publish(text)) == {"Dates that have passed": passed}


def test_one_section_with_most_of_a_long_document_is_shown(library):
    text = "# Guide\n\n## Bikes\n\nTwo locks.\n\n## Pledge\n\n" + "Keep what you learn here to yourself.\n\n" * 300
    [found] = findings(library, library.publish(text))["One section holds most of the text"]
    assert found.startswith("99% of the text is under “Pledge”")


@pytest.fixture
def scan(monkeypatch):
    """Three pages, of which the recogniser makes out the first two."""

    def run(data, pages):
        for page in pages:
            text = f"Boots for shift {page} are paid for up to $180 each and every year."
            spans = [[text, 70, 400, 100 * page + 100, 11, 1, []]] if page < 3 else []
            yield {"height": 842, "rules": [], "spans": spans, "doubts": ["“$180” may be misread."] * (page == 2)}

    monkeypatch.setattr(scans, "_run", run)
    page = Image.new("L", (400, 600), 200)
    page.save(file := BytesIO(), "TIFF", save_all=True, append_images=[page, page])
    return file.getvalue()


def test_a_scan_is_marked_for_employees_opens_at_its_page_and_shows_hr_its_doubts(library, scan, client, cast):
    version = services.add_version("boots.tif", "boots.tif", scan, actor=library.hr)
    services.index_version(version.pk)
    [hit] = search.search(library.viewer, "boots", 1)
    client.force_login(cast.employee.user)
    page = client.get(hit.url).text
    assert hit.is_recognised and "Read from a scan" in page and "#page=1" in page
    assert client.get(page.split("#page=1")[0].rpartition('"')[2]).content.startswith(b"%PDF")
    client.force_login(library.hr)
    page = client.get(reverse("admin:policies_document_change", args=[version.document_id])).text
    assert "“$180” may be misread." in page and "Pages without text (1)" in page and "#page=3" in page


def test_an_upload_knows_a_restricted_scan_by_its_first_pages_and_limits_the_wait(library, scan, monkeypatch):
    file = services.PolicyFile("boots.tif", "boots.tif", scan)
    import_files([file], actor=None, terms=services.Terms(Audience(hr_only=True)))

    def upload():
        sent = [SimpleUploadedFile("scan001.tif", scan + b"\0")]
        return uploading.receive(sent, QueryDict(), services.AT_ONCE, actor=library.hr)

    assert "has much of the text of “Boots”" in upload().questions[0].text
    monkeypatch.setattr(uploading, "MAX_SAMPLED_PAGES", 1)
    assert "too many scans" in upload().refusals[0]
    assert Version.objects.count() == 1
