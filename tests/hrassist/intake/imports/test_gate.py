import re
from datetime import UTC, datetime

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from agents.tools.records import wording
from hrassist import cli
from hrassist.access.logins import services
from hrassist.accounts.models import Role, RoleGrant
from hrassist.employees import freshness, reports
from hrassist.employees.access import Viewer
from hrassist.employees.models import Column, Employee
from hrassist.employees.query import RecordQuery
from hrassist.errors import Held
from hrassist.intake.employees import mapping, report
from hrassist.schedule.worktime.models import Location
from hrassist.system.audit.models import AuditEntry
from policies.models import Document
from tests.hrassist.intake.imports.staff import EMPLOYEES, NEWCOMER, everything, export, person

GONE = {"status": "Terminated"}
RENAMED_OFFICE = export(K2={"office": "Graz Süd"}, K3={"office": "Graz Süd"})


@pytest.fixture
def command(tmp_path, capsys):
    def command(text, *options):
        (path := tmp_path / "staff.csv").write_text(text, "utf-8")
        with cli._failures_as_sentences():
            call_command("import_employees", path, *options)
        return capsys.readouterr()

    return command


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (export(everyone={"pay": ""}), "“Pay” would be emptied"),
        (export(everyone={"pay": "0"}), "“Pay” would be emptied"),
        (export(everyone={"pto": ""}), "“PTO” would be emptied"),
        (export(everyone={"manager": ""}), "“Manager” would be emptied"),
        (export(everyone={"office": ""}), "“Location” would be emptied"),
        (export(K5={"pay": "450"}), r"fivefold.*Liv Aune \(K5\)"),
        (export().replace("Annual salary", "Monthly salary"), "for another period"),
        (export(K2={"pto": "96"}).replace("(days)", "(hours)"), "now in hours"),
        (export(K3=GONE, K4=GONE, K5=GONE), "remove 3 of 7 people"),
    ],
)
def test_an_implausible_file_changes_nothing_until_it_is_accepted(staff, run, text, reason):
    before = everything()
    with pytest.raises(Held, match=reason):
        run(text)
    assert everything() == before
    assert run(text, accept=True).updated


def test_an_ordinary_repeat_runs_unattended_and_says_what_it_did(staff, run, command):
    run(export(K6=GONE))
    changes = {"K2": {"pay": "47000"}, "K3": {"manager": "K4"}, "K4": {"pto": ""}, "K5": GONE | {"pay": ""}}
    output = command(export(**changes, K7={"id": "K8", **NEWCOMER}))
    assert output.out.splitlines() == [
        "Joining (1): Zora Quist (K8)",
        "Leaving (1): Liv Aune (K5)",
        "Returning (1): Femi Oduya (K6)",
        "Missing from the file (1): Rhea Kallis (K7)",
        "Pay changes (1): Marek Sobol (K2)",
        "Manager changes (1): Yuki Tamura (K3)",
        "Employees: 1 created, 5 updated, 1 unchanged.",
    ]
    assert "--lists-everyone" in output.err
    assert person("K7").state == "active"


def test_the_command_exits_3_and_says_how_to_go_ahead(staff, command, capsys):
    text = export(everyone={"pay": ""})
    assert "would be held" in command(text, "--dry-run").err
    with pytest.raises(SystemExit) as stopped:
        command(text)
    assert (stopped.value.code, person("K2").pay) == (3, 42000)
    assert "--accept" in capsys.readouterr().err
    command(text, "--accept")
    assert person("K2").pay is None


def test_an_old_export_does_not_bring_back_many_leavers(staff, run):
    run(export(K3=GONE, K4=GONE, K5=GONE), accept=True)
    with pytest.raises(Held, match="bring back 3 leavers"):
        run(export())


def test_a_guessed_column_is_named_and_holds_only_where_it_would_replace_most_values(run, monkeypatch):
    propose = mapping.propose

    def guessing(*arguments):
        sources = propose(*arguments)
        next(source for source in sources if source.target == "location").is_guess = True
        return sources

    monkeypatch.setattr(mapping, "propose", guessing)
    assert "Guessed columns: “Office” → Location" in report.overview_lines(run(export()))
    with pytest.raises(Held, match="“Office” was guessed"):
        run(export(everyone={"office": "Room 4"}))


