"""What a release stored opens whole today.

Each folder in `releases` was written by that release, and never changes: a data folder, a backup of it, and the facts
that a visitor needs. It holds a fictional company with a row in every table that keeps a company's data, an erased
person, a half-answered question, and a leave request, a meeting and a case that each wait for a yes.
"""

import json
import zipfile
from pathlib import Path

import pytest

from tests.processes import installation, sqlite_only

RELEASES = sorted(Path(__file__).with_name("releases").iterdir())
# Marks that tell a process to drop its caches, and Django's own lists of models.
NOT_DATA = {"hrassist_generation", "django_content_type", "auth_permission"}
# Columns that a migration rewrites. The visit checks that each still means the same.
REWRITTEN = {
    "calendars_calendar": {"link"},
    # Dropped: it only told one click on a form from the next.
    "errands_submission": {"key"},
}


def tables(backup):
    with zipfile.ZipFile(backup) as archive:
        return {
            name: [
                dict(zip(table["columns"], map(comparable, json.loads(line)), strict=True))
                for line in archive.read(f"tables/{name}.jsonl").splitlines()
            ]
            for name, table in json.loads(archive.read("manifest.json"))["tables"].items()
        }


def comparable(value):
    """A JSON column travels as text, whose spacing and order of keys are the database's own."""
    try:
        return json.loads(value) if isinstance(value, str) and value.startswith(("{", "[")) else value
    except ValueError:
        return value


def files(backup):
    with zipfile.ZipFile(backup) as archive:
        names = [name for name in archive.namelist() if name.startswith(("files/", "secret-key"))]
        # Each audit checkpoint gives way to the next, once `verify_audit` has passed it.
        return {name: archive.read(name) for name in names if "audit-checkpoints" not in name}


def run(site, *arguments, **environment):
    result = site.run(*arguments, **environment)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
@pytest.mark.parametrize("kept_as", [pytest.param("data folder", marks=sqlite_only), "backup"])
def test_nothing_is_lost_and_everything_still_works(release, kept_as):
    with installation(is_new=True, REDIS_URL="") as site:
        if kept_as == "backup":
            run(site, "restore", release / "backup.zip")
        else:
            with zipfile.ZipFile(release / "data.zip") as archive:
                archive.extractall(site.data_dir)
        assert "intact" in run(site, "verify_audit")

        run(site, "backup", upgraded := site.folder / "upgraded.zip")
        now = tables(upgraded)
        for name, rows in tables(release / "backup.zip").items():
            for row in [] if name in NOT_DATA else rows:
                kept = {column: value for column, value in row.items() if column not in REWRITTEN.get(name, ())}
                assert any(kept.items() <= other.items() for other in now[name]), f"{name} lost or changed {row}"
        assert files(release / "backup.zip").items() <= files(upgraded).items()

        visit = "from tests.upgrade.visit import main; main()"
        got = json.loads(run(site, "shell", "-v0", "-c", visit, UPGRADE_FACTS=str(release / "facts.json")))
        assert (got["session"], got["password"], got["failed pages"]) == (200, 302, []) and got["pages"] > 20
        assert (got["leave"], got["meeting"], got["case"]) == (200, 200, 200)
        assert "12 days" in got["unfinished"] and "Odile Marchetti" in got["unfinished"]
        assert "odile@example.com" in got["follow-up"].replace("\\", "")
        assert "14 pounds" in got["policy"] and "61,000" not in got["restricted"]
        assert got["calendar links"] == ["https://calendar.example.com/xylophonic-key"]
        assert "intact" in run(site, "verify_audit")
