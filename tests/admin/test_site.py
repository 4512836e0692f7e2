from datetime import date

import pytest
from django.contrib import admin
from django.contrib.auth.models import Group
from django.urls import reverse

from agents.life.models import Guide
from agents.oversight.approved.models import ApprovedAnswer
from agents.oversight.cases.models import Case
from agents.oversight.dashboard import counting
from agents.oversight.gaps.models import Unanswered
from agents.oversight.replays.models import Comparison, Replay
from agents.oversight.review.models import Review
from agents.oversight.sensitive.models import Wording
from agents.oversight.skills.models import Skill
from hrassist.access.invitations.models import Invitee
from hrassist.access.privacy.models import DataSubject, Period
from hrassist.accounts.models import Role, RoleGrant, User
from hrassist.changes.models import Change, Delivery
from hrassist.employees.models import Column, Employee, StatusWord
from hrassist.expenses.models import Expense, ExpenseImport
from hrassist.intake.imports.models import RememberedMapping
from hrassist.intake.sync.models import Source
from hrassist.language_model.models import Connection
from hrassist.letters.models import Letter, Template
from hrassist.schedule.calendars.models import Calendar
from hrassist.schedule.leave.models import LeaveKind, LeaveRequest
from hrassist.schedule.worktime.models import Location, Pattern
from hrassist.system.audit import services as audit
from hrassist.system.mail.models import Message
from hrassist.system.switches import Switch
from policies.models import Document, Rule, Version
from policies.service_links.models import Service, Submission


@pytest.fixture
def add_rows(make_run):
    """Adds one row to every list, and returns them by model."""

    def add(number):
        user = User.objects.create(username=f"N{number}", name=f"<script>n{number}</script>")
        RoleGrant.objects.create(user=user, role=Role.HR)
        person = Employee.objects.create(employee_id=user.username, name=user.name, user=user, unit=user.name)
        document = Document.objects.create(source=f"{number}.md", title=user.name)
        Version.objects.create(document=document, filename=user.name, status="failed", note=user.name)
        cited = dict.fromkeys(["document", "section", "quote", "passage"], user.name) | {"url": "/"}
        run = make_run(user.name, user=user, answer=user.name, citations=[cited], feedback="down")
        expense = Expense.objects.create(
            employee=person, date=date(2026, 3, 1), merchant=user.name, amount=5, currency="EUR", fingerprint=number
        )
        entry = audit.record("role.granted", actor=user, subject=user, role="hr", run_id=run.pk)
        chunk = Version.objects.create(document=document, status="ready").chunks.create(position=0, text=user.name)
        rule = Rule.objects.create(chunk=chunk, title=user.name, clause=user.name, expression="1")
        saved = RememberedMapping.objects.create(kind="employees", filename=user.name, headers_digest=number)
        word = StatusWord.objects.create(key=number, word=user.name)
        # One source for all rows: a company has a handful, and each costs a query for its latest result.
        source = Source.objects.first() or Source.objects.create(name=user.name, root="/exports")
        result = source.results.create(outcome="refused", file=user.name, summary=user.name, stamp=number)
        service = Service.objects.create(name=user.name, description=user.name, questions=user.name)
        sent = service.submissions.create(service_name=user.name, sender=user, answers=[[user.name] * 2])
        case = Case.objects.create(conversation=run.conversation, owner=user, due_on=date(2026, 3, 1))
        case.messages.create(author=user, is_from_hr=False, text=user.name)
        rows = (word, source, result, saved, rule, user, person, document, run, expense, entry, service, sent)
        switch = Switch.objects.update_or_create(feature="pay", defaults={"is_on": False, "message": user.name})[0]
        mail = Message.objects.create(key=number, position=0, recipient=user.name, status="failed", problem="Refused.")
        days = {"first_day": date(2026, 3, 2), "last_day": date(2026, 3, 2)}
        column = Column.objects.get_or_create(key="holiday", label="holiday", kind="leave")[0]
        kind = LeaveKind.objects.create(key=number, label=user.name)
        more = (
            kind,
            Guide.objects.create(key=f"own-{number}", name=user.name, opening=user.name, wordings=user.name),
            Connection.objects.get_or_create(provider="own", address="http://models.test/v1", model="<script>n0")[0],
            Skill.objects.create(name=user.name, examples=user.name, status="approved"),
            Comparison.objects.create(replay=Replay.objects.create(status="done"), run=run, finding=5).replay,
            Review.objects.create(
                run=run, assignee=User.objects.get_or_create(username="assignee")[0], comment=user.name
            ),
            ExpenseImport.objects.create(filename=user.name),
            Invitee.objects.get(pk=person.pk),
            ApprovedAnswer.objects.create(question=user.name, text=user.name),
            run.corrections.create(text=user.name, author=user),
            Unanswered.objects.create(run=run, group=number, vector=b""),
            LeaveRequest.objects.create(
                employee=person, kind=kind, leave_type=column, amount=1, comment=user.name, **days
            ),
            person.letters.create(kind="pay", text=dict.fromkeys(["to", "body"], user.name), comment=user.name),
            Template.objects.get_or_create(kind="pay", title="Pay", body="<script>n0</script> {name}")[0],
            Change.objects.create(employee=person, detail="address", label=user.name, value=user.name),
            Delivery.objects.create(employee=person, event=user.name, problem=user.name, due_at=None),
            DataSubject.objects.get(pk=person.pk),
            Period.objects.get_or_create(kind="forms", days=30)[0],
            Location.objects.create(key=number, name=user.name),
            Pattern.objects.create(employee=person, days={"0": ["09:00", "13:00", 0]}),
            Calendar.objects.create(employee=person, problem=user.name),
            Wording.objects.create(matter="general", language=number, text=user.name, first_contact=user.name),
        )
        return {type(row): row for row in (*rows, case, switch, mail, *more)}

    return add


