from zipfile import ZipFile

import pytest

from hrassist.backup import passphrases, restoring, schema
from hrassist.config import datadir
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.schedule.calendars.models import Calendar
from tests.hrassist.backup.test_round_trip import run

LINK = "https://calendar.example.com/quokka.ics"
PASSPHRASE = "otters in the café"


@pytest.fixture
def encrypted(cast, path, monkeypatch):
    monkeypatch.setenv(passphrases.VARIABLE, PASSPHRASE)
    assert "It is encrypted" in run("backup", path)
    Employee.objects.update(position="Later")
    return path


def test_an_encrypted_backup_shows_nothing_and_restores_with_its_passphrase(encrypted, monkeypatch):
    assert b"tables/" not in encrypted.read_bytes()
    monkeypatch.setenv(passphrases.VARIABLE, PASSPHRASE.replace("é", "e\u0301"))
    run("restore", encrypted, "--replace")
    assert Employee.objects.exclude(position="Later").count() == 4


def test_a_wrong_passphrase_or_a_damaged_file_changes_nothing(encrypted, monkeypatch):
    data = encrypted.read_bytes()
    flipped = data[:200] + bytes([data[200] ^ 1]) + data[201:]
    attempts = [("another passphrase", data), *((PASSPHRASE, each) for each in (data[:-1], data[:30], flipped))]
    for passphrase, content in attempts:
        monkeypatch.setenv(passphrases.VARIABLE, passphrase)
        encrypted.write_bytes(content)
        with pytest.raises(Refusal, match="passphrase does not open"):
            run("restore", encrypted, "--replace")
    assert not Employee.objects.exclude(position="Later").exists()


def test_without_its_passphrase_an_encrypted_backup_is_neither_restored_nor_replaced(encrypted, monkeypatch):
    monkeypatch.delenv(passphrases.VARIABLE)
    with pytest.raises(Refusal, match="needs a passphrase"):
        run("restore", encrypted, "--replace")
    with pytest.raises(Refusal, match="this backup would not be"):
        run("backup", encrypted)


@pytest.mark.parametrize(("typed", "cause"), [([PASSPHRASE, "otters"], "differ"), (["", ""], "at least 12")])
def test_a_mistyped_or_short_passphrase_backs_up_nothing(path, monkeypatch, typed, cause):
    answers = iter(typed)
    monkeypatch.setattr(passphrases, "_ask", lambda prompt: next(answers))
    with pytest.raises(Refusal, match=cause):
        run("backup", path, "--encrypt")
    assert not path.exists()


def restore_on_a_new_machine(path, settings):
    settings.SECRET_KEY, settings.PREVIOUS_SECRET_KEYS = "generated here", []
    run("restore", path, "--replace")
    settings.SECRET_KEY = datadir.secret_key(settings.DATA_DIR)


def test_a_calendar_link_is_encrypted_in_a_backup_and_opens_after_a_restore(cast, path, settings):
    Calendar.objects.create(employee=cast.employee, link=LINK)
    run("backup", path)
    with ZipFile(path) as zipped:
        assert b"quokka" not in zipped.read("tables/calendars_calendar.jsonl")
    restore_on_a_new_machine(path, settings)
    assert Calendar.objects.get().link == LINK


def test_a_plain_link_in_an_older_backup_is_encrypted_with_the_restored_key(path, settings, request):
    request.addfinalizer(lambda: run("migrate"))
    old = frozenset(key for key in schema.latest() if key[0] != "calendars" or key[1] == "0001_initial")
    with restoring._one_transaction():
        schema.drop()
        schema.migrate_to(old)
    employee = Employee.objects.create(employee_id="E1", name="Ada Voss")
    schema.models(old)["calendars_calendar"].objects.create(employee_id=employee.pk, link=LINK)
    run("backup", path)
    restore_on_a_new_machine(path, settings)
    assert (Calendar.objects.get().link, Calendar.objects.get().host) == (LINK, "calendar.example.com")
    assert "quokka" not in schema.models(old)["calendars_calendar"].objects.get().link
