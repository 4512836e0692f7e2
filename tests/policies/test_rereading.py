"""Documents that an older reader indexed are read again, and HR's work survives."""

import pytest
from django.core.files.storage import default_storage

from agents.oversight.approved import services as approved
from agents.oversight.approved.models import ApprovedAnswer
from policies import readers, rereading, services
from policies.models import Chunk, Rule, Version, WithdrawnFile
from policies.readers import structure
from tests.policies.library import library_fixture  # noqa: F401

FORMULA = "The cycling bonus is 5% of annual salary."
GUIDE = f"# Guide\n## 1. Bonus\n{FORMULA}\n\nWe close on:\n\nHarbour Day\n\nAudit Monday\n## 2. Locks\nUse two."
GRANT = "# Guide\n## Grant\nThe grant is 5% of annual salary<sup>1</sup>.\n\n<sup>1</sup> Once."


@pytest.fixture
def publish_as_before(library, monkeypatch):
    def publish(text):
        with monkeypatch.context() as older:
            older.setattr(structure, "infer", lambda blocks: blocks)
            older.setattr(readers, "attach_notes", lambda blocks, budget: blocks)
            version = library.publish(text)
        Version.objects.update(reader_edition=0, claimed_at=None)
        return version

    return publish


def approve_answer(library, chunk):
    return approved.approve(
        ApprovedAnswer(question="When is the depot shut?", text="Twice."), [chunk], actor=library.hr
    )


def test_rules_answers_and_links_survive_a_new_reading(library, publish_as_before):
    version = publish_as_before(GUIDE)
    bonus, locks = version.chunks.order_by("position")
    Rule.objects.update(status=Rule.Status.APPROVED, title="Checked by HR")
    rule, answer = Rule.objects.get(), approve_answer(library, bonus)

    rereading.reread_next()

    assert library.found("Harbour Day", 1) == [f"{FORMULA}\nWe close on:\n- Harbour Day\n- Audit Monday"]
    assert list(Rule.objects.values_list("pk", "status", "title")) == [(rule.pk, "approved", "Checked by HR")]
    assert list(ApprovedAnswer.objects.in_use()) == [answer]
    assert Chunk.objects.get(pk=locks.pk).text == "Use two."
    assert list(Version.objects.values_list("status", "reader_edition")) == [("ready", readers.EDITION)]


@pytest.mark.parametrize("work", ["rule", "approved answer"])
def test_a_reading_that_would_change_what_hr_approved_waits_as_a_draft(library, publish_as_before, work):
    version = publish_as_before(GRANT)
    chunk = version.chunks.get()
    if work == "rule":
        Rule.objects.create(chunk=chunk, clause=chunk.text.split("\n")[0], title="Grant", status=Rule.Status.APPROVED)
    else:
        approve_answer(library, chunk)

    rereading.reread_next()
    rereading.reread_next()

    draft = Version.objects.get(status=Version.Status.DRAFT)
    assert f"because the {work}" in draft.note
    assert (library.found("grant"), draft.chunks.get().text) == (
        [chunk.text],
        "The grant is 5% of annual salary. (Once.)",
    )
    assert ApprovedAnswer.objects.in_use().count() + Rule.objects.filter(status="approved").count() == 1
    services.discard(draft, actor=library.hr)
    assert not WithdrawnFile.objects.exists()


def test_a_lost_file_keeps_answering_and_holds_up_no_other(library, publish_as_before):
    lost = publish_as_before(GUIDE)
    other = library.publish("# Cars\nPark them.", "cars.md")
    Version.objects.update(reader_edition=0, claimed_at=None)
    default_storage.delete(lost.file.name)
    rereading.reread_next()
    rereading.reread_next()
    assert dict(Version.objects.values_list("pk", "reader_edition")) == {lost.pk: 0, other.pk: readers.EDITION}
    assert library.found("Use two", 1) == ["Use two."]


def test_a_version_replaced_while_it_was_read_is_left_alone(library, publish_as_before, monkeypatch):
    version = publish_as_before(GUIDE)
    before = list(version.chunks.values_list("pk", "text"))
    monkeypatch.setattr(rereading.indexing, "embed", lambda prepared: Version.objects.update(status="replaced"))
    rereading.reread_next()
    assert list(version.chunks.values_list("pk", "text")) == before