def test_a_visitor_is_sent_to_the_one_sign_in_page_and_then_back(client, db):
    response = client.get("/admin/agents/run/", follow=True)
    assert response.request["PATH_INFO"] == reverse("sign-in")
    assert response.wsgi_request.GET["next"] == "/admin/agents/run/"


def test_the_menu_offers_only_the_pages_of_ones_roles(hr, administrator, signed_in):
    administrator.role_grants.exclude(role=Role.ADMINISTRATOR).delete()
    for client, is_hr in ((hr, True), (signed_in(administrator), False)):
        html = client.get("/admin/").text
        assert ("Transcripts</span>" in html, "Accounts</span>" in html) == (is_hr, not is_hr)


def test_every_list_costs_the_same_queries_for_two_rows_as_for_twenty(
    administrator, signed_in, add_rows, count_queries
):
    client = signed_in(administrator)
    lists = [reverse("admin:index"), *(pages.url("changelist") for pages in admin.site._registry.values())]
    for number in range(2):
        add_rows(number)
    client.get(reverse("admin:index"))  # The first visit fills a per-process cache.
    few = {url: count_queries(client, url) for url in lists}
    for number in range(2, 20):
        add_rows(number)
    client.get(reverse("admin:index"))
    assert {url: count_queries(client, url) for url in lists} == few


def test_no_list_offers_or_accepts_bulk_deletion(administrator, signed_in, add_rows):
    client = signed_in(administrator)
    for model, row in add_rows(0).items():
        url = admin.site.get_model_admin(model).url("changelist")
        assert "delete_selected" not in client.get(url).text
        client.post(url, {"action": "delete_selected", "_selected_action": row.pk, "post": "yes"})
        assert model.objects.filter(pk=row.pk).exists()


@pytest.mark.parametrize(
    ("url", "status"),
    [
        ("/admin/agents/run/not-an-id/", 404),
        ("/admin/employees/employee/99999999999999999999999/", 404),
        ("/admin/agents/run/?from=yesterday", 302),
        ("/admin/agents/run/?from=0001-01-01&to=9999-12-31", 200),
        ("/admin/agents/run/?outcome=%00", 400),
        ("/admin/employees/employee/?user__password__startswith=m", 400),
    ],
)
def test_a_mistyped_address_is_no_server_error(hr, url, status):
    assert hr.get(url).status_code == status


def test_groups_are_not_offered():
    assert not admin.site.is_registered(Group)


def test_a_new_installation_is_told_what_to_do_first(administrator, signed_in):
    client = signed_in(administrator)

    def tasks():
        return [task["title"] for task in client.get("/admin/").context["tasks"]]

    assert tasks() == ["Upload your policies", "Import your employees"]
    document = Document.objects.create(source="a.md", title="A")
    Version.objects.create(document=document, status="failed")
    person = Employee.objects.create(employee_id="1", name="Ana")
    assert tasks() == ["1 document could not be read", "Invite the first employees"]
    Version.objects.create(document=document, status="ready")
    person.user = administrator
    person.save()
    assert tasks() == []


def test_each_figure_on_the_home_page_opens_the_questions_it_counts(hr, make_run):
    make_run(feedback="down")
    make_run(outcome="not_found")
    make_run(created_at="2001-01-01T00:00Z")
    counting.count_all()
    figures = hr.get("/admin/").context["figures"]
    assert [figure["count"] for figure in figures] == [2, 1, 1, 1, 0, 0]
    assert [hr.get(figure["url"]).context["cl"].result_count for figure in figures] == [2, 1, 1, 1, 0, 0]


def test_sent_forms_drafted_rules_and_guessed_locations_need_doing_until_they_are_done(hr, add_rows):
    add_rows(0)
    tasks = {task["title"]: task["url"] for task in hr.get("/admin/").context["tasks"]}
    titles = ["1 sent form waits for you", "1 drafted rule to check", "1 location to check"]
    assert [hr.get(tasks[title]).context["cl"].result_count for title in titles] == [1, 1, 1]
    Submission.objects.update(status="done")
    Rule.objects.update(status="approved")
    Location.objects.update(is_checked=True)
    assert not {task["title"] for task in hr.get("/admin/").context["tasks"]} & set(titles)


def test_letters_and_changes_of_details_need_doing_until_they_are_decided(hr, add_rows):
    add_rows(0)
    tasks = {task["title"]: task["url"] for task in hr.get("/admin/").context["tasks"]}
    titles = ["1 letter waits for approval", "1 change of details waits for you"]
    assert [hr.get(tasks[title]).context["cl"].result_count for title in titles] == [1, 1]
    Letter.objects.update(status="declined")
    Change.objects.update(status="declined")
    assert not {task["title"] for task in hr.get("/admin/").context["tasks"]} & set(titles)


def test_the_audit_trail_links_only_to_transcripts_that_still_exist(hr, make_run):
    kept, erased = make_run(), make_run()
    entries = [audit.record("review.right", actor=None, run_id=run.pk) for run in (kept, erased)]
    erased.conversation.delete()
    listed = hr.get("/admin/audit/auditentry/").text
    assert [f"/admin/agents/run/{entry.run_id}/" in listed for entry in entries] == [True, False]
    pages = [hr.get(f"/admin/audit/auditentry/{entry.pk}/").text for entry in entries]
    assert ["Open transcript" in page for page in pages] == [True, False]
