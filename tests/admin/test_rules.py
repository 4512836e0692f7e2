import re
from datetime import date
from html import unescape

import pytest

from hrassist.employees.access import Viewer
from hrassist.errors import Refusal
from hrassist.system.audit.models import AuditEntry
from policies import services as documents
from policies.models import Rule
from policies.rules import services
from tests.policies.library import library_fixture  # noqa: F401
from tests.publishing import import_files

RULES = "/admin/policies/rule/"
CLAUSE = "The lantern gift follows the old custom."
OTHER = "Lanterns are lit at dusk."
GUIDE = f"# Guide\n\n## 1. Lanterns\n\n{OTHER} {CLAUSE}\n"


def send(client, url, **changes):
    """Send the edit page as a browser would, with some fields changed."""
    context = client.get(url).context
    forms = [context["form"], context["rows"].management_form, *context["rows"]]
    values = {field.html_name: "" if field.value() is None else field.value() for form in forms for field in form}
    changes = {re.sub(r"^(\w+)_(\d)$", r"conditions-\2-\1", name): value for name, value in changes.items()}
    return client.post(url, {**values, **changes}, follow=True)


def new_rule_url(client, kind):
    [link] = re.findall(rf'href="(\?passage[^"]*{kind})"', client.get(f"{RULES}new/", {"q": "old custom"}).text)
    return f"{RULES}new/{unescape(link)}"


@pytest.fixture
def rule(hr, library):
    library.publish(GUIDE)
    send(hr, new_rule_url(hr, "formula"), expression="monthly_pay / 10", approve="")
    return Rule.objects.get()


def answering(cast):
    return list(Rule.objects.visible_to(Viewer.of(cast.employee.user)).values_list("expression", "status"))


def details(event):
    return AuditEntry.objects.filter(event=event).latest("pk").content.details


def test_a_written_rule_is_shown_with_its_clause_and_in_plain_words(hr, rule):
    html = hr.get(f"{RULES}{rule.pk}/").text
    assert f">{CLAUSE}</mark>" in html
    assert "monthly pay ÷ 10" in html
    assert (rule.status, list(rule.variables)) == ("approved", ["monthly_pay"])
    assert details("rules.written")["new"]["expression"] == "monthly_pay / 10"


def test_the_list_filters_by_kind_status_and_document(hr, rule):
    filters = [{"kind": "formula", "status": "approved", "title": "Guide"}, {"status": "draft"}, {"title": "Other"}]
    assert [hr.get(RULES, each).context["cl"].result_count for each in filters] == [1, 0, 0]


def test_a_worked_example_uses_the_chosen_record_and_is_audited(hr, rule):
    page = hr.post(f"{RULES}{rule.pk}/", {"employee": "whitlock"})
    assert "440" in page.context["example"][0]
    assert details("rules.tried")["subject"] == "Tariq Whitlock (E2)"


def test_a_worked_example_takes_trial_figures(hr, rule):
    send(hr, f"{RULES}{rule.pk}/edit/", expression="monthly_pay / 100 * nights")
    page = hr.post(f"{RULES}{rule.pk}/", {"employee": "e2", "figure_nights": "3"})
    assert "132" in page.context["example"][0]


def test_a_name_that_fits_several_people_reads_nobodys_record(hr, rule):
    url = f"{RULES}{rule.pk}/"
    assert len(hr.post(url, {"employee": "ar"}).context["matches"]) == 3
    assert "No employee has" in hr.post(url, {"employee": "Zed"}).text
    assert not AuditEntry.objects.filter(event="rules.tried").exists()
    assert "610" in hr.post(url, {"employee": "ar", "chosen": "E1"}).context["example"][0]


@pytest.mark.parametrize(("button", "status"), [({}, "draft"), ({"approve": ""}, "approved")])
def test_an_edit_needs_approval_again(hr, cast, rule, button, status):
    send(hr, f"{RULES}{rule.pk}/edit/", expression="annual_pay / 50", **button)
    assert answering(cast) == [("annual_pay / 50", status)]
    change = details("rules.changed")
    assert (change["old"]["expression"], change["new"]["expression"]) == ("monthly_pay / 10", "annual_pay / 50")


@pytest.mark.parametrize("expression", ["", "bonus * 2", "monthly_pay / 0", "open('x')", "2 +"])
def test_a_bad_formula_changes_nothing(hr, cast, rule, expression):
    assert send(hr, f"{RULES}{rule.pk}/edit/", expression=expression).context["form"].errors
    assert answering(cast) == [("monthly_pay / 10", "approved")]


def test_a_rejected_rule_answers_nobody(hr, cast, rule):
    hr.post(f"{RULES}{rule.pk}/", {"decision": "rejected"})
    assert answering(cast) == []
    assert details("rules.rejected")["old"] == {"status": "approved"}


