"""What a run leaves out so that CI stays short. `--thorough` leaves out nothing."""

import pytest

from tests.processes import needs_postgresql, needs_redis, sqlite_only

# These are about language, a model's replies, pages or the browser. Their queries also run in the other tests.
# Imports, cases and erasure do not belong here: they depend on how a database locks, compares and matches text.
SAME_ON_ANY_DATABASE = (
    "tests/access/test_forms.py",
    "tests/access/test_unobservable.py",
    "tests/access/test_walk.py",
    "tests/admin/test_documents.py",
    "tests/admin/test_drafts.py",
    "tests/admin/test_people.py",
    "tests/admin/test_rules.py",
    "tests/admin/test_site.py",
    "tests/admin/test_transcripts.py",
    "tests/agents/channels/chat/",
    "tests/agents/oversight/approved/test_answering.py",
    "tests/agents/oversight/review/test_masking.py",
    "tests/agents/oversight/sensitive/",
    "tests/agents/oversight/skills/",
    "tests/agents/reasoners/",
    "tests/agents/tools/calculator/",
    "tests/agents/tools/spending/test_spending_questions.py",
    "tests/assistant/test_changing_documents.py",
    "tests/assistant/test_conversations.py",
    "tests/assistant/test_eligibility.py",
    "tests/assistant/test_policy_answers.py",
    "tests/assistant/test_visibility.py",
    "tests/browser/",
    "tests/deploy/test_offline.py",
    "tests/hrassist/access/company/",
    "tests/hrassist/access/sso/",
    "tests/hrassist/accounts/test_invitations.py",
    "tests/hrassist/accounts/test_links.py",
    "tests/hrassist/accounts/test_passwords.py",
    "tests/hrassist/accounts/test_recovery.py",
    "tests/hrassist/ml/llm/",
    "tests/hrassist/schedule/leave/test_chat.py",
    "tests/hrassist/schedule/leave/test_leave_pages.py",
    "tests/hrassist/schedule/meetings/test_meeting_card.py",
    "tests/hrassist/schedule/meetings/test_meeting_conversations.py",
    "tests/hrassist/schedule/worktime/",
    "tests/hrassist/system/running/test_addresses.py",
    "tests/hrassist/system/running/test_checkout.py",
    "tests/hrassist/system/running/test_demo.py",
    "tests/hrassist/system/running/test_installed.py",
    "tests/hrassist/system/running/test_redis.py",
    "tests/hrassist/text/",
    "tests/policies/service_links/test_offers.py",
    "tests/policies/test_model_drafts.py",
    "tests/quality/",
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
        if not runs_on_postgresql(item):
            item.add_marker(sqlite_only)


def runs_on_postgresql(item):
    if any(mark in (needs_postgresql.mark, needs_redis.mark) for mark in item.iter_markers()):
        return True
    if item.nodeid.startswith(SAME_ON_ANY_DATABASE):
        return bool(item.get_closest_marker("on_both_databases"))
    uses_database = item.get_closest_marker("django_db") or {"db", "transactional_db"} & set(item.fixturenames)
    return bool(uses_database) or item.nodeid.startswith(WITH_OWN_PROCESSES)
