import errno
import hashlib
import json
import uuid
from contextlib import suppress
from zipfile import ZipFile

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hrassist.accounts.models import User
from hrassist.backup import archive, schema, tables
from hrassist.backup.making import back_up
from hrassist.backup.restoring import restore
from hrassist.errors import Refusal
from hrassist.system.audit.models import AuditEntry
from hrassist.system.running import leases
from tests.hrassist.backup.conftest import contents
from tests.processes import sqlite_only

USERS = "tables/accounts_user.jsonl"


@pytest.fixture
def saved(cast, path):
    """A backup, and an installation that has moved on since."""
    name = default_storage.save("policies/earlier.md", ContentFile(b"Earlier"))
    back_up(path)
    default_storage.delete(name)
    default_storage.save("policies/later.md", ContentFile(b"Later"))
    User.objects.create(username="later")
    return path


def edited(path, changes, *, vouched=False, **entries):
    """A copy with other members. If `vouched`, its checksums agree with them."""
    with ZipFile(path) as zipped:
        members = {name: zipped.read(name) for name in zipped.namelist()} | changes
    if vouched:
        manifest = json.loads(members[archive.MANIFEST]) | entries
        manifest["checksums"] |= {name: hashlib.sha256(data).hexdigest() for name, data in changes.items()}
        members[archive.MANIFEST] = json.dumps(manifest).encode()
        members[archive.MANIFEST_CHECKSUM] = hashlib.sha256(members[archive.MANIFEST]).hexdigest()
    with ZipFile(copy := path.with_name(f"{uuid.uuid4()}.zip"), "w") as zipped:
        for name, data in members.items():
            if data is not None:
                zipped.writestr(name, data)
    return copy


def holding(path, data):
    (copy := path.with_name(f"{uuid.uuid4()}.zip")).write_bytes(data)
    return copy


def test_an_unusable_archive_is_refused_with_its_cause_and_changes_nothing(saved):
    before, whole = contents(), saved.read_bytes()
    with ZipFile(saved) as zipped:
        first, *others = zipped.read(USERS).splitlines(keepends=True)
    newer = [*schema.latest(), ("agents", "9999_later")]
    renumbered = json.dumps([987654, *json.loads(first)[1:]]).encode() + b"\n"
    for copy, cause in [
        (holding(saved, b""), "not a backup"),
        (holding(saved, b"Employee ID,Name\n" * 9), "not a backup"),
        (edited(saved, {archive.MARK: None}), "not a backup"),
        (holding(saved, whole[: len(whole) // 2]), "cut short"),
        (holding(saved, whole[:-1]), "cut short"),
        (edited(saved, {USERS: first}), "accounts_user.jsonl does not match its checksum"),
        (edited(saved, {archive.MANIFEST: b"{}"}), "manifest.json does not match its checksum"),
        (edited(saved, {USERS: None}), "not those that its manifest lists"),
        (edited(saved, {"files/more.md": b""}), "not those that its manifest lists"),
        (edited(saved, {archive.MARK: b"2"}), "format 2, from a newer"),
        (edited(saved, {}, vouched=True, migrations=newer), "newer HR Assist.*9999_later"),
        (edited(saved, {}, vouched=True, tables={}), "its tables are not those"),
        *((edited(saved, {name: b""}, vouched=True), "unsafe name") for name in ("files/../x", "files//x", "a\\b")),
        (edited(saved, {USERS: first}, vouched=True), "does not have the 4 rows"),
        (edited(saved, {USERS: first * 4}, vouched=True), "accounts_user .* cannot take"),
        (edited(saved, {USERS: b"".join([renumbered, *others])}, vouched=True), "cannot take"),
    ]:
        with pytest.raises(Refusal, match=cause) as refusal:
            restore(copy, replace=True)
        assert "\n" not in str(refusal.value)
    assert contents() == before
    assert User.objects.create(username="next").pk == User.objects.get(username="later").pk + 1


@sqlite_only
def test_no_changed_byte_changes_what_is_read_unnoticed(saved):
    whole = saved.read_bytes()
    with archive.reading(saved) as reader:
        expected = {name: reader.read(name) for name in (archive.MANIFEST, *reader.manifest.checksums)}

    @settings(suppress_health_check=list(HealthCheck))
    @given(st.randoms(use_true_random=False), st.integers(1, 255))
    def check(random, bits):
        changed = bytearray(whole)
        changed[random.randrange(len(whole))] ^= bits
        with suppress(Refusal), archive.reading(holding(saved, changed)) as reader:
            assert {name: reader.read(name) for name in expected} == expected

    check()


def test_an_installation_in_use_or_running_is_not_restored_over(saved):
    with pytest.raises(Refusal, match="not empty; add --replace"):
        restore(saved)
    leases.hold(f"{leases.WORKER}1", uuid.uuid4())
    with pytest.raises(Refusal, match="stop every server and worker"):
        restore(saved, replace=True)
    assert User.objects.filter(username="later").exists()


def test_a_restore_deletes_neither_its_own_source_nor_the_folders_of_a_mount(saved, settings):
    kept = [settings.MEDIA_ROOT / name / "piece" for name in ("lost+found", ".snapshot")]
    for file in kept:
        file.parent.mkdir(parents=True)
        file.touch()
    restore(saved, replace=True)
    kept.append(saved.rename(settings.MEDIA_ROOT / saved.name))
    with pytest.raises(Refusal, match="inside the file storage"):
        restore(kept[-1], replace=True)
    assert all(file.exists() for file in kept)


def test_a_failure_after_the_tables_were_dropped_brings_them_back(saved, monkeypatch):
    before = contents()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(schema, "applied", lambda: schema.latest() | {("agents", "9999_later")})
        patch.setattr(schema, "migrate_to", failing(KeyboardInterrupt))
        restore(saved, replace=True)
    assert contents() == before
    assert schema.applied() == schema.latest()


def test_a_failed_backup_leaves_the_earlier_one_and_nothing_else(saved, monkeypatch):
    earlier, folder = saved.read_bytes(), set(saved.parent.iterdir())
    monkeypatch.setattr(tables, "dump", failing(OSError(errno.ENOSPC, "No space left on device")))
    with pytest.raises(Refusal, match="failed: No space left on device"):
        back_up(saved)
    assert (saved.read_bytes(), set(saved.parent.iterdir())) == (earlier, folder)
    assert AuditEntry.objects.filter(event="backup.made").count() == 1


@sqlite_only
def test_a_backup_needs_a_place_of_its_own(path, settings):
    path.write_text("Notes")
    for place, cause in [
        (path, "not an earlier backup"),
        (path.parent, "not an earlier backup"),
        (path.parent / "missing" / "monday.zip", "No such file or directory"),
        (settings.MEDIA_ROOT / "monday.zip", "inside the file storage"),
    ]:
        with pytest.raises(Refusal, match=cause):
            back_up(place)
    assert path.read_text() == "Notes"


def failing(error):
    def fail(*arguments):
        raise error

    return fail
