"""What a run leaves out so that CI stays short. `--thorough` leaves out nothing."""

import pytest

from tests.processes import sqlite_only

# These are about language, a model's replies, pages or the browser. Their queries also run in the other tests.
SAME_ON_ANY_DATABASE = (
    "tests/access/test_unobservable.py",
    "tests/access/test_walk.py",
    "tests/accounts/test_invitations.py",
    "tests/accounts/test_links.py",
    "tests/accounts/test_passwords.py",
    "tests/admin/test_drafts.py",
    "tests/admin/test_imports.py",
    "tests/admin/test_people.py",
    "tests/admin/test_rules.py",
    "tests/admin/test_site.py",
    "tests/admin/test_transcripts.py",
    "tests/approved/test_answering.py",
    "tests/assistant/test_changing_documents.py",
    "tests/assistant/test_conversations.py",
    "tests/assistant/test_eligibility.py",
    "tests/assistant/test_policy_answers.py",
    "tests/browser/",
    "tests/calculation/",
    "tests/text/",
    "tests/chat/",
    "tests/company/",
    "tests/deploy/test_offline.py",
    "tests/employees/test_import_columns.py",
    "tests/errands/test_offers.py",
    "tests/leave/test_chat.py",
    "tests/leave/test_leave_pages.py",
    "tests/meetings/test_meeting_conversations.py",
    "tests/policies/test_model_drafts.py",
    "tests/quality/",
    "tests/reasoners/",
    "tests/review/test_masking.py",
    "tests/running/test_demo.py",
    "tests/running/test_installed.py",
    "tests/sensitive/",
    "tests/skills/",
    "tests/sso/",
    "tests/sync/test_azure.py",
    "tests/worktime/",
)
WITH_OWN_PROCESSES = ("tests/backup/", "tests/deploy/", "tests/faults/", "tests/running/", "tests/upgrade/")


def pytest_addoption(parser):
    parser.addoption("--thorough", action="store_true", help="Also run the slow measurements, and repeat every test.")


# Before pytest-xdist reads the groups.
@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        if "site" in item.fixturenames or "copy" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("one demo server"))
        if config.getoption("thorough"):
            continue
        if item.get_closest_marker("measurement"):
            item.add_marker(pytest.mark.skip(reason="a slow measurement; pass --thorough"))
        uses_database = item.get_closest_marker("django_db") or {"db", "transactional_db"} & set(item.fixturenames)
        if item.nodeid.startswith(SAME_ON_ANY_DATABASE) or not (
            uses_database or item.nodeid.startswith(WITH_OWN_PROCESSES)
        ):
            item.add_marker(sqlite_only)
