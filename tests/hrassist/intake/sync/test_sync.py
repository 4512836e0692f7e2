import threading
import uuid

import pytest
from django.conf import settings as product
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.test import Client
from django.urls import reverse

from hrassist import celery
from hrassist.employees.models import Employee, LeaveBalance, StatusWord
from hrassist.errors import Held, Refusal
from hrassist.expenses.models import Expense
from hrassist.intake.employees import gate
from hrassist.intake.sync import reading, roots, services, storage, tasks
from hrassist.intake.sync.models import Result, Source
from hrassist.system.running import leases

CAST = "E1,Odile Marchetti,Active\nE2,Tariq Whitlock,Active\nE3,Henrike Abara,Active\nE4,Corwin Nakamura,Active\n"


def staff(count, terminated=0, also=""):
    rows = (f"S{n},Person {chr(65 + n)},{'Terminated' if n < terminated else 'Active'}\n" for n in range(count))
    return "id,name,status\n" + "".join(rows) + also


def outcomes(source):
    return [result.outcome for result in reading.check(source)]


def gone():
    return set(Employee.objects.filter(state="left").values_list("employee_id", flat=True))


@pytest.fixture
def waiting(cast, source, deliver):
    deliver(staff(20, also=CAST))
    reading.check(source)
    deliver(staff(15, also=CAST), "short.csv")
    return reading.check(source)[0]


def test_the_periodic_job_runs_on_the_indexing_queue_and_keeps_to_the_interval(source, deliver):
    name = tasks.check_due_sources.name
    assert [job.queue for job in product.PERIODIC_JOBS if job.function == name] == [celery.INDEXING_QUEUE]
    for count in (2, 3):
        deliver(staff(count))
        tasks.check_due_sources()
    assert Employee.objects.count() == 2


def test_the_same_content_delivered_again_only_confirms_the_records_that_it_lists(source, deliver):
    deliver(staff(2))
    assert outcomes(source) + outcomes(source) == ["imported"]
    Employee.objects.create(employee_id="X", name="Not Listed")
    before = dict(Employee.objects.values_list("employee_id", "imported_at"))
    deliver(staff(2), "next.csv")
    assert outcomes(source) == ["same"]
    assert {each.employee_id for each in Employee.objects.all() if each.imported_at > before[each.employee_id]} == {
        "S0",
        "S1",
    }


def test_someone_missing_from_a_full_list_has_left_until_it_lists_them_again(source, deliver):
    for names, expected in (("1,Ana\n2,Bo\n", set()), ("1,Ana\n", {"2"}), ("1,Ana\n2,Bo\n", set())):
        deliver("id,name\n" + names)
        assert outcomes(source) == ["imported"]
        assert gone() == expected


def test_a_partial_list_removes_nobody(source, deliver):
    source.lists_everyone = False
    for count in (9, 1):
        deliver(staff(count))
        assert outcomes(source) == ["imported"]
    assert not gone()


def test_removing_the_newest_file_does_not_bring_back_an_older_one(source, deliver, inbox):
    deliver(staff(1), "old.csv")
    deliver(staff(2), "new.csv")
    reading.check(source)
    (inbox / "new.csv").unlink()
    assert outcomes(source) == []


def test_files_still_being_written_are_left_alone(source, deliver, inbox):
    source.pattern = "*"
    deliver(staff(1), "staff.csv.part")
    assert outcomes(source) == []
    (inbox / "staff.csv").write_text(staff(1))
    assert outcomes(source) == []
    assert "still being written" in Source.objects.get().note
    deliver(staff(1))
    folder = storage.Folder(source)
    (entry,) = folder.entries()
    deliver(staff(2))
    assert folder.read(entry) is None


def test_a_source_is_read_by_one_worker_at_a_time(source, deliver):
    deliver(staff(1))
    leases.hold(f"sync:{source.pk}", holder := uuid.uuid4())
    reading.check_due()
    assert not Result.objects.exists()
    leases.give_up(holder)
    assert outcomes(source) == ["imported"]


@pytest.mark.parametrize(("headcount", "limit"), [(4, 2), (120, 12), (100_000, 50)])
def test_the_threshold_is_a_tenth_within_bounds(headcount, limit):
    assert gate.most_leavers(headcount) == limit


@pytest.mark.parametrize(
    "text",
    [
        staff(17),
        staff(20, terminated=3),
        staff(19, terminated=2),
        "id,Exit date\n" + "".join(f"S{n},2150-01-31\n" for n in range(20)),
    ],
)
def test_a_file_that_removes_many_changes_nothing(source, deliver, text):
    deliver(staff(20))
    reading.check(source)
    before = list(Employee.objects.values())
    deliver(text)
    assert outcomes(source) == ["waiting"]
    assert list(Employee.objects.values()) == before


