import re
import threading
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal
from importlib import resources
from io import StringIO
from uuid import UUID

import pytest
from django.core.management import call_command
from django.db import connection, transaction

from agents import services
from agents.loop import director
from agents.models import Conversation, Run, Step
from agents.oversight.cases.models import Message
from agents.personal_data import sealing
from hrassist.errors import Refusal
from hrassist.system.audit import chain, checkpoints, kinds, verifying
from hrassist.system.audit.digests import digest
from hrassist.system.audit.erasing import erase_details
from hrassist.system.audit.guards import AppendOnlyError
from hrassist.system.audit.models import AuditContent, AuditEntry, Seal
from hrassist.system.audit.services import record
from hrassist.system.audit.verifying import verify

TAMPERINGS = [
    ("UPDATE audit_auditentry SET event = 'account.signed_in'", "Audit entry {entry.pk} was altered"),
    ("UPDATE audit_auditentry SET actor_id = 999", "Audit entry {entry.pk} was altered"),
    ("UPDATE audit_auditentry SET at = '2001-01-01 00:00:00'", "Audit entry {entry.pk} was altered"),
    ("UPDATE audit_auditcontent SET details = '{}'", "Audit entry {entry.pk} was altered in its details"),
    ("DELETE FROM audit_auditcontent", "Audit entry {entry.pk} had its details removed"),
    ("DELETE FROM audit_auditcontent; DELETE FROM audit_auditentry", "Audit entry {entry.pk} was removed"),
    ("UPDATE agents_run SET text = 'x'", "The message of run {run.pk} was altered"),
    ("UPDATE agents_conversation SET user_id = user_id + 1", "The message of run {run.pk} was altered"),
    ("UPDATE agents_run SET answer = 'x'", "The answer of run {run.pk} was altered"),
    ("UPDATE agents_run SET status = 'running'", "The answer of run {run.pk} was altered"),
    ("UPDATE agents_step SET observation = 'x'", "Step 1 of run {run.pk} was altered"),
    ("DELETE FROM agents_exchange; DELETE FROM agents_step", "Step 1 of run {run.pk} was removed"),
    ("UPDATE agents_exchange SET sent = 'x'", "Model exchange {exchange.pk} of run {run.pk} was altered"),
    ("UPDATE cases_message SET text = 'x'", "Message {message.pk} of case {case.pk} was altered"),
    ("DELETE FROM cases_message", "Message {message.pk} of case {case.pk} was removed"),
]


def fault(*given):
    with pytest.raises(Refusal) as refusal:
        verify(*given)
    return str(refusal.value)


@pytest.mark.parametrize("is_chained", [True, False])
@pytest.mark.parametrize(("statements", "named"), TAMPERINGS)
def test_a_changed_or_removed_row_is_named(converse, seal, sql, statements, named, is_chained):
    seal()
    rows = converse()
    if is_chained:
        verify()
    sql(*statements.split(";"))
    assert named.format(**vars(rows)) in fault()


def test_the_first_of_several_faults_is_named_across_batches(converse, sql, monkeypatch):
    for module in (kinds, chain, verifying):
        monkeypatch.setattr(module, "BATCH", 4)
    _first, second, third = converse(), converse(), converse()
    assert verify().head.position == 3 * 6 + 1
    sql(f"UPDATE agents_step SET thought = '' WHERE id >= {second.step.pk}")
    sql(f"UPDATE audit_auditentry SET event = '' WHERE id = {third.entry.pk}")
    assert fault().startswith(f"Step 1 of run {second.run.pk} was altered")


def test_a_value_that_cannot_be_read_counts_as_altered(converse, sql):
    if connection.vendor != "sqlite":
        pytest.skip("PostgreSQL would not store it.")
    _first, second = converse(), converse()
    sql(f"UPDATE audit_auditentry SET run_id = 'nonsense' WHERE id = {second.entry.pk}")
    assert f"Audit entry {second.entry.pk} was altered" in fault()


def test_a_row_without_a_seal_was_slipped_in(converse, seal):
    run = converse().run
    seal()
    Step.objects.bulk_create([Step(run=run, number=2)])
    assert fault() == f"Step 2 of run {run.pk} was slipped in: it has no seal."