def test_the_preview_names_who_is_missing_and_one_tick_marks_them_as_left(staff, preview, confirm):
    page = preview(export(without=["K2"]))
    assert ("Missing from the file (1)", "Marek Sobol (K2)") in page.context["overview"]
    confirm(page, lists_everyone="on")
    assert (person("K2").state, services.user_for_token(staff.token)) == ("left", None)
    assert ("Returning (1)", "Marek Sobol (K2)") in preview(export()).context["overview"]


def test_a_file_of_a_few_people_or_without_names_calls_nobody_missing(staff, run):
    assert run(export(without=["K3", "K4", "K5", "K6", "K7"])).missing == []
    assert run("id,PTO\n" + "".join(f"K{number},4\n" for number in range(1, 7))).missing == []


def test_someone_who_left_by_being_missing_returns_with_the_next_full_list(run):
    run("id,name\n1,Ana Ng\n2,Bo Ek\n")
    run("id,name\n1,Ana Ng\n", lists_everyone=True)
    assert run("id,name\n1,Ana Ng\n2,Bo Ek\n").reappearing == ["2"]
    assert person("2").state == "left"
    run("id,name\n1,Ana Ng\n2,Bo Ek\n", lists_everyone=True)
    assert person("2").state == "active"


def test_has_left_on_a_persons_page_ends_access_and_a_stale_file_cannot_restore_it(staff, run):
    pk = person("K2").pk
    url = reverse("admin:employees_employee_leaving", args=[pk])
    assert "Has left</button>" in staff.client.get(f"{EMPLOYEES}{pk}/").text
    assert "Works here again" in staff.client.post(url, {"left": ""}, follow=True).text
    assert services.user_for_token(staff.token) is None
    with pytest.raises(Held, match="marked as left would get their access back: Marek"):
        run(export())
    staff.client.post(url, {"back": ""})
    assert person("K2").user.is_active


def test_ordinary_hr_cannot_take_a_guarded_role_away_with_has_left(staff):
    services.grant_role(staff.marek, Role.CONFIDENTIAL_HR, actor=None)
    url = reverse("admin:employees_employee_leaving", args=[person("K2").pk])
    assert "Only an administrator" in staff.client.post(url, {"left": ""}, follow=True).text
    assert person("K2").user.is_confidential_hr


def test_an_upload_is_imported_only_for_the_reasons_that_hr_saw_and_accepted(staff, preview, confirm):
    page = preview(export(["K5", "K6", "K7"], everyone={"pay": ""}))
    seal = page.context["holds_seal"]
    assert "Nothing was imported" in confirm(page).text
    again = confirm(page, accept=seal, lists_everyone="on")
    assert "remove 3 of 7 people" in again.text
    assert person("K2").pay == 42000
    confirm(again, accept=again.context["holds_seal"], lists_everyone="on")
    assert (person("K2").pay, person("K7").state) == (None, "left")


def test_previews_show_names_and_words(staff, preview, command):
    text = export(K3={"manager": "K4", "status": "Parental leave"})
    page, printed = preview(text).text, command(text, "--dry-run").out
    assert "<del>Marek Sobol (K2)</del> → <strong>Noor Haddad (K4)</strong>" in page
    assert "<strong>on leave</strong>" in page
    assert '"Marek Sobol (K2)" → "Noor Haddad (K4)"' in printed
    assert "on_leave" not in page + printed


def test_a_confirmation_sent_twice_imports_once_and_both_succeed(staff):
    client = Client(enforce_csrf_checks=True)
    client.force_login(staff.hr)

    def token(url):
        return {"csrfmiddlewaretoken": re.search(r'csrfmiddlewaretoken" value="(\w+)', client.get(url).text)[1]}

    file = SimpleUploadedFile("raise.csv", export(K2={"pay": "43000"}).encode())
    url = client.post(f"{EMPLOYEES}import/", token(f"{EMPLOYEES}import/") | {"file": file}).url
    url = url.replace("/columns/", "/preview/")
    values = token(url) | {"confirm": "", "revision": 0}
    assert [client.post(url, values)["Location"] for _ in range(2)] == [EMPLOYEES, EMPLOYEES]
    assert "raise.csv was imported" in client.get(EMPLOYEES).text
    assert AuditEntry.objects.filter(event="employees.imported", actor_id=staff.hr.pk).count() == 1