def test_hr_sees_who_would_go_and_approves(waiting, hr, django_capture_on_commit_callbacks):
    url = reverse("admin:sync_result_change", args=[waiting.pk])
    assert "short.csv waits for your decision" in hr.get(reverse("admin:index")).text
    assert "Person T (S19)" in hr.get(url).text
    with django_capture_on_commit_callbacks(execute=True):
        hr.post(url, {"approve": ""})
    waiting.refresh_from_db()
    assert (waiting.outcome, str(waiting.decided_by)) == ("imported", "Henrike Abara")
    assert gone() == {f"S{n}" for n in range(15, 20)}


def test_an_approval_covers_only_the_people_shown(waiting, cast, source):
    services.decide(waiting, approve=True, actor=cast.hr.user)
    Employee.objects.create(employee_id="N1", name="Just Hired")
    assert outcomes(source) == ["waiting"]
    assert not gone()


def test_an_approved_file_that_is_gone_changes_nothing(waiting, cast, source, inbox):
    services.decide(waiting, approve=True, actor=cast.hr.user)
    (inbox / "short.csv").unlink()
    reading.check(source)
    assert Result.objects.get(pk=waiting.pk).outcome == "failed"
    assert not gone()


def test_rejected_content_stays_rejected(waiting, cast, source, deliver):
    services.decide(waiting, approve=False, actor=cast.hr.user)
    deliver(staff(15, also=CAST), "again.csv")
    assert outcomes(source) == ["rejected"]
    assert not gone()


def test_a_newer_file_supersedes_a_waiting_one(waiting, cast, source, deliver):
    deliver(staff(19, also=CAST), "whole.csv")
    assert outcomes(source) == ["imported"]
    with pytest.raises(Refusal, match="no longer waiting"):
        services.decide(waiting, approve=True, actor=cast.hr.user)
    assert gone() == {"S19"}


def test_every_new_expense_file_is_read_and_a_refused_one_stays_on_the_home_page(source, deliver, hr):
    Source.objects.update(kind="expenses", lists_everyone=False)
    for name, who in (("a.csv", "E1"), ("b.csv", "E9"), ("c.csv", "E2")):
        deliver(f"employee id,date,amount,currency\n{who},2025-03-14,12.50,EUR\n", name)
    assert outcomes(Source.objects.get()) == ["imported", "refused", "imported"]
    assert "b.csv was not imported" in hr.get(reverse("admin:index")).text
    Employee.objects.create(employee_id="E9", name="Late Arrival")
    call_command("sync")
    assert Expense.objects.count() == 3
    assert "was not imported" not in hr.get(reverse("admin:index")).text


def test_an_implausible_expense_file_waits_for_hr(cast, source, deliver, hr):
    Source.objects.update(kind="expenses", lists_everyone=False)
    deliver("employee id,date,category,amount,currency\nE2,2025-03-31,Overtime,310,EUR\n", "march.csv")
    assert outcomes(Source.objects.get()) == ["waiting"]
    waiting = source.results.get()
    assert "looks like a payroll" in hr.get(reverse("admin:sync_result_change", args=[waiting.pk])).text
    deliver("employee id,date,category,amount,currency\nE2,2025-04-02,Meals,9,EUR\n", "april.csv")
    assert outcomes(Source.objects.get()) == ["imported"]
    assert Expense.objects.get().amount == 9
    services.decide(waiting, approve=True, actor=cast.hr.user)
    call_command("sync")
    assert sorted(Expense.objects.values_list("amount", flat=True)) == [9, 310]


def test_a_balances_source_updates_balances_and_creates_nobody(cast, source, deliver):
    source.kind, source.lists_everyone = "balances", False
    deliver("id,name,annual leave\nE2,Tariq Whitlock,3\nE8,Un Known,4\n")
    assert outcomes(source) == ["refused"]
    deliver("id,annual leave\nE2,3\n")
    assert outcomes(source) == ["imported"]
    assert LeaveBalance.objects.get(employee=cast.employee, leave_type__key="annual_leave").amount == 3
    assert Employee.objects.count() == 4


