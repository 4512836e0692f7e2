from datetime import UTC, datetime, timedelta

import pytest
from django.core.management import call_command
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from hrassist.access import lifecycle
from hrassist.access.logins import leaving, services
from hrassist.accounts.models import Role, User
from hrassist.employees.access import Level, Viewer
from hrassist.employees.directory import directory
from hrassist.employees.models import Employee, StatusWord
from hrassist.errors import Refusal
from hrassist.intake.employees.exporting import export_employees
from hrassist.system.audit.models import AuditEntry


def state(employee_id="E2"):
    return Employee.objects.get(employee_id=employee_id).state


def account(person):
    return User.objects.get(pk=person.user_id)


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


def works(client):
    return client.get("/api/v1/conversations/").status_code == 200


def day(offset):
    return timezone.localdate() + timedelta(days=offset)


def seen_by(person, level):
    return set(Employee.objects.visible_to(Viewer.of(account(person)), level).values_list("employee_id", flat=True))


@pytest.mark.parametrize(
    ("headers", "cells", "expected"),
    [
        ("Status", "TERMINATED", "left"),
        ("Status", "Leave of Absence", "on_leave"),
        ("Status", "Inactive", "active"),
        ("Status,Employment type", "Left,Permanent", "left"),
        ("Status,Employment type", "Terminated,Full-Time", "left"),
        ("Status,Employment status", "Inactive,Terminated", "left"),
        ("Status,Relieving Date", "Active,2021-03-31", "left"),
        ("Status,Termination date", "Terminated,9999-12-31", "left"),
        ("Status,Termination date", "Terminated,2150-01-31", "active"),
        ("Termination date", "1900-01-01", "active"),
        ("Hire date,Exit date", "2022-01-17,2021-03-31", "active"),
        ("Last leave date", "2021-03-31", "active"),
        ("Leave date", "2021-03-31", "active"),
        ("End date", "2021-03-31", "active"),
        ("Term end date", "2021-03-31", "active"),
        ("State", "left", "active"),
    ],
)
def test_the_state_follows_the_status_and_the_leaving_date(cast, load, headers, cells, expected):
    load(f"id,{headers}\nE2,{cells}\n")
    assert state() == expected


@pytest.mark.parametrize("word", ["Active", "T"])
def test_the_employment_type_is_kept_beside_the_status(cast, load, word):
    load(f"id,Status,Employment type\nE2,{word},Part-time\n")
    assert Employee.objects.values_list("status", "activity").get(employee_id="E2") == ("Part-time", word)


def test_a_leavers_access_ends_at_once_and_a_rehire_revives_nothing_but_the_sign_in(cast, load):
    user = cast.hr.user
    used, idle, token = signed_in(user), signed_in(user), services.create_token(user, actor=None)
    services.issue_password_link(user, actor=None)
    load("id,status\nE3,Terminated\n")
    assert not works(used)
    assert not user.password_links.exists()
    load("id,status\nE3,Active\n")
    assert not works(idle)
    assert services.user_for_token(token) is None
    assert not account(cast.hr).is_hr
    assert works(signed_in(account(cast.hr)))


def test_someone_on_leave_keeps_access_and_stays_in_the_directory(cast, load):
    client = signed_in(cast.employee.user)
    load("id,status\nE2,On leave\n")
    assert works(client)
    assert "E2" in seen_by(cast.colleague, Level.DIRECTORY)


def test_a_leaver_is_in_nobodys_answers_and_grants_no_access(cast, load):
    plan = load("id,status,manager id\nE1,Left,E4\n")
    assert seen_by(cast.hr, Level.PRIVATE) == seen_by(cast.employee, Level.DIRECTORY) == {"E2", "E3", "E4"}
    assert seen_by(cast.colleague, Level.TEAM) == {"E4"}
    assert seen_by(cast.manager, Level.TEAM) == set()
    assert directory().find("Odile Marchetti") == []
    assert any("report to someone who has left: 1" in notice for notice in plan.notices)
    listing = signed_in(cast.hr.user).get(reverse("admin:employees_employee_changelist"), {"state": "left"})
    assert "Odile Marchetti" in listing.text


def test_a_leaver_cannot_be_given_a_login(load):
    load("id,name,status\n1,Ana,Left\n")
    with pytest.raises(Refusal, match="switched off"):
        services.create_token(services.account_for(Employee.objects.get()), actor=None)


@pytest.mark.parametrize(
    "later", ["annual leave\nE2,4", "Employment type\nE2,Permanent", "status\nE2,Inactive", "status\nE2,"]
)
def test_a_file_that_does_not_say_so_brings_nobody_back(cast, load, later):
    load("id,status\nE2,Terminated\n")
    load(f"id,{later}\n")
    assert state() == "left"