def balances(employee_id):
    return dict(person(employee_id).balances.values_list("leave_type__label", "amount"))


def test_a_renamed_balance_is_asked_about_once(staff, run, command, capsys):
    with pytest.raises(SystemExit):
        command("id,Vacation balance (days)\nK2,3\n")
    command(
        "id,Vacation balance (days)\nK2,3\n", *re.search(r'(--same-balance) "(.*)"', capsys.readouterr().err).groups()
    )
    run(export(K3={"pto": "1"}))
    run("id,Vacation left\nK2,2\n")
    assert balances("K2") == {"PTO": 2}


def test_the_preview_asks_whether_it_is_the_same_balance(staff, preview, confirm):
    page = preview("id,Vacation balance (days)\nK2,3\n")
    confirm(page, same_balance=re.search(r'<option value="([^"]+)">The same balance as “PTO”', page.text)[1])
    assert balances("K2") == {"PTO": 3}


def test_a_separate_balance_is_added_and_a_clearly_different_kind_is_not_asked_about(staff, run):
    run("id,Sick leave balance\nK2,8\n")
    run("id,Vacation balance\nK2,3\n", accept=True)
    run("id,Vacation balance\nK3,4\n")
    assert sorted(balances("K2").values()) == [3, 8, 12]


def test_each_field_is_as_fresh_as_the_last_file_that_gave_it(staff, run):
    long_ago, started = datetime(2024, 5, 6, 12, tzinfo=UTC), timezone.now()
    Employee.objects.update(imported_at=long_ago)
    run("id,Sick leave balance\nK2,8\n")
    run("id,Office\nK2,Graz\n")
    marek, sick = Employee.objects.filter(employee_id="K2"), Column.objects.get(label__icontains="sick").key
    assert freshness.oldest(marek, ["pto"]) == freshness.oldest(marek, [sick, "pay"]) == long_ago
    assert started < freshness.oldest(marek, [sick]) < freshness.oldest(marek, ["location"])
    assert freshness.oldest(Employee.objects.all(), ["location"]) == long_ago
    viewer = Viewer.of(person("K2").user)
    pto, office = (reports.run(viewer, RecordQuery(people=["me"], fields=[key])) for key in ("pto", "location"))
    assert ("2024" in wording.freshness(pto), "today" in wording.freshness(office)) == (True, True)


@pytest.fixture
def graz(staff):
    """A document for Graz, HR limited to it, and its working week."""
    services.grant_role(services.account_for(person("K4")), Role.HR, actor=None, locations=["Graz"])
    Location.objects.filter(name="Graz").update(is_checked=True, country="AT", subdivision="6")
    return Document.objects.create(title="Graz supplement", locations="Graz")


def reaches_marek(document):
    return document in Document.objects.visible_to(Viewer.of(person("K2").user))


def test_a_renamed_office_is_announced_and_what_is_meant_for_it_follows(graz, preview, confirm):
    page = preview(RENAMED_OFFICE)
    assert re.search("“Graz” becomes “Graz Süd”.*Graz supplement.*HR role of Noor Haddad", page.text)
    confirm(page, accept=page.context["holds_seal"])
    assert reaches_marek(graz)
    assert RoleGrant.objects.get(user__employee__employee_id="K4").locations == ["Graz Süd"]
    assert Location.objects.get(name="Graz Süd").subdivision == "6"
    call_command("undo_employee_import")
    assert (Document.objects.get().locations, Location.objects.get(is_checked=True).name) == ("Graz", "Graz")


def test_an_audience_follows_only_if_hr_agrees_and_never_into_an_existing_office(graz, run):
    with pytest.raises(Held, match="would reach nobody"):
        run(RENAMED_OFFICE)
    run(RENAMED_OFFICE, keep_audiences=True)
    assert not reaches_marek(graz)
    run(export())
    merged = run(export(everyone={"office": "Linz"}))
    assert re.search("Nobody is left in “Graz”.*Graz supplement", report.overview_lines(merged)[-1])
    assert Document.objects.get().locations == "Graz"