def test_a_failure_is_shown_once_and_clears_itself(source, inbox, hr):
    inbox.rmdir()
    assert outcomes(source) + outcomes(source) == ["failed", "failed"]
    assert Result.objects.count() == 1
    assert f"Cannot read {inbox}: it does not exist." in hr.get(reverse("admin:index")).text
    with pytest.raises(Refusal, match="Nightly"):
        call_command("sync")
    inbox.mkdir()
    reading.check(source)
    assert "is failing" not in hr.get(reverse("admin:index")).text


def test_a_file_past_the_size_limit_is_refused(source, deliver, monkeypatch):
    monkeypatch.setattr(storage, "MAX_BYTES", 10)
    deliver(staff(2))
    assert "larger than the limit" in reading.check(source)[0].summary


def test_a_folder_that_does_not_answer_is_given_up_on(source, monkeypatch):
    answer = threading.Event()
    monkeypatch.setattr(storage, "LIST_SECONDS", 0.01)
    monkeypatch.setattr(storage.Folder, "_list", lambda folder: answer.wait())
    assert "no answer within" in reading.check(source)[0].summary
    answer.set()


def test_nothing_outside_the_operators_roots_is_read(source, inbox, deliver, settings):
    deliver(staff(1), "../private.csv")
    (inbox / "up").symlink_to(inbox.parent)
    source.folder = "up"
    assert "leads outside" in reading.check(source)[0].summary
    source.folder, settings.SYNC_ROOTS = "", []
    assert "HRASSIST_SYNC_ROOTS" in reading.check(source)[0].summary
    assert not Employee.objects.exists()


@pytest.mark.parametrize(
    "root",
    ["relative", "/a/../b", "memory://a", "zip://a::abfs://box", "/a::b", "abfs://box?sig=hush", "abfs://u:hush@box"],
)
def test_a_root_is_a_folder_or_an_azure_container_and_nothing_else(monkeypatch, root):
    monkeypatch.setenv("ROOTS", "file:///srv/hr/, abfs://box@acme.dfs.core.windows.net/hr")
    assert roots.from_environment("ROOTS") == ["/srv/hr", "abfs://box@acme.dfs.core.windows.net/hr"]
    monkeypatch.setenv("ROOTS", root)
    with pytest.raises(ImproperlyConfigured) as error:
        roots.from_environment("ROOTS")
    assert "hush" not in str(error.value)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({}, "was saved"),
        ({"root": "/elsewhere"}, "Select a valid choice"),
        ({"folder": "a/../.."}, "plain path"),
        ({"folder": "a::b"}, "plain path"),
        ({"pattern": "../*"}, "cannot include a folder"),
        ({"lists_everyone": "on"}, "already lists everyone"),
    ],
)
def test_hr_adds_a_source_only_below_a_root(source, hr, change, message):
    form = {"name": "Second", "kind": "employees", "root": source.root, "pattern": "*.csv", "interval_minutes": 60}
    assert message in hr.post(reverse("admin:sync_source_new"), form | change, follow=True).text
    assert Source.objects.count() == (1 if change else 2)


def test_the_pages_are_for_hr_alone(waiting, cast, hr):
    other = Client()
    other.force_login(cast.manager.user)
    pages = [(f"{model}_changelist", []) for model in ("sync_source", "sync_result", "employees_statusword")]
    pages += [(f"sync_source_{name}", [waiting.source_id]) for name in ("change", "edit", "delete")]
    pages += [("sync_result_change", [waiting.pk]), ("employees_statusword_change", [StatusWord.objects.get().pk])]
    for name, arguments in pages:
        url = reverse(f"admin:{name}", args=arguments)
        assert (hr.get(url).status_code, other.get(url).status_code) == (200, 403)


def test_the_sync_holds_what_any_import_would_and_the_command_can_accept_it(source, deliver, hr):
    source.lists_everyone = False
    source.save()
    deliver("id,name\nE2,Zora Quist\n")
    with pytest.raises(Held, match="E2 from Tariq Whitlock to Zora Quist"):
        call_command("sync")
    assert "to Zora Quist" in hr.get(reverse("admin:sync_result_change", args=[Result.objects.get().pk])).text
    call_command("sync", "--accept")
    assert Employee.objects.values_list("name", "user").get(employee_id="E2") == ("Zora Quist", None)
    assert "Joining (1): Zora Quist (E2)" in Result.objects.get().notices


def test_content_whose_import_was_undone_is_not_imported_again(source, deliver):
    for count in (2, 3):
        deliver(staff(count))
        reading.check(source)
    call_command("undo_employee_import")
    deliver(staff(3))
    assert (outcomes(source), Employee.objects.count()) == (["rejected"], 2)
