import pytest
from django.core.exceptions import PermissionDenied

from hrassist.access.company import services
from hrassist.system import switches
from hrassist.system.audit.admin.sentences import sentence
from hrassist.system.audit.models import AuditEntry
from hrassist.system.switches import Feature

PAGE = "/admin/company/switch/"


def test_hr_switches_off_and_on_and_each_change_is_audited_once(client, cast):
    client.force_login(cast.hr.user)
    wording = {"message": "Use <b>Portal</b>.", "link": "https://example.com/"}
    for _ in range(2):
        html = client.post(f"{PAGE}spending/", wording, follow=True).text
    assert "Use &lt;b&gt;Portal" in html
    assert list(switches.all_off()) == ["spending"]
    client.post(f"{PAGE}spending/", {**wording, "is_on": "on"})
    assert switches.off(Feature.SPENDING) is None
    assert [sentence(entry) for entry in AuditEntry.objects.filter(event__startswith="switch").order_by("pk")] == [
        "Henrike Abara switched “Spending” off.",
        "Henrike Abara switched “Spending” on.",
    ]


@pytest.mark.parametrize("form", [{"message": " "}, {"message": "x" * 501}, {"message": "Go", "link": "javascript:1"}])
def test_a_switch_needs_a_message_and_a_web_link(client, cast, form):
    client.force_login(cast.hr.user)
    assert client.post(f"{PAGE}pay/", form).context["form"].errors
    assert switches.all_off() == {}


def test_only_hr_may_switch(cast):
    with pytest.raises(PermissionDenied):
        services.set_switch(Feature.PAY, is_on=False, message="No.", actor=cast.manager.user)


@pytest.mark.parametrize(("feature", "url"), [(Feature.MEETINGS, "/meetings/"), (Feature.LEAVE, "/leave/")])
def test_a_menu_item_goes_with_its_switch_and_its_page_gives_the_message(client, cast, switch_off, feature, url):
    client.force_login(cast.employee.user)
    assert f'class="item" href="{url}"' in client.get("/").text
    switch_off(feature)
    assert f'class="item" href="{url}"' not in client.get("/").text
    assert "We have changed to *Portal*" in client.get(url).text
