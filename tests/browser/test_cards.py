"""The report and sum cards, by keyboard and at a phone's width."""

import pytest
from playwright.sync_api import expect

from tests.browser.pages import ask, shoot
from tests.browser.test_accessibility import serious_violations, tab_to

PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}


@pytest.mark.parametrize(("scheme", "screen"), [("light", {}), ("dark", PHONE)], ids=["desktop", "phone"])
def test_a_sum_and_a_report_are_corrected_on_their_cards(sign_in, scheme, screen):
    page = sign_in("Maya Okafor", color_scheme=scheme, **screen)
    ask(page, "What would I get if I sold my remaining annual leave?")
    shoot(page, f"sum-{scheme}")
    days = page.locator(".sum-card input[type=number]")
    tab_to(page, days, "Shift+Tab")
    page.keyboard.type("-2")
    page.keyboard.press("Enter")
    expect(days).to_be_focused()
    expect(days).to_have_accessible_description("It cannot be below 0. If empty, the whole balance")
    shoot(page, f"sum-refused-{scheme}")
    found = serious_violations(page)
    days.fill("2")
    page.keyboard.press("Enter")
    expect(page.locator("#announcer")).to_contain_text("480")

    ask(page, "How much did I spend by category?")
    shoot(page, f"report-first-{scheme}")
    report = page.locator(".report-card").last
    if screen:
        report.get_by_text("Change this report").click()
    report.get_by_label("Grouped by").select_option("quarter")
    report.get_by_role("button", name="Update").click()
    expect(page.locator(".answer").last).to_contain_text("Quarter")
    shoot(page, f"report-{scheme}")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download as CSV").last.click()
    assert download.value.path().read_text("utf-8-sig").startswith("Quarter,Total")
    assert found + serious_violations(page) == []
    assert page.evaluate("document.documentElement.scrollWidth === innerWidth")
