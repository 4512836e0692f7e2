"""With and without a confidential report, ordinary HR sees the same, and nothing that it can do damages the report.

Each test plays the same visits twice from the same rows, once after the report was made, and compares what came back.
"""

import difflib
import re
from datetime import timedelta
from types import SimpleNamespace
from unittest import mock
from uuid import UUID

import pytest
from django.db import transaction
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from agents.models import Conversation, Exchange, Run, Step
from agents.oversight.cases import confidential, owners, screening, services
from agents.oversight.cases.models import Case, Message
from agents.oversight.review import queue
from agents.oversight.review.models import Review
from agents.oversight.sensitive import recognition
from agents.oversight.sensitive.models import Matter
from agents.services import ask, rate
from hrassist.access.privacy import register, retention
from hrassist.accounts.models import User
from hrassist.intake.employees.services import import_employees
from hrassist.system.audit import verifying
from hrassist.system.audit.models import AuditContent, AuditEntry
from hrassist.system.mail import outbox
from hrassist.system.mail.models import Message as Email
from tests.access.rules import RULES
from tests.access.test_walk import rows, visitor_as  # noqa: F401
from tests.access.world import every_route

# What differs between any two visits, and the numbering of the audit trail.
CHANCE = re.compile(
    r"""nonce="[^"]*"|[\w-]{32,}|HR-\w{6}|link-\d+-\w{20}|\d\.\d+\ s\b
    |\d\d?(:\d\d)+(\.\d+)?(\s[ap]\.m\.)?|\d\d?\s[ap]\.m\.|noon|midnight
    |auditentry/\d+|Entry\ \d+|^\d+(?=,)|Links:\ \d+|chained:\ \d+|(erasure|period):\d+|Erasure\ \d+""",
    re.VERBOSE | re.MULTILINE,
)
SEARCHES = ("Corwin", "Tariq", "groping", "confidential", "case", "erased")
SEARCHED = (
    "admin:search",
    "admin:agents_run_changelist",
    "admin:cases_case_changelist",
    "admin:audit_auditentry_changelist",
)


@pytest.fixture
def world(smtp, cast, staff, rows, monkeypatch):  # noqa: F811
    """Tariq reports Corwin. The handler is in ordinary HR too, and a second one is left out."""
    # Which answers are picked for review at random would differ between the two plays.
    monkeypatch.setattr(queue, "SAMPLE_BELOW", UUID(int=0))
    handler = User.objects.create(username="noor", name="Noor", email="noor@example.com")
    for role in ("hr", "confidential_hr"):
        handler.role_grants.create(role=role)
    ask(cast.employee.user, "When is payday?")
    return SimpleNamespace(cast=cast, staff=staff, rows=rows, handler=handler)


def make_reports(world):
    """An open report and a closed one, each with everything that comes to hang from it."""
    reporter, handler = world.cast.employee.user, Client()
    handler.force_login(world.handler)
    User.objects.filter(pk=world.handler.pk).update(last_login=None)
    run = ask(reporter, "Where does Corwin Nakamura work?")
    Exchange.objects.create(step=run.steps.first(), sent='"Corwin Nakamura"', ms=1)
    rate(run, "down")
    ask(reporter, "Corwin Nakamura keeps groping me and making sexual comments.", run.conversation)
    left_out = [world.staff.confidential_hr.pk]
    closed = services.report_concern(
        reporter, "It is Corwin Nakamura.", key="1", excluded=left_out, conversation=run.conversation
    )
    services.report_concern(reporter, "Corwin Nakamura did it again.", key="2")
    Review.objects.create(run=run, verdict="wrong", comment="Corwin Nakamura", assignee=world.handler)
    handler.get(reverse("admin:agents_run_change", args=[run.pk]))
    handler.get(reverse("admin:cases_case_change", args=[closed.pk]))
    services.answer(closed, "Corwin Nakamura was dismissed.", actor=world.handler)
    screening.write_to_hr(closed, "Thank you.", actor=reporter)
    services.close(closed, actor=world.handler)
    Email.objects.filter(is_confidential=True).update(status="failed", problem="Refused.")
    handler.logout()
    make_private_turns(reporter)


def make_private_turns(reporter):
    """Questions that the screen is unsure of: one in a conversation that HR reads, and one that starts another."""
    ordinary = Conversation.objects.filter(user=reporter, is_confidential=False).latest("created_at")
    with mock.patch.object(recognition, "assess", lambda text: recognition.Concern(Matter.HARASSMENT, "en", False)):
        rate(ask(reporter, "Who is the manager of Corwin Nakamura?", ordinary), "down")
        ask(reporter, "Is there a rule on groping?")


def stored_reports(world):
    conversations = Conversation.objects.filter(is_confidential=True)
    runs, cases = (
        Run.objects.filter(conversation__in=conversations),
        Case.objects.filter(conversation__in=conversations),
    )
    entries = AuditEntry.objects.exclude(pk__in=confidential.readable_entries(world.staff.hr).values("pk"))
    # A private turn is no report, and is erased as any other turn is.
    entries = entries.exclude(run_id__in=Run.objects.filter(is_private=True).values("pk"))
    tables = (
        *(runs, cases, Message.objects.filter(case__in=cases), Step.objects.filter(run__in=runs)),
        *(Exchange.objects.filter(step__run__in=runs), Review.objects.filter(run__in=runs)),
        *(Case.excluded.through.objects.all(), AuditContent.objects.filter(entry__in=entries)),
    )
    assert all(tables)
    return [
        list(conversations.order_by("pk").values_list("pk", "user", "title")),
        [list(owners.handlers(case)) for case in cases.order_by("pk")],
        *(list(table.order_by("pk").values()) for table in tables),
    ]