def test_changing_a_seal_to_fit_its_row_breaks_the_chain(converse, seal, sql):
    run = converse().run
    seal()
    sql("UPDATE agents_step SET thought = 'x'")
    (values,) = sealing.STEP.read([(str(run.pk), 1)]).values()
    sql(f"UPDATE audit_seal SET salt = 's', digest = '{digest('s', values)}' WHERE kind = 'step'")
    assert f"Step 1 of run {run.pk} was altered: link" in fault()


def test_removing_a_row_with_its_seal_leaves_a_gap(converse, seal, sql):
    converse()
    seal()
    sql("DELETE FROM agents_exchange", "DELETE FROM audit_seal WHERE kind = 'exchange'")
    assert fault().startswith("Link 4 of the chain was removed.")


def cut_off(sql, entry):
    sql(
        f"DELETE FROM audit_auditcontent WHERE entry_id = {entry.pk}",
        f"DELETE FROM audit_auditentry WHERE id = {entry.pk}",
        f"DELETE FROM audit_seal WHERE kind = 'entry' AND number = {entry.pk}",
    )


def test_a_cut_off_end_is_found_even_after_the_chain_has_grown_again(seal, sql):
    seal()
    entry = record("role.granted", actor=None)
    seal()
    noted = checkpoints.stored()
    cut_off(sql, entry)
    assert "The end of the chain was cut off: link 2" in fault()
    for _ in range(3):
        record("account.signed_in", actor=None)
        seal()
    assert checkpoints.stored() == noted
    assert "link 2 differs from its checkpoint" in fault()


def test_a_printed_checkpoint_serves_when_the_stored_one_is_gone(db, sql):
    chain.seal()
    entry, printed = record("role.granted", actor=None), StringIO()
    call_command("verify_audit", "--print-checkpoint", stdout=printed)
    cut_off(sql, entry)
    call_command("verify_audit", stdout=(said := StringIO()))
    assert "no earlier checkpoint" in said.getvalue()
    with pytest.raises(Refusal, match="cut off"):
        call_command("verify_audit", "--checkpoint", printed.getvalue())
    with pytest.raises(Refusal, match="A checkpoint is a number"):
        call_command("verify_audit", "--checkpoint", "yesterday")


def test_a_slow_sealer_cannot_move_the_checkpoint_back(seal):
    seal()
    older = chain.head()
    record("role.granted", actor=None)
    seal()
    checkpoints.advance(older)
    assert checkpoints.stored() == [chain.head()] != [older]


def test_rows_from_before_the_chain_are_taken_in_by_the_first_sealing(converse, seal, sql):
    rows = converse()
    sql("DELETE FROM audit_seal")
    assert seal() == 6 + 1
    verify()
    sql("UPDATE agents_step SET thought = 'x'")
    assert f"Step 1 of run {rows.run.pk} was altered" in fault()


@pytest.mark.parametrize("is_chained", [True, False])
def test_erasure_takes_the_salts_and_the_chain_still_verifies(converse, cast, seal, is_chained):
    gone, kept = converse(), converse()
    if is_chained:
        seal()
    sealing.forget(Run.objects.filter(pk=gone.run.pk), actor=cast.hr.user, reason="Asked for")
    gone.run.conversation.delete()
    assert erase_details(AuditEntry.objects.filter(run_id=gone.run.pk), actor=cast.hr.user, reason="Asked for") == 1
    assert verify().tombstones == 6
    assert set(Seal.objects.filter(owner__in=[str(gone.run.pk), gone.case.pk]).values_list("salt", flat=True)) == {""}
    assert not AuditContent.objects.filter(entry=gone.entry).exists()
    assert AuditContent.objects.filter(entry=kept.entry).exists()
    assert AuditEntry.objects.filter(event="audit.erased", actor_id=cast.hr.user.pk).count() == 2


def test_a_case_without_runs_is_erased_with_its_conversation(converse):
    rows = converse()
    rows.case.conversation = bare = Conversation.objects.create(user=rows.run.conversation.user)
    rows.case.save()
    sealing.forget_conversations(Conversation.objects.filter(pk=bare.pk), actor=None, reason="Too old")
    bare.delete()
    assert verify().tombstones == 1


def test_a_tombstone_does_not_excuse_a_row_that_is_still_there(converse):
    converse()
    sealing.forget(Run.objects.all(), actor=None, reason="Too old")
    assert "was altered" in fault()


