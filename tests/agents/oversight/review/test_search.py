import pytest
from django.db import connection
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agents.admin.transcripts import TranscriptAdmin
from agents.models import Conversation, Run
from agents.oversight.cases import confidential
from agents.oversight.review import search, word_index
from agents.personal_data import erasing
from hrassist.accounts.models import Role, RoleGrant
from hrassist.system.audit.models import AuditEntry

LIST = "/admin/agents/run/"
with_fts = pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL maintains its own index.")


def listed(client, query):
    return list(client.get(LIST, {"q": query}).context["cl"].result_list)


def found(query):
    return list(search.matching(Run.objects.all(), query))


@pytest.mark.parametrize("query", ["Corwin", "nakamura", "E4", "corwin@example.com", "3870", "underperforming"])
def test_a_person_a_figure_or_a_record_is_found_only_with_a_logged_reason(hr, cast, run_of, add_step, query):
    run_of()
    run = run_of("Corwin Nakamura here, on 3870. My rating?", user=cast.colleague.user, answer="")
    add_step(run, "query_records", "Underperforming.")
    Run.objects.filter(pk=run.pk).update(answer="Underperforming.")
    assert (listed(hr, query), listed(hr, "rating")) == ([], [run])
    hr.post(f"{LIST}search/", {"q": query, "reason": ""})
    assert listed(hr, query) == []
    hr.post(f"{LIST}search/", {"q": query, "reason": "They rang about it"})
    assert (listed(hr, query), listed(hr, "Tariq")) == ([run], [])
    assert AuditEntry.objects.get(event="transcript.searched").content.details["words"] == query


def test_a_common_word_pages_to_the_end_without_a_full_count(hr, run_of, monkeypatch):
    monkeypatch.setattr(search, "COMMON", 2)
    monkeypatch.setattr(TranscriptAdmin, "list_per_page", 1)
    oldest, *_ = [run_of("Parking and/or cycling?") for _ in range(6)]
    run_of()
    assert "More than 4 results" in hr.get(LIST, {"q": "cycling"}).text
    last = hr.get(LIST, {"q": "cycling", "p": 6})
    assert "6 results" in last.text and list(last.context["cl"].result_list) == [oldest]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text() | st.text("\"'*:^(){}&|!-+ NEARORİ\\%"))
def test_no_query_is_read_as_syntax(db, query):
    assert found(query) == list(search.matching(Run.objects.all(), query, has_reason=True)) == []


@with_fts
def test_erasure_reaches_the_index(run_of):
    kept, erased = run_of(), run_of("Is a zeppelin allowed?")

    def is_stored():
        with connection.cursor() as cursor:
            cursor.execute("SELECT block FROM review_words_data")
            return any(b"eppelin" in block for (block,) in cursor.fetchall())

    assert found("zeppelin") == [erased] and is_stored()
    erasing.delete_conversations(Conversation.objects.filter(runs=erased), actor=None, reason="Asked for")
    word_index.compact()
    assert (is_stored(), found("zeppelin"), found("payday")) == (False, [], [kept])


@with_fts
def test_runs_stored_before_the_index_are_found_after_migrating(run_of):
    with connection.cursor() as cursor:
        cursor.execute("DROP TRIGGER review_words_insert")
    run = run_of()
    assert found("payday") == []
    word_index.install("default")
    assert found("payday") == [run]


def test_what_confidential_hr_searches_for_is_kept_from_ordinary_hr(hr, cast, signed_in):
    RoleGrant.objects.create(user=cast.colleague.user, role=Role.CONFIDENTIAL_HR)
    investigator, trail = signed_in(cast.colleague.user), "/admin/audit/auditentry/"
    investigator.post(f"{LIST}search/", {"q": "Zebedee", "reason": "A bullying report"})
    page = hr.get(trail).text
    assert "searched transcripts" in page
    assert "Zebedee" not in page and "bullying" not in page
    entry = confidential.readable_entries(cast.colleague.user).get(event=confidential.SEARCHED)
    assert (entry.content.details["words"], entry.content.details["reason"]) == ("Zebedee", "A bullying report")


def test_a_personal_matter_cannot_be_probed_without_a_logged_reason(run_of):
    run = run_of("My divorce is hard", outcome="escalated")
    assert found("divorce") == []
    assert list(search.matching(Run.objects.all(), "divorce", has_reason=True)) == [run]
