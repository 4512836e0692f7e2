from dataclasses import replace
from datetime import date

import pytest
from django.core.management import call_command
from django.utils import timezone
from reportlab.pdfgen.canvas import Canvas

from agents.channels.chat import suggestions
from hrassist.employees.access import Viewer
from hrassist.errors import Refusal
from policies import readers, scope, search, services
from policies.models import Chunk, Document, Rule, Version
from policies.services import PolicyFile, Terms
from tests.policies.library import library_fixture, stored_files  # noqa: F401
from tests.publishing import import_files

SPRING = date(2041, 3, 1)


@pytest.fixture(autouse=True)
def travel(monkeypatch):
    def travel(day):
        monkeypatch.setattr(timezone, "localdate", lambda *args: day)

    travel(date(2040, 6, 15))
    return travel


def put(text, name="guide.md", **terms):
    return import_files([PolicyFile(name, name, text.encode())], actor=None, terms=Terms(**terms))[0]


@pytest.mark.parametrize(
    ("when", "later"),
    [
        ("", False),
        ("this year", False),
        ("in 2038", False),
        ("next month", False),
        ("into next year", False),
        ("before 2042", False),
        ("next year", True),
        ("in 2043", True),
        ("from 1 March", True),
    ],
)
def test_a_future_version_answers_only_about_its_period(library, when, later):
    now, then = put("Two locks."), put("Three locks.", effective_from=SPRING)
    expected = scope.Scope((then.pk,), {then.pk: SPRING}) if later else scope.Scope((now.pk,))
    assert scope.for_question(library.viewer, f"How many locks {when}?") == expected
    assert library.found(f"locks {when}") == ["Three locks." if later else "Two locks."]


def test_on_its_first_day_a_version_takes_over_everywhere_with_no_job(library, travel, client):
    old = put("# Old guide\n\n## Bike locks\n\nTwo bike locks.")
    new = put("# New guide\n\n## Bike racks\n\nThree bike racks.", effective_from=SPRING)
    rules = [Rule.objects.create(chunk=version.chunks.get(), title="Rule") for version in (old, new)]
    client.force_login(library.viewer.user)

    def seen():
        return (
            library.found("bike in 2040"),
            list(Rule.objects.visible_to(library.viewer)),
            [question for question in suggestions.for_viewer(library.viewer) if "bike" in question],
            client.get(f"/policies/{old.document_id}/?passage={old.chunks.get().pk}").context["version"],
            client.get(f"/policies/files/{old.pk}/").status_code,
        )

    travel(date(2041, 2, 28))
    assert seen() == (["Two bike locks."], rules[:1], ["What does the handbook say about bike locks?"], old, 200)
    travel(SPRING)
    assert seen() == (["Three bike racks."], rules[1:], ["What does the handbook say about bike racks?"], new, 404)
    assert list(Version.objects.searchable()) == [new]


def test_a_correction_replaces_only_the_version_of_its_own_period(library):
    put("Two loks.")
    put("Three loks.", effective_from=SPRING)
    then, now = put("Three locks.", effective_from=SPRING), put("Two locks.", effective_from=date(2039, 1, 1))
    assert set(Version.objects.searchable()) == {now, then}
    assert scope.current(library.viewer).version_ids == (now.pk,)


def test_a_citation_of_a_future_version_opens_it_with_its_start(library, client):
    put("Two locks.")
    then = put("Three locks.", effective_from=SPRING)
    client.force_login(library.viewer.user)
    page = client.get(scope.citation_url(then.document_id, then.chunks.get().pk, 0, 5)).text
    assert "<mark>Three</mark>" in page and "does not apply until March 1, 2041" in page


def test_a_draft_reaches_only_hr_until_it_is_published(library, client):
    put("# Locks\n\nTwo locks.")
    draft, hr = put("# Secret plan\n\nNine locks.", draft=True), Viewer.of(library.hr)
    client.force_login(library.viewer.user)
    for page in (
        "/policies/",
        f"/policies/files/{draft.pk}/",
        f"/policies/{draft.document_id}/?version={draft.pk}",
        scope.citation_url(draft.document_id, draft.chunks.get().pk),
    ):
        assert not any(words in client.get(page).text for words in ("Nine", "Secret"))
    assert library.found("locks next year") == [hit.passage for hit in search.search(hr, "locks")] == ["Two locks."]
    assert [hit.passage for hit in search.search(hr, "locks", scope=scope.for_draft(hr, draft))] == ["Nine locks."]
    with pytest.raises(Refusal, match="Only HR"):
        scope.for_draft(library.viewer, draft)

    services.publish_draft(draft, None, actor=library.hr)
    assert library.found("locks") == ["Nine locks."]
    with pytest.raises(Refusal, match="not a draft"):
        services.publish_draft(draft, SPRING, actor=library.hr)