@pytest.mark.parametrize(
    ("first", "later"),
    [
        ("status\nE2,Terminated", "status\nE2,Probation"),
        ("exit date\nE2,2021-03-31", "exit date\nE2,"),
        ("status,exit date\nE2,Left,2021-03-31", "status\nE2,Active"),
    ],
)
def test_a_rehire_gets_access_back(cast, load, first, later):
    load(f"id,{first}\n")
    assert not account(cast.employee).is_active
    load(f"id,{later}\n")
    lifecycle.apply_leaving_dates()
    assert account(cast.employee).is_active


def test_an_unclear_word_waits_for_hr_whose_choice_applies_now_and_later(cast, load):
    hr = signed_in(cast.hr.user)
    assert 'under Status words: 1 ("Inactive" for 1)' in load("id,status\nE2,Inactive\n").notices[0]
    assert "1 status is unclear" in hr.get(reverse("admin:index")).text
    hr.post(reverse("admin:employees_statusword_change", args=[StatusWord.objects.get().pk]), {"state": "left"})
    assert not account(cast.employee).is_active
    load("id,status\nE4,INACTIVE\n")
    assert state("E4") == "left"


def test_someone_works_through_their_last_day(cast, load, monkeypatch):
    load(f"id,status,leaving date\nE2,Terminated,{day(0)}\n")
    lifecycle.apply_leaving_dates()
    assert (state(), account(cast.employee).is_active) == ("active", True)
    tomorrow = day(1)
    monkeypatch.setattr(timezone, "localdate", lambda: tomorrow)
    lifecycle.apply_leaving_dates()
    assert (state(), account(cast.employee).is_active) == ("left", False)


def test_the_last_day_ends_in_the_persons_own_time_zone(cast, load, monkeypatch, settings):
    settings.TIME_ZONE = "Europe/London"
    monkeypatch.setattr(timezone, "now", lambda: datetime(2031, 3, 15, 0, 30, tzinfo=UTC))
    load("id,time zone,leaving date\nE2,America/Denver,2031-03-14\nE4,,2031-03-14\n")
    lifecycle.apply_leaving_dates()
    assert (state("E2"), state("E4")) == ("active", "left")


def test_a_suspension_survives_imports_until_it_is_lifted(cast, load):
    hr, client = signed_in(cast.hr.user), signed_in(cast.employee.user)
    url = reverse("admin:employees_employee_suspension", args=[cast.employee.pk])
    hr.post(url)
    for word in ("Active", "Left", "Active"):
        load(f"id,status\nE2,{word}\n")
        assert not account(cast.employee).is_active
    hr.post(url, {"lift": ""})
    assert account(cast.employee).is_active
    assert not works(client)
    assert AuditEntry.objects.get(event="account.suspended").actor_id == cast.hr.user_id


def administrator(person):
    person.user.set_password("a long enough password")
    person.user.save()
    services.grant_role(person.user, Role.ADMINISTRATOR, actor=None)


def test_hr_cannot_suspend_an_administrator_or_themselves(cast):
    administrator(cast.manager)
    for person, actor in ((cast.manager, cast.hr), (cast.hr, cast.hr), (cast.employee, cast.colleague)):
        with pytest.raises(Refusal):
            leaving.suspend(person.user, actor=actor.user)


def test_the_last_administrator_loses_access_and_a_command_appoints_the_next(cast, load, capsys):
    administrator(cast.manager)
    services.grant_role(cast.manager.user, Role.HR, actor=None)
    assert "grant_role ID administrator" in load("id,status\nE1,Left\n").notices[0]
    assert not account(cast.manager).is_active
    assert not cast.manager.user.role_grants.exists()
    hr = signed_in(cast.hr.user)
    assert "The last administrator has left" in hr.get(reverse("admin:index")).text
    call_command("grant_role", "E4", "administrator")
    call_command("password_link", "E4")
    services.set_password(capsys.readouterr().out.strip().strip("/").rpartition("/")[2], "a long enough password")
    assert Role.ADMINISTRATOR in account(cast.colleague).roles
    assert "The last administrator has left" not in hr.get(reverse("admin:index")).text


def test_states_survive_an_export(cast, load):
    load(f"id,status,employment type,exit date\nE1,On leave,Permanent,{day(9)}\nE2,Inactive,Permanent,\nE4,Left,,\n")
    lifecycle.set_meaning(StatusWord.objects.get(key="inactive"), "left", actor=cast.hr.user)
    records = Employee.objects.order_by("employee_id").values_list("state", "status", "activity", "leaving_date")
    before, text = list(records.all()), "".join(export_employees("csv", actor=None))
    assert len(load(text).unchanged) == 4
    Employee.objects.all().delete()
    StatusWord.objects.all().delete()
    load(text)
    assert list(records.all()) == before


def test_an_import_refreshes_everyone_it_lists_even_if_nothing_changed(cast, load):
    started = timezone.now()
    assert load("id,name\nE2,Tariq Whitlock\n").unchanged == ["E2"]
    assert Employee.objects.get(imported_at__gte=started) == cast.employee
