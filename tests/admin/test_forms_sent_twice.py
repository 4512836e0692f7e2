import asyncio
import re
import threading
from datetime import timedelta
from urllib.parse import urlencode

import pytest
from django.db import connections
from django.utils import timezone

from agents.oversight.cases import screening
from agents.oversight.cases import services as cases
from agents.oversight.cases.models import Case
from hrassist.access.company import profile
from hrassist.access.invitations import services as invitations
from hrassist.access.invitations.models import Invitation
from hrassist.access.logins import services as accounts
from hrassist.accounts.models import Role, RoleGrant
from hrassist.models import SentForm
from hrassist.system.admin import resending
from hrassist.system.running.handler import Handler
from policies.service_links import services as errands
from policies.service_links.models import Service
from tests.access.test_forms import browser, forms_on
from tests.admin.test_imports import PIA, choose, upload
from tests.hrassist.schedule.leave.booking import clock_fixture, march, request  # noqa: F401

COMPANY = "/admin/company/profile/"


def form_with(client, url, name, /, **typed):
    form = next(each for each in forms_on(client, url) if each.element.xpath(f".//*[@name='{name}']"))
    form.element.fields.update(typed)
    return form


def press(client, form, label):
    return form.send(client, next(each for each in form.buttons() if each.text_content().strip() == label))


@pytest.fixture
def printed(cast):
    client = browser(cast.hr.user)
    form = form_with(client, "/admin/invitations/invitee/", "again")
    return client, form, press(client, form, "Print codes")


def test_reloading_the_codes_shows_the_same_ones_and_they_work(printed):
    client, form, first = printed
    again = press(client, form, "Print codes")
    assert again.text == first.text
    employee_id, code = re.search(r"<dd>(E\d)</dd>\s*<dt>Code</dt><dd><code>(.*?)<", again.text).groups()
    assert code not in SentForm.objects.get().answer
    assert invitations.accept_code(employee_id, code, "a long enough password", address="127.0.0.1")


@pytest.mark.parametrize("since", ["time passed", "role lost", "other browser"])
def test_the_codes_are_neither_shown_nor_replaced_once_things_have_moved_on(printed, cast, since):
    client, form, _first = printed
    digests = set(Invitation.objects.values_list("digest"))
    if since == "time passed":
        SentForm.objects.update(sent_at=timezone.now() - timedelta(hours=1))
        resending.forget_old()
        assert SentForm.objects.get().answer == ""
    elif since == "role lost":
        cast.hr.user.role_grants.all().delete()
    else:
        client = browser(cast.hr.user)
    again = press(client, form, "Print codes")
    assert (again.status_code, "<code>" in again.text) == (409, False)
    assert set(Invitation.objects.values_list("digest")) == digests


def test_a_second_click_on_a_one_time_link_signs_in_although_the_first_answer_never_arrived(cast):
    client, link = browser(None), accounts.issue_password_link(cast.employee.user, actor=None)
    form = form_with(client, link, "new_password1")
    form.fill_in_the_blanks()
    before = {name: cookie.value for name, cookie in client.cookies.items()}
    form.send(client, form.buttons()[0])
    client.cookies.clear()
    client.cookies.load(before)
    assert form.send(client, form.buttons()[0]).status_code == 302
    assert client.get("/").context["user"] == cast.employee.user


def test_a_stale_company_form_keeps_the_pause_and_the_notice_and_shows_what_was_typed(cast):
    client = browser(cast.hr.user)
    stale = form_with(client, COMPANY, "is_paused", name="Fenwick <Mills>")
    press(client, form_with(client, COMPANY, "is_paused", is_paused=True, privacy_notice="We keep little."), "Save")
    refusal = press(client, stale, "Save")
    assert (refusal.status_code, "Fenwick &lt;Mills&gt;" in refusal.text) == (409, True)
    assert (profile.current().is_paused, profile.current().privacy_notice) == (True, "We keep little.")