def test_only_what_has_not_begun_can_be_discarded(library, tmp_path, django_capture_on_commit_callbacks):
    now = put("Two locks.")
    unwanted = [put("Three locks.", effective_from=SPRING), put("Nine locks.", "new.md", draft=True)]
    with django_capture_on_commit_callbacks(execute=True):
        for version in unwanted:
            services.discard(version, actor=library.hr)
    with pytest.raises(Refusal, match="cannot be discarded"):
        services.discard(now, actor=library.hr)
    assert library.found("locks next year") == ["Two locks."]
    assert (Document.objects.count(), len(stored_files(tmp_path))) == (1, 1)


def test_a_refused_replacement_leaves_the_previous_version_answering(library):
    library.publish("Two locks.")
    assert library.publish("# Only a heading").status == "failed"
    assert library.found("locks") == ["Two locks."]


def test_unchanged_passages_are_not_embedded_again(library):
    text = "# Guide\n\n## Bikes\n\nTwo locks.\n\n## Cars\n\nPark {}."
    put(text.format("outside"))
    library.models.embedded.clear()
    services.publish_draft(put(text.format("inside"), draft=True), SPRING, actor=None)
    assert ["Park inside." in text for text in library.models.embedded] == [True]


def test_importing_again_publishes_a_draft_but_moves_no_date(library, tmp_path):
    (path := tmp_path / "guide.md").write_text("Three locks.")
    for flags, status in ((["--draft", "--effective=2041-03-01"], "draft"), ([], "ready"), ([], "ready")):
        call_command("import_policies", path, *flags)
        assert list(Version.objects.values_list("status", "effective_from")) == [(status, SPRING)]


def test_a_readers_warnings_reach_the_note_and_standard_error(library, tmp_path, capsys, monkeypatch):
    read = readers.read
    monkeypatch.setattr(readers, "read", lambda *args: replace(read(*args), warnings=("Page 2 is a scan.",)))
    (path := tmp_path / "guide.md").write_text("Two locks.")
    call_command("import_policies", path)
    assert "guide.md: Page 2 is a scan." in capsys.readouterr().err
    assert Version.objects.get().note == "Page 2 is a scan."


def test_a_scope_takes_one_query_however_many_documents(library, django_assert_num_queries):
    for number in range(5):
        put("Two locks.", f"{number}.md")
    assert not library.viewer.is_hr
    with django_assert_num_queries(1):
        assert len(scope.for_question(library.viewer, "locks next year").version_ids) == 5


def test_a_citation_of_a_pdf_links_to_the_page_of_the_quote(library, client):
    canvas = Canvas(None)
    canvas.drawString(72, 720, "One.")
    version = services.add_version("guide.pdf", "guide.pdf", canvas.getpdfdata(), actor=None)
    Version.objects.update(status="ready")
    chunk = Chunk.objects.create(version=version, position=0, text="One.\nTwo.", page=3, line_pages=[3, 4])
    client.force_login(library.viewer.user)
    address = f"/policies/files/{version.pk}/view/"
    assert f"{address}#page=4" in client.get(scope.citation_url(version.document_id, chunk.pk, 5, 9)).text
    response = client.get(address)
    assert (response["Content-Type"], response["X-Content-Type-Options"]) == ("application/pdf", "nosniff")
    assert response["Content-Disposition"].startswith("inline")


@pytest.mark.parametrize("filename", ["page.html", "page.pdf"])
def test_uploaded_html_is_only_ever_an_attachment(library, client, filename):
    version = put("Two locks. <script>alert(1)</script>")
    Version.objects.update(filename=filename)
    client.force_login(library.hr)
    response = client.get(f"/policies/files/{version.pk}/view/")
    assert response["Content-Type"] == "application/octet-stream"
    assert response["Content-Disposition"] == f'attachment; filename="{filename}"'


def test_the_viewer_shows_web_links_and_no_others(library, client):
    version = put("Use [the form](https://example.com/form) or [this](javascript:alert(1)).")
    client.force_login(library.viewer.user)
    page = client.get(f"/policies/{version.document_id}/").text
    assert 'href="https://example.com/form"' in page and 'href="javascript' not in page
