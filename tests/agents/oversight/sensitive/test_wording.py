import pytest
from django.core.exceptions import PermissionDenied
from django.urls import reverse

from agents.oversight.sensitive import wording
from agents.oversight.sensitive.models import Wording
from hrassist.errors import Refusal
from hrassist.system.audit.models import AuditEntry

LIST, NEW = "admin:sensitive_wording_changelist", "admin:sensitive_wording_new"


@pytest.mark.parametrize("second", ["", "  ", "-", "INES DUARTE  (ines@example.com)"])
def test_two_different_contacts_are_required(set_wording, second):
    with pytest.raises(Refusal):
        set_wording(second_contact=second)
    assert not Wording.objects.exists()


def test_a_matter_has_one_wording_in_each_language(set_wording):
    set_wording()
    with pytest.raises(Refusal, match="already has a wording"):
        set_wording()


def test_a_matters_own_wording_comes_before_a_general_translation(set_wording):
    general, spanish, own = set_wording(), set_wording(language="es"), set_wording("whistleblowing")

    assert wording.applying_to("harassment", "de") == general
    assert wording.applying_to("harassment", "es") == spanish
    assert wording.applying_to("whistleblowing", "es") == own
    assert wording.applying_to("self_harm", "es") is None


def test_the_concern_form_gets_each_reporting_contact_once(set_wording):
    assert wording.contacts() == []
    set_wording("discrimination", first_contact="The equality officer")
    set_wording("self_harm", first_contact="The nurse")
    general = set_wording()

    assert wording.contacts() == [*general.contacts, "The equality officer"]


def test_hr_sees_what_is_unset_and_each_change_is_audited(cast, client):
    client.force_login(cast.hr.user)
    assert "No wording is set for: Harassment" in client.get(reverse(LIST)).text

    form = {"matter": "general", "text": "Talk to us.", "first_contact": "Ines", "second_contact": "Ines"}
    assert "two different contacts" in client.post(reverse(NEW), form).text
    client.post(reverse(NEW), form | {"second_contact": "Piet"})
    assert "No wording is set for: Self-harm." in client.get(reverse(LIST)).text

    client.post(reverse("admin:sensitive_wording_delete", args=[Wording.objects.get().pk]))
    events = AuditEntry.objects.filter(event__startswith="sensitive.").values_list("event", flat=True)
    assert sorted(events) == ["sensitive.wording_deleted", "sensitive.wording_saved"]
    assert not Wording.objects.exists()


def test_only_hr_changes_the_wording(cast, set_wording):
    saved = set_wording()
    for change in (wording.save, wording.delete):
        with pytest.raises(PermissionDenied):
            change(saved, actor=cast.manager.user)