def test_reassigning_a_case_keeps_the_typed_reply_ready_to_send(cast, make_run):
    RoleGrant.objects.create(user=cast.colleague.user, role=Role.HR)
    case = Case.objects.create(conversation=make_run().conversation, owner=cast.hr.user, due_on=timezone.localdate())
    cases.store_reply(case, "Any news?", actor=cast.employee.user, key="a", disclosures=())
    client, url = browser(cast.hr.user), f"/admin/cases/case/{case.pk}/"
    form = form_with(client, url, "owner", text="Half a reply", owner=str(cast.colleague.user.pk))
    page = press(client, form, "Reassign").text
    assert Case.objects.get().owner == cast.colleague.user
    assert "Half a reply</textarea>" in page
    version = re.search(r'name="version_shown" value="(.*?)"', page)[1]
    assert version in client.get(url).text


def test_a_case_is_not_closed_over_a_message_that_arrived_meanwhile(cast, make_run):
    case = Case.objects.create(conversation=make_run().conversation, owner=cast.hr.user, due_on=timezone.localdate())
    client = browser(cast.hr.user)
    form = form_with(client, f"/admin/cases/case/{case.pk}/", "owner", text="All settled")
    screening.write_to_hr(case, "One more thing about my payslip.", actor=cast.employee.user, key="a")
    assert "All settled" in press(client, form, "Close, sending any answer").text
    assert Case.objects.get().status == "open"


@pytest.mark.usefixtures("clock")
def test_approving_leave_twice_ends_on_the_same_page(cast):
    client, leave = browser(cast.manager.user), request(cast.employee, march(8))
    form = form_with(client, f"/leave/{leave.pk}/", "comment")
    assert [press(client, form, "Approve")["Location"] for _click in range(2)] == ["/leave/"] * 2
    assert "The request was approved." in client.get("/leave/").text


def test_confirming_an_import_twice_says_that_it_was_imported(cast, hr):
    preview = choose(hr, upload(hr, PIA)).wsgi_request.get_full_path()
    client = browser(cast.hr.user)
    form = form_with(client, preview, "confirm")
    first, second = (press(client, form, "Confirm the import") for _click in range(2))
    assert second["Location"] == first["Location"]
    assert "staff.csv was imported" in client.get(second["Location"]).text


@pytest.mark.django_db(transaction=True)
def test_a_double_click_that_hangs_up_on_the_first_request_saves_one_service(cast, monkeypatch):
    client, url = browser(cast.hr.user), "/admin/errands/service/add/"
    form = form_with(client, url, "link", name="Payslips", description="Yours.", link="https://example.com/")
    body = urlencode(form.element.form_values()).encode()
    cookies = "; ".join(f"{name}={cookie.value}" for name, cookie in client.cookies.items())
    headers = {"host": "localhost", "content-type": "application/x-www-form-urlencoded", "cookie": cookies}
    scope = {"type": "http", "method": "POST", "path": url, "query_string": b""}
    scope["headers"] = [(name.encode(), value.encode()) for name, value in headers.items()]
    saving, carry_on, save = threading.Event(), threading.Event(), errands.save_service

    def slow_save(*args, **kwargs):
        saving.set()
        carry_on.wait(30)
        return save(*args, **kwargs)

    monkeypatch.setattr(errands, "save_service", slow_save)

    async def double_click():
        application, first, second, answer = Handler(), asyncio.Queue(), asyncio.Queue(), asyncio.Queue()
        for queue in (first, second):
            queue.put_nowait({"type": "http.request", "body": body})
        clicks = [asyncio.create_task(application(scope, first.get, asyncio.Queue().put))]
        await asyncio.to_thread(saving.wait, 30)
        first.put_nowait({"type": "http.disconnect"})
        clicks.append(asyncio.create_task(application(scope, second.get, answer.put)))
        await asyncio.sleep(0.3)
        carry_on.set()
        await asyncio.gather(*clicks)
        return answer.get_nowait()["status"]

    connections.close_all()
    assert asyncio.run(double_click()) == 302
    assert Service.objects.count() == 1