def test_a_tombstone_must_belong_to_a_recorded_erasure(converse, sql):
    rows = converse()
    sql("DELETE FROM agents_exchange")
    kinds.insert([("exchange", str(rows.run.pk), rows.exchange.pk, "", "", rows.entry.pk)])
    assert "has a tombstone of no erasure" in fault()


def test_code_cannot_change_or_delete_sealed_rows(converse):
    rows = converse()
    for row in (rows.entry, rows.entry.content, rows.step, rows.exchange, rows.message, Seal.objects.first()):
        everything = type(row).objects.all()
        for attempt in (row.save, row.delete, everything.delete, lambda rows=everything: rows.update(id=1)):
            with pytest.raises(AppendOnlyError):
                attempt()
    Message.objects.update(is_unread=True)
    services.rate(rows.run, "up")
    verify()


def test_digests_are_the_same_on_every_database(cast):
    conversation = Conversation.objects.create(user=cast.employee.user)
    run = Run.objects.create(id=UUID(int=7), conversation=conversation, text="x")
    at = datetime(2030, 1, 7, 11, 0, 0, 5, timezone(timedelta(hours=2)))
    data = {"zz": [1e22, -0.0, 1e-7, 2.0], "é": None}
    Step.objects.create(run=run, number=1, data=data, cost=Decimal("0.000000015"), created_at=at)
    (values,) = sealing.STEP.read([(str(run.pk), 1)]).values()
    expected = ["", "", "", {}, "", {"zz": [10**22, 0.0, 1e-7, 2.0], "é": None}, ""]
    expected += [at.astimezone(UTC).isoformat(), 0, 0, 0, 0, 0, 0, False, "0.00000002", ""]
    stored = Seal.objects.get(kind="step")
    assert stored.digest == digest(stored.salt, values) == digest(stored.salt, expected)


def test_answered_and_failed_runs_are_sealed_as_they_are_stored(cast, monkeypatch):
    chain.seal()
    answered = services.ask(cast.employee.user, "hello")
    monkeypatch.setattr(director, "next_move", lambda pad: 1 / 0)
    failed = services.ask(cast.employee.user, "hello")
    assert (answered.status, failed.status) == ("done", "failed")
    assert verify().head.position == 1 + 2 * 2 + answered.steps.count()


def test_a_command_leaves_what_it_wrote_chained_with_a_checkpoint(site):
    assert site.run("import_employees", resources.files("hrassist.intake.demo") / "data/employees.csv").returncode == 0
    intact = site.run("verify_audit")
    assert intact.returncode == 0, intact.stderr
    assert re.search(r"Checkpoint: \d+-[0-9a-f]{64}", intact.stdout)
    assert "no earlier checkpoint" not in intact.stdout
    cut = site.run("verify_audit", "--checkpoint", "99-" + "0" * 64)
    assert (cut.returncode, "cut off" in cut.stderr) == (1, True)


def in_thread(job, errors):
    def run():
        try:
            job()
        except Exception as error:
            errors.append(error)
        finally:
            connection.close()

    thread = threading.Thread(target=run)
    thread.start()
    return thread


def test_writers_and_sealers_at_once_make_one_chain(transactional_db):
    if connection.vendor == "sqlite" and connection.is_in_memory_db():
        pytest.skip("Threads cannot wait for each other in an in-memory database.")
    errors = []
    jobs = [lambda: [record("account.signed_in", actor=None) for _ in range(20)]] * 3
    jobs += [lambda: [chain.seal() for _ in range(10)]] * 2 + [lambda: [verify() for _ in range(3)]]
    for thread in [in_thread(job, errors) for job in jobs]:
        thread.join()
    assert errors == []
    assert verify().head.position == 61
    assert checkpoints.stored() == [chain.head()]


def test_a_lower_id_that_commits_later_is_still_chained(transactional_db):
    if connection.vendor != "postgresql":
        pytest.skip("SQLite has one writer at a time.")
    errors = []
    with transaction.atomic():
        slow = record("account.signed_in", actor=None)
        in_thread(lambda: (record("role.granted", actor=None), verify()), errors).join()
    assert errors == []
    assert verify().head.position == Seal.objects.get(kind="entry", number=slow.pk).position == 3