def test_nobody_approves_a_change_that_they_have_not_seen(hr, cast, rule):
    send(hr, f"{RULES}{rule.pk}/edit/", expression="annual_pay / 10")
    shown = re.search(r'name="version_shown" value="(.*?)"', hr.get(f"{RULES}{rule.pk}/").text)[1]
    send(hr, f"{RULES}{rule.pk}/edit/", expression="annual_pay")
    assert hr.post(f"{RULES}{rule.pk}/", {"decision": "approved", "version_shown": shown}).status_code == 409
    assert send(hr, f"{RULES}{rule.pk}/edit/", expression="monthly_pay", version_shown=shown).status_code == 409
    assert answering(cast) == [("annual_pay", "draft")]


def test_only_hr_changes_or_tries_rules(cast, rule):
    with pytest.raises(Refusal, match="Only HR"):
        services.decide(rule, Rule.Status.REJECTED, actor=cast.manager.user)
    with pytest.raises(Refusal, match="Only HR"):
        services.work_out(rule, cast.employee, {}, actor=cast.manager.user)


def test_an_eligibility_rule_is_written_as_conditions(hr, library):
    library.publish(GUIDE)
    url = new_rule_url(hr, "eligibility")
    assert "at least one condition" in send(hr, url).text
    assert "like “6 months”" in send(hr, url, field_0="service", op_0="at_least", value_0="long").text
    assert "Location is York" in send(hr, url, field_0="location", value_0="York", approve="").text
    page = f"{RULES}{Rule.objects.get().pk}/"
    outcomes = [hr.post(page, {"employee": who}).context["example"][0] for who in ("E4", "E2")]
    assert outcomes == ["eligible", "not eligible"]
    send(hr, f"{page}edit/")
    assert Rule.objects.get().status == "approved"
    send(hr, f"{page}edit/", field_0="", field_1="unit", value_1="Design")
    assert Rule.objects.get().conditions == [{"field": "unit", "value": "Design"}]


@pytest.mark.parametrize(
    ("old", "new", "carried"),
    [
        ("dusk", "dawn", True),
        ("1. Lanterns", "4. Lights", True),
        ("old custom", "new custom", False),
        (CLAUSE, f"For managers: {CLAUSE}", False),
    ],
)
def test_a_review_follows_only_the_very_same_clause(hr, cast, library, rule, old, new, carried):
    library.publish(GUIDE.replace(old, new))
    assert answering(cast) == [("monthly_pay / 10", "approved")] * carried
    assert hr.get(f"{RULES}{rule.pk}/").status_code == 404


def test_a_review_dies_when_a_sentence_that_it_relies_on_changes(cast, library, rule):
    Rule.objects.update(conditions=[{"field": "location", "value": "York", "clause": OTHER}])
    library.publish(GUIDE.replace("dusk", "dawn"))
    assert answering(cast) == []


def test_an_edit_made_while_a_draft_waits_is_published_with_it(hr, cast, library, rule):
    text, terms = GUIDE.replace("dusk", "dawn").encode(), documents.Terms(draft=True)
    draft = documents.add_version("guide.md", "guide.md", text, actor=cast.hr.user, terms=terms)
    documents.index_version(draft.pk)
    send(hr, f"{RULES}{rule.pk}/edit/", expression="annual_pay / 50", approve="")
    documents.publish_draft(draft, None, actor=cast.hr.user)
    assert answering(cast) == [("annual_pay / 50", "approved")]


def schedule(text):
    terms = documents.Terms(effective_from=date(2090, 1, 1))
    [version] = import_files([documents.PolicyFile("guide.md", "guide.md", text.encode())], actor=None, terms=terms)
    return Rule.objects.filter(chunk__version=version).values_list("expression", "status")


def test_a_correction_and_a_rejection_reach_next_years_version(hr, cast, rule):
    next_year = schedule(GUIDE.replace("dusk", "dawn"))
    send(hr, f"{RULES}{rule.pk}/edit/", expression="annual_pay / 50", approve="")
    assert list(next_year.all()) == [("annual_pay / 50", "approved")]
    rule.refresh_from_db()
    services.decide(rule, Rule.Status.REJECTED, actor=cast.hr.user)
    assert list(next_year.all()) == [("annual_pay / 50", "rejected")]


def test_a_correction_that_does_not_fit_next_years_text_withdraws_the_approval_there(cast, rule):
    next_year = schedule(GUIDE.replace("dusk", "dawn"))
    values = {"conditions": [{"field": "location", "value": "York", "clause": OTHER}]}
    services.edit(rule, values, approve=True, actor=cast.hr.user)
    assert list(next_year) == [("monthly_pay / 10", "draft")]


def test_a_change_to_next_years_rule_leaves_todays(hr, cast, rule):
    schedule(GUIDE.replace("dusk", "dawn"))
    send(hr, f"{RULES}{Rule.objects.latest('pk').pk}/edit/", expression="annual_pay / 50", approve="")
    assert answering(cast) == [("monthly_pay / 10", "approved")]


def test_a_manager_opens_no_rule_page(cast, signed_in, rule):
    manager = signed_in(cast.manager.user)
    for url in (RULES, f"{RULES}new/", f"{RULES}{rule.pk}/", f"{RULES}{rule.pk}/edit/"):
        assert (manager.get(url).status_code, manager.post(url).status_code) == (403, 403), url
