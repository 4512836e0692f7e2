"""What a run leaves out so that CI stays short. `--thorough` leaves out nothing."""

import pytest

from tests.processes import sqlite_only

# These are about language, a model's replies, pages or the browser. Their queries also run in the other tests.
SAME_ON_ANY_DATABASE = (
    "tests/access/test_about_themselves.py",
    "tests/access/test_forms.py",
    "tests/access/test_unobservable.py",
    "tests/access/test_walk.py",
    "tests/hrassist/accounts/test_invitations.py",
    "tests/hrassist/accounts/test_links.py",
    "tests/hrassist/accounts/test_passwords.py",
    "tests/hrassist/accounts/test_recovery.py",
    "tests/admin/test_documents.py",
    "tests/admin/test_drafts.py",
    "tests/admin/test_imports.py",
    "tests/admin/test_people.py",
    "tests/admin/test_rules.py",
    "tests/admin/test_site.py",
    "tests/admin/test_transcripts.py",
    "tests/agents/oversight/approved/test_answering.py",
    "tests/agents/tools/spending/test_spending_questions.py",
    "tests/assistant/test_visibility.py",
    "tests/policies/test_audiences.py",
    "tests/hrassist/system/running/test_addresses.py",
    "tests/hrassist/system/running/test_checkout.py",
    "tests/hrassist/system/running/test_redis.py",
    "tests/assistant/test_changing_documents.py",
    "tests/assistant/test_conversations.py",
    "tests/assistant/test_eligibility.py",
    "tests/assistant/test_policy_answers.py",
    "tests/browser/",
    "tests/agents/tools/calculator/",
    "tests/hrassist/text/",
    "tests/agents/channels/chat/",
    "tests/hrassist/access/company/",
    "tests/deploy/test_offline.py",
    "tests/hrassist/employees/test_import_columns.py",
    "tests/policies/service_links/test_offers.py",
    "tests/hrassist/schedule/leave/test_chat.py",
    "tests/hrassist/schedule/leave/test_leave_pages.py",
    "tests/hrassist/schedule/meetings/test_meeting_card.py",
    "tests/hrassist/schedule/meetings/test_meeting_conversations.py",
    "tests/policies/test_model_drafts.py",
    "tests/quality/",
    "tests/agents/reasoners/",
    "tests/agents/oversight/review/test_masking.py",
    "tests/hrassist/system/running/test_demo.py",
    "tests/hrassist/system/running/test_installed.py",
    "tests/agents/oversight/sensitive/",
    "tests/agents/oversight/skills/",
    "tests/hrassist/access/sso/",
    "tests/hrassist/intake/sync/test_azure.py",
    "tests/hrassist/schedule/worktime/",
)
WITH_OWN_PROCESSES = (
    "tests/hrassist/backup/",
    "tests/deploy/",
    "tests/faults/",
    "tests/hrassist/system/running/",
    "tests/upgrade/",
)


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
