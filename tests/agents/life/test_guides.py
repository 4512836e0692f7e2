import json
from datetime import date

import pytest
from django.urls import reverse

from agents import services
from agents.core.steps import card_of, choices_of
from agents.life import guides
from agents.life.models import Guide
from agents.loop import proposals
from hrassist.errors import Refusal
from hrassist.schedule.leave import kinds
from hrassist.schedule.leave.models import LeaveRequest
from hrassist.system.audit.models import AuditEntry
from hrassist.system.mail.models import Message
from hrassist.system.switches import Switch
from policies import services as documents
from policies.audiences import Audience
from policies.models import Document
from policies.service_links.services import add_service
from tests.hrassist.schedule.leave.booking import clock_fixture  # noqa: F401

HANDBOOK = """# Staff guide

## Bereavement leave

When a close family member dies, you get 4 days of paid bereavement leave. For another relative you get 2 days.

## Flowers

The office sends flowers if you wish.
"""
DEATH = "life event=death | my uncle has died"


def publish(cast, name, text, **audience):
    terms = documents.Terms(Audience(**audience))
    documents.index_version(documents.add_version(name, name, text.encode(), actor=cast.hr.user, terms=terms).pk)
    return Document.objects.get(source=name)


@pytest.fixture
def handbook(cast, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    kinds.save(kinds.named("compassionate leave"), actor=None)
    return publish(cast, "guide.md", HANDBOOK)


def labels(run):
    return [choice.label for choice in choices_of(run)]


def tap(run, label):
    return services.choose_now(run, labels(run).index(label) + 1)


def test_a_death_gets_a_kind_word_the_clause_and_leave_and_nobody_is_told_before_that(
    cast, clock, handbook, labelled, smtp
):
    entries = AuditEntry.objects.count()
    guide = services.ask(cast.employee.user, labelled(DEATH))
    assert guide.answer.startswith("I am so sorry")
    assert [citation["section"].split(" › ")[-1] for citation in guide.citations] == ["Bereavement leave"]
    assert labels(guide) == ["Request compassionate leave", "Talk to a person in HR"]

    lengths = tap(guide, "Request compassionate leave")
    assert labels(lengths) == ["2 working days", "4 working days", "Other days off"]
    assert [field.name for field in card_of(tap(lengths, "Other days off")).missing] == ["start", "end"]
    proposed = tap(lengths, "4 working days")
    assert (Message.objects.count(), AuditEntry.objects.count()) == (0, entries)

    proposed.proposals.update(created_at=clock.now)
    proposals.confirm(proposed.proposals.get(), 1)
    request = LeaveRequest.objects.get()
    assert (request.kind.label, request.first_day, request.last_day, request.amount) == (
        "compassionate leave",
        date(2027, 3, 3),
        date(2027, 3, 8),
        4,
    )


def test_every_event_has_a_guide_for_oneself_and_for_a_manager_even_without_a_handbook(cast, labelled):
    for event in ("death", "baby", "illness", "marriage", "moving", "first_day", "resigning", "adjustment"):
        assert {event, f"{event}-report"} <= guides.SHIPPED.keys()
    run = services.ask(cast.manager.user, labelled("life event=illness whose=report | one of mine is very ill"))
    assert guides.SHIPPED["illness-report"].opening in run.answer
    assert "I found nothing on this in the handbook" in run.answer
    assert labels(run) == ["Talk to a person in HR"]
    assert tap(run, "Talk to a person in HR").proposals.get().kind == "case"


def test_a_pin_follows_new_versions_and_is_quoted_only_to_its_audience(cast, handbook, labelled, signed_in):
    york = publish(cast, "york.md", "# York\n\n## Chapel\n\nThe chapel is open to mourners.\n", locations=["York"])
    form = add_service(actor=None, name="Funeral grant", description="Ask for the grant.", questions="Why")
    hr, url = signed_in(cast.hr.user), reverse("admin:life_guide_change", args=["death"])
    offered = dict(hr.get(url).context["form"].fields["pins"].choices)
    pins = [pin for pin, name in offered.items() if name.endswith(("Flowers", "Chapel"))]
    assert {json.loads(pin)[0] for pin in pins} == {handbook.pk, york.pk}
    fields = {"name": "Loss", "opening": "We are *so* sorry.", "leave_kinds": ["annual_leave"], "service": form.pk}
    assert hr.post(url, {**fields, "pins": pins}).status_code == 302
    publish(cast, "guide.md", HANDBOOK.replace("flowers if", "lilies if"))

    in_leeds, in_york = (services.ask(each.user, labelled(DEATH)) for each in (cast.employee, cast.colleague))
    assert in_leeds.answer.startswith(r"We are \*so\* sorry.")
    assert [citation["quote"] for citation in in_leeds.citations] == ["The office sends lilies if you wish."]
    assert "chapel is open" in in_york.answer
    assert labels(in_leeds)[:2] == ["Request annual leave", "Funeral grant"]
    assert form.url in tap(in_leeds, "Funeral grant").answer

    hr.post(url, {"do": "delete"})
    assert guides.get("death").name == "A death"


def test_hr_adds_a_guide_which_is_found_by_its_wordings_within_its_audience(cast, signed_in):
    said = "One of my team is starting a degree course"
    fields = {"name": "Study", "opening": "Thank you for telling me.", "wordings": said, "is_for_managers": "on"}
    assert signed_in(cast.hr.user).post(reverse("admin:life_guide_new"), fields).status_code == 302
    assert services.ask(cast.manager.user, said).answer.startswith("Thank you for telling me.")
    assert "Thank you for telling me." not in services.ask(cast.employee.user, said).answer


@pytest.mark.parametrize(
    "steps", ["Only words", "Sign | cook | 1", "Sign | HR | soon", " | HR | 1", "Sign | HR | 9999", "a|HR|1\n" * 31]
)
def test_a_checklist_that_cannot_be_read_is_not_saved(db, steps):
    with pytest.raises(Refusal):
        guides.edit_shipped("baby", steps=steps)
    assert not Guide.objects.exists()


def test_the_switches_govern_the_guide_and_its_leave_button(cast, labelled):
    Switch.objects.create(feature="leave", is_on=False, message="Use the portal.")
    assert labels(services.ask(cast.employee.user, labelled(DEATH))) == ["Talk to a person in HR"]
    Switch.objects.create(feature="life", is_on=False, message="Please call us.")
    assert services.ask(cast.employee.user, labelled(DEATH)).answer == "Please call us."


def test_a_language_model_is_not_sent_the_news(cast, labelled, model):
    run = services.ask(cast.employee.user, labelled(DEATH))
    assert run.answer.startswith("I am so sorry")
    assert "uncle" not in model.sent
