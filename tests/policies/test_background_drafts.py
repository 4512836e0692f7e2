import json
from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone
from lxml import html

from agents.core import metering
from hrassist.schedule.leave.models import LeaveKind
from policies import services as documents
from policies import tasks
from policies.audiences import Audience
from policies.models import LeaveKindDraft, Rule, RuleDrafting, Version
from policies.rules.proposals import services
from tests.policies.library import library_fixture  # noqa: F401
from tests.policies.test_model_drafts import POLICY, proposing
from tests.scripted_model import INPUT_TOKENS, OUTPUT_TOKENS, calls, error, raw_call

SENTENCE = "Für einen Umzug gibt es jedes Kalenderjahr 2 Tage Umzugsurlaub."
MOVING = f"# Urlaub\n\n## Umzug\n\n{SENTENCE}\n"
KINDS = "/admin/leave/leavekind/"
NO_KINDS = calls(raw_call("propose_leave_kinds", '{"kinds": []}'))


def moving(**changes):
    kind = {"name": "Umzugsurlaub", "quotes": [{"number": 1, "text": SENTENCE}], "unit": "days", "entitlement": 2}
    return calls(raw_call("propose_leave_kinds", json.dumps({"kinds": [kind | {"year_start_month": 1} | changes]})))


def review(browser):
    [link] = html.fromstring(browser.get(KINDS).text).xpath("//a[contains(@href, 'draft=')]/@href")
    [form] = [form for form in html.fromstring(browser.get(link).text).forms if "entitlement" in form.fields]
    return link, {name: value or "" for name, value in form.form_values()}


def test_a_published_document_is_read_once_and_its_tokens_count(library, model):
    library.publish(POLICY)
    assert not model.requests
    model.script(proposing(), NO_KINDS)
    tasks.draft_for_new_documents()
    tasks.draft_for_new_documents()
    assert Rule.objects.get(by_model=True) not in Rule.objects.visible_to(library.viewer)
    assert metering.used_by_company() == 2 * (INPUT_TOKENS + OUTPUT_TOKENS)
    assert RuleDrafting.objects.get().status == "done" and "Rules drafted: 1." in RuleDrafting.objects.get().note


def test_a_kind_of_leave_exists_only_once_hr_saves_its_draft(library, model, signed_in):
    library.publish(MOVING)
    model.script(moving())
    tasks.draft_for_new_documents()
    hr = signed_in(library.hr)
    assert "1 drafted kind of leave to check" in hr.get("/admin/").text
    assert not LeaveKind.objects.filter(label="Umzugsurlaub").exists()
    link, values = review(hr)
    assert SENTENCE in hr.get(link).text
    hr.post(link, values)
    assert LeaveKind.objects.get(label="Umzugsurlaub").entitlement == 2 and not LeaveKindDraft.objects.exists()


def test_a_draft_for_a_checked_kind_fills_its_form_and_can_be_discarded(library, model, signed_in):
    kind = LeaveKind.objects.create(key="m", label="umzugsurlaub", entitlement=1, year_start_month=1, is_checked=True)
    library.publish(MOVING)
    model.script(moving())
    tasks.draft_for_new_documents()
    link, values = review(hr := signed_in(library.hr))
    assert link.startswith(f"{KINDS}{kind.pk}/") and values["entitlement"] == "2"
    hr.post(link, {"action": "discard"})
    assert LeaveKind.objects.get(pk=kind.pk).entitlement == 1 and not LeaveKindDraft.objects.exists()


def test_what_hr_has_saved_already_is_not_drafted_again(library, model):
    LeaveKind.objects.create(key="m", label="Umzugsurlaub", entitlement=2, year_start_month=1, is_checked=True)
    library.publish(MOVING)
    model.script(moving())
    tasks.draft_for_new_documents()
    assert not LeaveKindDraft.objects.exists()


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"entitlement": 20}, "20 is not in the quoted words"),
        ({"notice": [{"length": 3, "unit": "weeks"}]}, "3 is not in the quoted words"),
        ({"quotes": [{"number": 1, "text": SENTENCE.replace("2", "20")}], "entitlement": 20}, "word for word"),
        ({"quotes": [{"number": 9, "text": SENTENCE}]}, "malformed"),
        ({"year_start_month": 13}, "malformed"),
    ],
)
def test_an_unsound_kind_is_dropped_with_its_reason(library, model, changes, reason):
    version = library.publish(MOVING)
    model.script(moving(**changes))
    tasks.draft_for_new_documents()
    assert reason in RuleDrafting.objects.get(version=version).note and not LeaveKindDraft.objects.exists()


def test_an_amount_in_another_unit_is_left_for_hr(library, model):
    library.publish(MOVING)
    model.script(moving(unit="weeks"))
    tasks.draft_for_new_documents()
    assert LeaveKindDraft.objects.get().values == {"year_start_month": 1}


@pytest.mark.parametrize("case", ["draft", "restricted", "restricted later", "switched off", "published earlier"])
def test_some_documents_are_sent_only_on_request(library, model, settings, case):
    version = library.add(MOVING)
    Version.objects.update(keep_as_draft=case == "draft")
    if case == "restricted":
        documents.set_audience(version.document, Audience(managers_only=True), actor=library.hr)
    settings.MODEL_DRAFTS, settings.MODEL = case != "switched off", "" if case == "published earlier" else "scripted"
    documents.index_version(version.pk)
    if case == "restricted later":
        documents.set_audience(version.document, Audience(hr_only=True), actor=library.hr)
    settings.MODEL = "scripted"
    tasks.draft_for_new_documents()
    assert not model.requests
    model.script(moving())
    services.run(services.request(version.document, actor=library.hr).pk)
    assert LeaveKindDraft.objects.count() == 1


def test_it_leaves_half_of_the_daily_limit_to_employees_and_goes_on_the_next_day(library, model, settings):
    settings.DAILY_TOKENS_PER_COMPANY = 2 * INPUT_TOKENS
    library.publish(POLICY)
    model.script(proposing())
    tasks.draft_for_new_documents()
    assert RuleDrafting.objects.get().status == "waiting" and not metering.limit_reached(None)
    model.script(NO_KINDS)
    with time_machine.travel(timezone.now() + timedelta(days=1)):
        tasks.draft_for_new_documents()
    assert RuleDrafting.objects.get().status == "done"


def test_it_waits_out_an_outage(library, model):
    library.publish(MOVING)
    model.script(error(401))
    tasks.draft_for_new_documents()
    assert "did not accept the key" in RuleDrafting.objects.get(status="waiting").note
    model.script(moving())
    with time_machine.travel(timezone.now() + services.REST + timedelta(seconds=1)):
        tasks.draft_for_new_documents()
    assert LeaveKindDraft.objects.exists()
