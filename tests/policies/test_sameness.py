import shutil
from datetime import date

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from hrassist.errors import Held
from policies import services
from policies.audiences import Audience
from policies.intake.resemblance import Wording
from policies.models import Document, Version
from tests.policies.library import library_fixture  # noqa: F401

pytestmark = pytest.mark.usefixtures("library")

LIST = "/admin/policies/document/"
EXITS = """# Exit terms

Someone whose role is removed gets 3 weeks of pay for each year here. The finance director signs every agreement
before it is offered. We pay for an hour with a solicitor of their choice, and for coaching during the next quarter.
Laptops may be kept once they have been wiped.
"""
REVISED = EXITS.replace("3 weeks", "2 weeks")
KITCHEN = "# Kitchen\n\nThe dishwasher runs at five. Label anything that you leave in the fridge overnight."
PLANTS = "# Plants\n\nFerns are watered on Mondays by whoever arrives first."


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    return write


@pytest.fixture
def hr(cast, signed_in):
    return signed_in(cast.hr.user)


def run(*arguments):
    call_command("import_policies", *arguments)


def in_force():
    """The audience and text of each document that answers."""
    versions = Version.objects.in_force().order_by("document")
    return [(str(each.document.audience), "\n".join(chunk.text for chunk in each.chunks.all())) for each in versions]


def audiences():
    return [audience for audience, _text in in_force()]


def upload(client, name, text, url=f"{LIST}upload/", **fields):
    file = SimpleUploadedFile(name, text.encode())
    response = client.post(url, {"documents" if "upload" in url else "file": file, **fields})
    for version in Version.objects.filter(status="waiting"):
        services.index_version(version.pk)
    return response


@pytest.mark.parametrize(("name", "text"), [("b/exits.md", EXITS), ("b/renamed.md", EXITS), ("b/Exits.txt", REVISED)])
def test_a_restricted_file_from_another_folder_is_the_same_document(write, name, text):
    run(write("a/exits.md", EXITS), "--hr-only")
    run(write(name, text.replace("# Exit terms", "EXIT TERMS") if name.endswith("txt") else text).parent)
    assert audiences() == ["HR only"]
    assert Document.objects.get().source.endswith(name)


def test_a_revision_from_another_folder_replaces_the_rule_and_the_old_folder_cannot_bring_it_back(write):
    run(old := write("2040/exits.md", EXITS).parent)
    run(write("2041/exits.md", REVISED).parent)
    with pytest.raises(Held, match="earlier version of “Exit terms”"):
        run(old)
    [(_audience, text)] = in_force()
    assert "2 weeks" in text


@pytest.mark.parametrize(
    ("name", "text", "flags", "reason"),
    [
        ("exits.md", KITCHEN, [], "little of its text"),
        ("exits.md", REVISED.replace("Exit terms", "Exit terms in Lyon"), [], "another title"),
        ("leaving.md", REVISED, [], "another name"),
        ("leaving.md", KITCHEN.replace("Kitchen", "Exit terms"), [], "has the title"),
        ("exits.md", REVISED, ["--managers-only"], "another audience"),
    ],
)
@pytest.mark.parametrize(("answer", "documents"), [("--accept", 1), ("--separate", 2)])
def test_signs_that_disagree_hold_the_import(write, name, text, flags, reason, answer, documents):
    run(write("a/exits.md", EXITS), "--hr-only")
    before, path = in_force(), write(f"b/{name}", text)
    with pytest.raises(Held, match=reason) as held:
        run(path, write("b/plants.md", PLANTS), *flags)
    assert "“Exit terms” (audience: HR only)" in str(held.value)
    assert in_force() == before
    run(path, answer, *flags)
    assert (len(in_force()), Version.objects.count()) == (documents, 2)
    run(path)


def test_each_office_keeps_its_own_edition_when_the_folders_move(write, tmp_path):
    run(write("a/york/exits.md", EXITS), "--location=York")
    run(write("a/leeds/exits.md", REVISED), "--location=Leeds")
    write("b/york/exits.md", EXITS.replace("3 weeks", "6 weeks"))
    write("b/leeds/exits.md", EXITS.replace("3 weeks", "7 weeks"))
    with pytest.raises(Held, match="another just as well"):
        run(write("c/exits.md", EXITS.replace("3 weeks", "9 weeks")))
    run(tmp_path / "b")
    assert [(audience, "6 weeks" in text) for audience, text in in_force()] == [("York", True), ("Leeds", False)]


@pytest.mark.parametrize("name", ["exits (copy).md", "kitchen.md"])
def test_restricted_text_does_not_get_out_through_another_file(write, name):
    run(write("a/kitchen.md", KITCHEN))
    run(path := write("a/exits.md", EXITS), "--hr-only")
    write(f"a/{name}", EXITS)
    with pytest.raises(Held, match="would show it to: Everyone"):
        run(path.parent)


def test_flags_for_a_folder_or_a_draft_do_not_open_a_restricted_text(write):
    run(path := write("a/exits.md", EXITS), "--hr-only")
    with pytest.raises(Held, match="open to other people"):
        run(path.parent, "--location=York")
    with pytest.raises(Held, match="present text"):
        run(write("a/exits.md", REVISED), "--draft", "--everyone")
    assert audiences() == ["HR only"]