def is_list(route):
    return not route.parameters and (
        route.key.endswith(("_changelist", "_export", ":index", ":search")) or not route.key.startswith("admin")
    )


def walk(world, user, *, is_whole=False):
    """Every list and search, or with `is_whole` every route by both methods."""
    visit, seen = visitor_as(User.objects.get(pk=user.pk)), {}
    for route in every_route():
        rule = RULES[route.key]
        if route.key == "api:schema" or not (is_whole or is_list(route)):
            continue
        url = world.rows.url(route, rule)
        visits = [("GET", url), *[("POST", url)] * is_whole]
        visits += [("GET", f"{url}?q={word}") for word in SEARCHES if route.key in SEARCHED]
        seen |= {f"{method} {url}": as_text(visit(method, url)) for method, url in visits}
    return seen


def as_text(response):
    shown = response.shown if hasattr(response, "shown") else response.getvalue().decode()
    return CHANCE.sub("*", f"{response.status_code} {response.get('Location', '')}\n{shown}")


def assert_alike(world, play):
    """`play` returns what was seen, by any name."""
    results = []
    for has_reports in (False, True):
        with transaction.atomic():
            if has_reports:
                make_reports(world)
                before = stored_reports(world)
            results.append(play())
            if has_reports:
                assert stored_reports(world) == before
                verifying.verify()
            transaction.set_rollback(True)
    without, with_reports = results
    assert list(without) == list(with_reports)
    differences = [
        f"{name}: {line[:300]}"
        for name in without
        for line in difflib.unified_diff(without[name].splitlines(), with_reports[name].splitlines(), n=0)
        if line[:2] not in ("--", "++", "@@")
    ]
    assert not differences, "\n".join(differences[:20])


@pytest.mark.parametrize("role", ["hr", "limited_hr", "auditor", "administrator"])
def test_every_route_shows_the_same(world, role):
    assert_alike(world, lambda: walk(world, getattr(world.staff, role), is_whole=True))


def erase(person):
    def deed(world, hr, monkeypatch):
        employee = getattr(world.cast, person)
        url = reverse("admin:privacy_datasubject_erase", args=[employee.pk])
        pages = [hr.get(url), hr.post(url, {"reason": "Asked", "employee_id": employee.employee_id}, follow=True)]
        assert "The employee was erased" in pages[1].text
        return pages

    return deed


def export_both(world, hr, monkeypatch):
    urls = [
        reverse("admin:privacy_datasubject_change", args=[each.pk])
        for each in (world.cast.employee, world.cast.colleague)
    ]
    return [hr.post(url, {"do": "export"}) for url in urls]


def hold_the_reporter_and_erase_the_accused(world, hr, monkeypatch):
    hr.post(
        reverse("admin:privacy_datasubject_change", args=[world.cast.employee.pk]), {"do": "hold", "reason": "Claim 3"}
    )
    return erase("colleague")(world, hr, monkeypatch)


def keep_everything_for_a_day(world, hr, monkeypatch):
    url, days = reverse("admin:privacy_period_changelist"), {each.kind: 1 for each in register.lifetimes()}
    monkeypatch.setattr(retention, "timezone", SimpleNamespace(now=lambda: timezone.now() + timedelta(days=9)))
    pages = [hr.post(url, days), hr.post(url, {**days, "confirmed": ""}, follow=True)]
    assert retention.purge()
    return pages


def import_the_reporter_as_a_leaver_and_undo_it(world, hr, monkeypatch):
    data = b"Employee ID,Name,Email,Status\nE2,Tariq Whitlock,t@example.org,Terminated\n"
    data += b"E4,Corwin Sato,corwin@example.com,Active\n"
    import_employees(data, "staff.csv", actor=world.staff.hr, accept=True)
    url = reverse("admin:employees_employee_changelist") + "import/undo/"
    page = hr.get(url)
    undone = hr.post(url, {"import": page.context["latest"].pk}, follow=True)
    assert "was undone" in undone.text
    return [page, undone]


def be_given_a_new_case(world, hr, monkeypatch):
    """Owners take turns by how busy they are."""
    for number in range(3):
        services.open_case(
            Conversation.objects.create(user=world.cast.manager.user), key=str(number), with_transcript=False
        )
    outbox.deliver_due()
    return []


def sign_in_as_the_reporter(world, hr, monkeypatch):
    page = hr.post(reverse("admin:employees_employee_password_link", args=[world.cast.employee.pk]))
    password, reporter = "a long and unusual phrase", Client()
    reporter.post(page.context["links"][0]["url"], {"new_password1": password, "new_password2": password})
    user = User.objects.get(pk=world.cast.employee.user_id)
    assert user.check_password(password)
    return [*walk(world, user).values(), ask(user, "is there any progress with my case?").answer]


DEEDS = {
    "erase the accused": erase("colleague"),
    "erase the reporter": erase("employee"),
    "export": export_both,
    "hold and erase": hold_the_reporter_and_erase_the_accused,
    "shortest retention": keep_everything_for_a_day,
    "import and undo": import_the_reporter_as_a_leaver_and_undo_it,
    "new cases": be_given_a_new_case,
    "set-password link": sign_in_as_the_reporter,
}
# Not the import: its pages show new ids, which PostgreSQL does not give out again after a rollback.
ERASURES = ("erase the accused", "erase the reporter", "hold and erase")


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.on_both_databases] * (name in ERASURES)) for name in DEEDS]
)
def test_what_hr_does_comes_out_the_same_and_leaves_the_reports_whole(world, signed_in, monkeypatch, name):
    def play():
        shown = DEEDS[name](world, signed_in(world.staff.hr), monkeypatch)
        seen = {number: each if isinstance(each, str) else as_text(each) for number, each in enumerate(shown)}
        return seen | walk(world, world.staff.hr)

    assert_alike(world, play)
