import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from io import StringIO
from zipfile import ZipFile

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import connection

from agents.models import Run
from agents.oversight.review.search import matching
from hrassist.access.logins.services import first_administrator_link
from hrassist.accounts.models import User
from hrassist.backup import files, restoring, schema, tables
from hrassist.backup.making import back_up
from hrassist.backup.restoring import restore
from hrassist.employees.models import Employee
from hrassist.system.audit import chain
from hrassist.system.audit.admin.sentences import sentence
from hrassist.system.audit.models import AuditEntry
from hrassist.system.audit.verifying import verify
from tests.hrassist.access.privacy.conftest import MARKER, turn
from tests.hrassist.backup.conftest import contents
from tests.processes import installation, needs_postgresql, sqlite_only


def run(*arguments):
    call_command(*map(str, arguments), stdout=(output := StringIO()))
    return output.getvalue()


def assert_restored(before):
    after = contents()
    assert set(after.pop("hrassist_generation")).isdisjoint(before.pop("hrassist_generation"))
    for table in ("audit_auditentry", "audit_auditcontent", "audit_seal"):
        assert set(after.pop(table)) > set(before.pop(table))
    for found in (before, after):
        found["files"] = {name: data for name, data in found["files"].items() if not files.is_checkpoint(name)}
    assert after == before
    assert verify().checkpoints
    assert matching(Run.objects.all(), f"own {MARKER}").count() == 1


def test_an_installation_comes_back_exactly_on_a_server_that_was_only_started(populated, path, settings):
    before, extra = contents(), list(Employee.objects.get(employee_id="E1").extra)
    assert "Backed up" in run("backup", path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert sentence(AuditEntry.objects.latest("pk")) == "The installation was backed up to monday.zip."
    call_command("flush", interactive=False)
    shutil.rmtree(settings.MEDIA_ROOT)
    assert first_administrator_link()
    chain.seal()

    assert "erased again" in run("restore", path)

    assert_restored(before)
    assert list(Employee.objects.get(employee_id="E1").extra) == extra
    assert sentence(AuditEntry.objects.latest("pk")).endswith("was restored from monday.zip.")
    key = settings.DATA_DIR / "secret-key"
    assert (key.read_text(), stat.S_IMODE(key.stat().st_mode)) == (settings.SECRET_KEY, 0o600)


def test_replace_discards_what_came_later_and_reuses_no_id(populated, path):
    gone = User.objects.create(username="gone").pk
    User.objects.filter(pk=gone).delete()
    before = contents()
    back_up(path)
    turn(User.objects.create(username="later"), "Quokka")
    default_storage.save("policies/later.md", ContentFile(b"Later"))
    with default_storage.open("policies/Überstunden.md", "wb") as file:
        file.write(b"Changed")
    chain.seal()

    run("restore", path, "--replace")

    assert_restored(before)
    assert not matching(Run.objects.all(), "quokka")
    assert User.objects.create(username="next").pk == gone + 1


@needs_postgresql
def test_an_installation_moves_to_sqlite_and_from_there_to_postgresql(populated, path):
    before = contents()
    back_up(path)
    with installation(DATABASE_URL="", REDIS_URL="") as other:
        for command in ("restore", "backup"):
            result = other.run(command, path)
            assert result.returncode == 0, result.stderr

    restore(path, replace=True)

    assert_restored(before)
    assert AuditEntry.objects.filter(event="backup.restored").count() == 2


def test_a_backup_neither_holds_up_nor_sees_what_is_written_meanwhile(cast, path, monkeypatch):
    turn(cast.employee.user, "Before")
    chain.seal()
    dump = tables.dump

    def write():
        turn(cast.employee.user, "Meanwhile")
        chain.seal()
        connection.close()

    def dump_among_writes(model):
        if model._meta.app_label in ("agents", "audit"):
            with ThreadPoolExecutor() as pool:
                pool.submit(write).result()
        return dump(model)

    monkeypatch.setattr(tables, "dump", dump_among_writes)
    back_up(path)
    assert Run.objects.filter(text="Meanwhile").exists()
    restore(path, replace=True)
    assert [run.text for run in Run.objects.all()] == ["Before"]
    assert verify().checkpoints


def test_a_file_that_is_deleted_meanwhile_starts_the_backup_again(path, monkeypatch):
    listings = iter([{"policies/gone.md"}])
    monkeypatch.setattr(files, "uploads", lambda: next(listings, set()))
    assert back_up(path).files == []
    restore(path, replace=True)


@sqlite_only
def test_a_key_from_the_environment_stays_out_and_another_one_is_noticed(path, monkeypatch, settings):
    monkeypatch.setenv("HRASSIST_SECRET_KEY", settings.SECRET_KEY)
    assert "keep it too" in run("backup", path)
    with ZipFile(path) as zipped:
        assert not any(settings.SECRET_KEY.encode() in zipped.read(name) for name in zipped.namelist())
    settings.SECRET_KEY = "another"
    assert "another secret key" in run("restore", path, "--replace")


def test_a_backup_of_an_older_schema_is_brought_up_to_date(path, request):
    request.addfinalizer(lambda: call_command("migrate", verbosity=0))
    ends = [("policies", "0004_audiences_and_dates"), ("agents", "0001_initial"), ("audit", "0001_initial")]
    old = frozenset(key for end in ends for key in schema._graph().forwards_plan(end))
    with restoring._one_transaction():
        schema.drop()
        schema.migrate_to(old)
    rows = {name: model.objects for name, model in schema.models(old).items()}
    rows["policies_version"].create(document=rows["policies_document"].create(title="Travel"))
    conversation = rows["agents_conversation"].create(user=rows["accounts_user"].create(username="E1"))
    rows["agents_step"].create(run=rows["agents_run"].create(conversation=conversation, text="Mileage?"), number=1)

    assert "not recorded" in run("backup", path)
    assert schema.applied() == old
    restore(path, replace=True)

    assert schema.applied() == schema.latest()
    assert schema.models(schema.latest())["policies_version"].objects.get().title == "Travel"
    assert matching(Run.objects.all(), "mileage").get().steps.count() == 1
    assert verify().head.position > 2


def test_every_migration_can_be_replayed_by_name_inside_a_restore():
    assert [step for step, _backwards in schema.plan(schema.latest()) if step.replaces or not step.atomic] == []