def test_a_missing_file_is_named_retired_on_request_and_restricted_when_it_returns(write, capsys):
    run(path := write("a/exits.md", EXITS), "--hr-only")
    run(write("a/kitchen.md", KITCHEN))
    run(write("ab/plants.md", PLANTS))
    path.unlink()
    run(path.parent)
    assert f"{path} is missing from the folder. “Exit terms” still answers" in capsys.readouterr().err
    run(path.parent, "--retire-missing")
    assert audiences() == ["Everyone", "Everyone"]
    run(write("a/exits.md", EXITS).parent)
    assert audiences() == ["HR only", "Everyone", "Everyone"]


def test_a_file_left_out_of_a_folder_that_moved_is_missing(write, tmp_path):
    for name, text in (("exits", EXITS), ("kitchen", KITCHEN), ("plants", PLANTS)):
        write(f"a/{name}.md", text)
    run(tmp_path / "a")
    shutil.copytree(tmp_path / "a", tmp_path / "b", ignore=shutil.ignore_patterns("plants.md"))
    run(tmp_path / "b", "--retire-missing")
    assert Version.objects.get(status="retired").filename == "plants.md"
    run(write("c/exits.md", REVISED).parent)


@pytest.mark.parametrize("flag", ["--draft", "--effective=2090-01-01"])
def test_a_folder_import_leaves_a_waiting_text_waiting_even_after_an_edit(write, flag):
    run(path := write("a/exits.md", EXITS))
    before = in_force()
    run(write("a/exits.md", REVISED), flag)
    run(path.parent)
    run(write("a/exits.md", REVISED.replace("an hour", "a morning")).parent)
    assert in_force() == before
    assert "a morning" in Version.objects.searchable().latest("pk").chunks.get().text


@pytest.mark.parametrize("start", ["", "2090-01-01"])
def test_the_nightly_import_does_not_undo_an_upload(write, hr, monkeypatch, start):
    run(path := write("a/exits.md", EXITS))
    upload(hr, "exits.md", REVISED, effective_from=start)
    monkeypatch.setattr(timezone, "localdate", lambda *args: date(2090, 1, 2))
    with pytest.raises(Held, match="older than the upload"):
        run(path.parent)


def test_the_nightly_import_does_not_publish_what_hr_discarded_or_deleted(write):
    run(path := write("a/kitchen.md", KITCHEN), "--draft")
    services.discard(Version.objects.get(), actor=None)
    with pytest.raises(Held, match="deleted or discarded"):
        run(path.parent)
    run(path := write("b/exits.md", EXITS), "--hr-only")
    services.delete_document(Document.objects.get(), actor=None)
    with pytest.raises(Held, match="was restricted"):
        run(write("b/exits.md", REVISED))
    run(path, "--hr-only")
    run(path.parent)
    assert audiences() == ["HR only"]


@pytest.mark.parametrize(
    ("answer", "expected"), [("accept", ["HR only"]), ("separate", ["HR only", "Everyone"]), ("skip", ["HR only"])]
)
def test_an_unrelated_upload_with_an_old_name_asks_first(hr, answer, expected):
    upload(hr, "policy.md", EXITS, hr_only="on")
    upload(hr, "exits.md", REVISED, f"{LIST}{Document.objects.get().pk}/")
    page = upload(hr, "policy.md", KITCHEN)
    assert "“Exit terms” (audience: HR only)" in page.text
    assert Version.objects.count() == 2
    answers = {page.context["questions"][0].name: answer}
    assert upload(hr, "policy.md", PLANTS, **answers).context["questions"]
    upload(hr, "policy.md", KITCHEN, **answers)
    assert audiences() == expected
    assert ("dishwasher" in in_force()[-1][1]) is (answer != "skip")


def test_replacing_a_public_document_with_a_restricted_file_asks_first(hr):
    upload(hr, "exits.md", EXITS, hr_only="on")
    upload(hr, "kitchen.md", KITCHEN)
    page = upload(hr, "exits.md", EXITS, f"{LIST}{Document.objects.latest('pk').pk}/")
    assert "would show it to: Everyone" in page.text
    assert Version.objects.count() == 2


def test_the_list_shows_the_version_in_force_beside_a_failed_one(hr):
    upload(hr, "exits.md", EXITS)
    assert "is in force" not in hr.get(LIST).text
    upload(hr, "exits.md", "# Only a heading")
    page = hr.get(LIST).text
    assert "has no text" in page and "The earlier exits.md is in force." in page


@pytest.mark.parametrize(
    ("inner", "outer", "is_within"),
    [
        (Audience(("York",)), Audience(("york", "Leeds")), True),
        (Audience(("York", "Leeds")), Audience(("York",)), False),
        (Audience(units=("Design",)), Audience(("York",)), False),
        (Audience(hr_only=True), Audience(managers_only=True), True),
        (Audience(managers_only=True), Audience(hr_only=True), False),
    ],
)
def test_one_audience_lies_within_another(inner, outer, is_within):
    assert inner.is_within(outer) is is_within


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.text(), st.text())
def test_likeness_is_a_share_and_the_same_both_ways(one, other):
    assert 0 <= Wording([one]).likeness(Wording([other])) == Wording([other]).likeness(Wording([one])) <= 1
