from datetime import date

from agents.models import Conversation, Run
from policies import services
from policies.audiences import Audience
from policies.models import Document, Version
from tests.admin.test_documents import LIST, file
from tests.policies.library import library_fixture  # noqa: F401


def draft_page(hr, **fields):
    hr.post(f"{LIST}upload/", {"documents": [file("parking.md")], "draft": "yes", **fields})
    version = Version.objects.latest("pk")
    services.index_version(version.pk)
    return f"{LIST}{version.document_id}/version/?id={version.pk}"


def test_an_upload_takes_its_audience_date_and_draft_state(hr, library):
    draft_page(hr, locations=["York"], managers_only="on", effective_from="2090-01-01")
    version = Version.objects.get()
    assert (version.status, version.effective_from) == ("draft", date(2090, 1, 1))
    assert version.document.audience == Audience(locations=("York",), managers_only=True)
    assert "York · Managers only" in hr.get(LIST).text


def test_a_refused_upload_keeps_the_audience_that_was_ticked(hr, library):
    response = hr.post(f"{LIST}upload/", {"documents": [file("logo.gif")], "hr_only": "on"})
    assert "logo.gif is not a supported" in response.text and response.context["audience"]["hr_only"].value()


def test_a_draft_is_shown_split_tried_without_a_trace_and_published(hr):
    page = draft_page(hr)
    assert "Split into 1 passage" in hr.get(page).text
    response = hr.post(page, {"action": "try", "question": "When does the car park open?"})
    assert [extract.quote for extract in response.context["finding"].extracts] == ["The car park opens at six."]
    assert not Conversation.objects.exists() and not Run.objects.exists()
    assert not Version.objects.in_force().exists()
    hr.post(page, {"action": "publish"})
    assert Version.objects.in_force().exists()


def test_a_draft_is_discarded_by_hr_alone(hr, library, cast, signed_in):
    page = draft_page(hr)
    assert signed_in(cast.manager.user).post(page, {"action": "discard"}).status_code in (302, 403)
    assert Version.objects.exists()
    hr.post(page, {"action": "discard"})
    assert not Document.objects.exists()


def test_the_audience_form_keeps_a_location_where_nobody_works_any_more(hr):
    document = Document.objects.create(source="a.md", title="A", locations="Hull")
    page = f"{LIST}{document.pk}/audience/"
    assert [tick.choice_label for tick in hr.get(page).context["audience"]["locations"] if tick.data["selected"]] == [
        "Hull"
    ]
    hr.post(page, {"locations": ["Hull", "York"]})
    assert Document.objects.get().audience == Audience(locations=("Hull", "York"))
    assert "from “Hull” to “Hull / York”" in hr.get("/admin/audit/auditentry/").text


def test_indexing_shows_how_far_it_has_come(hr, library, monkeypatch):
    monkeypatch.setattr(services.indexing, "PASSAGES_PER_REPORT", 1)
    pages, embed = [], library.models.passages
    monkeypatch.setattr(library.models, "passages", lambda texts: pages.append(hr.get(LIST).text) or embed(texts))
    library.publish("# Guide\n\n## Bikes\n\nTwo locks.\n\n## Cars\n\nPark outside.")
    assert "Indexing, 50%" in pages[-1]
