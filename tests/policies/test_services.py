from datetime import timedelta

import pytest
from django.utils import timezone

from hrassist.errors import Refusal
from hrassist.system.audit.models import AuditEntry
from policies import rules, services, tasks
from policies.models import Chunk, Document, Embedding, Version
from tests.policies.library import library_fixture, stored_files  # noqa: F401


def events():
    entries = AuditEntry.objects.filter(event__startswith="policies.").order_by("pk")
    return [entry.event.removeprefix("policies.") for entry in entries]


def statuses():
    return list(Version.objects.order_by("pk").values_list("status", flat=True))


def test_an_upload_is_indexed_once_its_transaction_commits(library, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        services.upload("a.md", "a.md", b"# Cycling\nLock your bike.", actor=library.hr)
        assert (statuses(), library.found("bike")) == (["waiting"], [])
    assert (statuses(), library.found("bike")) == (["ready"], ["Lock your bike."])
    assert Document.objects.get().title == "Cycling"
    assert events() == ["version_added", "version_published"]


def test_a_replacement_takes_over_and_only_changed_text_is_embedded(library):
    library.publish("# Guide\n## Bikes\nTwo locks.\n## Cars\nPark outside.")
    assert library.found("locks", 1) == ["Two locks."]
    library.models.embedded.clear()
    library.publish("# Guide\n## Bikes\nThree locks.\n## Cars\nPark outside.")
    assert library.models.embedded == ["Guide › Bikes\nThree locks."]
    assert library.found("locks") == ["Three locks.", "Park outside."]
    assert statuses() == ["replaced", "ready"]


def test_delivering_the_task_twice_changes_nothing(library):
    services.index_version(library.publish("Two locks.").pk)
    assert (Chunk.objects.count(), events()) == (1, ["version_added", "version_published"])


def test_an_older_version_that_finishes_late_does_not_take_over(library):
    older = library.add("Two locks.")
    library.publish("Three locks.")
    services.index_version(older.pk)
    assert (statuses(), library.found("locks")) == (["replaced", "ready"], ["Three locks."])


def test_a_file_with_no_text_fails_and_the_previous_version_answers(library):
    library.publish("Two locks.")
    version = library.publish("# Only a title")
    assert (version.status, version.note) == ("failed", "guide.md has no text to answer from.")
    assert library.found("locks") == ["Two locks."]
    assert events()[-1] == "version_failed"


def test_a_fault_while_publishing_leaves_nothing_half_done(library, monkeypatch):
    library.publish("Two locks.")
    monkeypatch.setattr(rules, "draft_rules", lambda version: 1 / 0)
    version = library.publish("# New\nThree locks.")
    assert statuses() == ["ready", "failed"]
    assert "ZeroDivisionError" in version.note
    assert (Chunk.objects.get().text, Document.objects.get().title) == ("Two locks.", "Guide")


def test_rules_are_drafted_from_the_stored_passages(library, monkeypatch):
    seen = []
    monkeypatch.setattr(rules, "draft_rules", lambda version: seen.extend(c.text for c in version.chunks.all()))
    library.publish("Two locks.")
    assert seen == ["Two locks."]


@pytest.mark.parametrize(
    ("name", "text"), [("a.exe", "Hi."), ("a.md", ""), ("a\0.md", "Hi."), ("a" * 300 + ".md", "Hi.")]
)
def test_a_refused_upload_stores_nothing(library, tmp_path, name, text):
    with pytest.raises(Refusal):
        library.add(text, name)
    assert (Document.objects.count(), stored_files(tmp_path), events()) == (0, [], [])


def test_versions_left_by_a_killed_process_are_queued_again(library):
    now = timezone.now()
    long_ago = now - timedelta(hours=1)
    states = [
        {"created_at": long_ago},
        {"status": "indexing", "claimed_at": long_ago},
        {"status": "indexing", "claimed_at": now, "created_at": long_ago},
        {"created_at": now},
    ]
    for number, state in enumerate(states):
        Version.objects.filter(pk=library.add("Two locks.", f"{number}.md").pk).update(**state)
    tasks.requeue_stalled_versions()
    assert statuses() == ["ready", "ready", "indexing", "waiting"]


def test_a_document_that_keeps_killing_its_worker_is_given_up_on(library, monkeypatch):
    def die(*arguments):
        raise SystemExit

    version = library.add("Two locks.", "locks.md")
    monkeypatch.setattr(services.indexing, "prepare", die)
    for _ in range(services.MAX_INDEXING_ATTEMPTS):
        with pytest.raises(SystemExit):
            services.index_version(version.pk)
        Version.objects.update(claimed_at=timezone.now() - timedelta(hours=1))
    services.index_version(version.pk)

    assert (statuses(), services.stalled_version_ids()) == (["failed"], [])
    assert "stopped 3 times while indexing locks.md" in Version.objects.get().note


def test_a_deleted_document_never_answers_and_leaves_nothing(library, tmp_path, django_capture_on_commit_callbacks):
    document = library.publish("Two locks.").document
    assert library.found("locks") == ["Two locks."]
    with django_capture_on_commit_callbacks(execute=True):
        services.delete_document(document, actor=library.hr)
    assert (library.found("locks"), Embedding.objects.count(), stored_files(tmp_path)) == ([], 0, [])
    assert events()[-1] == "document_deleted"


def test_deleting_one_copy_keeps_the_vectors_of_another(library):
    library.publish("# Guide\nLock your bike.", "a.md")
    services.delete_document(library.publish("# Guide\nLock your bike.", "b.md").document, actor=library.hr)
    assert library.found("velocipede") == ["Lock your bike."]


def test_a_document_deleted_while_it_is_indexed_stays_deleted(library):
    version = library.add("Two locks.")

    def delete_meanwhile(texts):
        services.delete_document(version.document, actor=library.hr)
        return library.models.queries(texts)

    library.models.passages = delete_meanwhile
    services.index_version(version.pk)
    assert (Chunk.objects.count(), events()) == (0, ["version_added", "document_deleted"])
