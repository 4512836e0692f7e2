"""The meeting card on a phone. Set SHOTS to a folder to keep pictures of it."""

import pytest
from playwright.sync_api import expect

from tests.browser.pages import shoot
from tests.browser.test_accessibility import serious_violations


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_meeting_is_booked_changed_and_cancelled_by_keyboard_without_chatting(sign_in, scheme):
    page, found = sign_in("Maya Okafor", color_scheme=scheme, viewport={"width": 390, "height": 844}), []
    times, card = page.locator(".proposal button"), page.locator(".tool-card").last

    def check(name):
        shoot(page, f"meeting-{name}-{scheme}")
        found.extend(serious_violations(page))
        assert page.evaluate("document.documentElement.scrollWidth") <= 390

    def start(button):
        page.goto("/meetings/")
        page.locator("main li", has_text=f"Roadmap {scheme}").get_by_role("button", name=button).press("Enter")

    page.goto("/meetings/")
    page.get_by_role("button", name="New meeting").press("Enter")
    card.get_by_placeholder("Add by name").fill("Nobody Atall")
    page.keyboard.press("Enter")
    expect(card.locator(".errorlist")).to_contain_text("Nobody in the directory")
    check("refused")
    card.get_by_placeholder("Add by name").fill("Niamh")
    card.get_by_label("About").fill(f"Roadmap {scheme}")
    card.get_by_label("Minutes").fill("45")
    page.keyboard.press("Enter")
    expect(times).to_have_count(4)
    card.evaluate("card => card.scrollIntoView()")
    check("card")
    assert times.nth(2).bounding_box()["y"] < page.get_by_label("Your question").bounding_box()["y"] - 50
    times.first.press("Enter")
    expect(page.locator(".answer").last).to_contain_text("Booked")

    page.goto("/meetings/")
    check("page")
    start("Change")
    expect(card.get_by_label("Minutes")).to_have_value("45")
    times.nth(1).press("Enter")
    expect(page.locator(".answer").last).to_contain_text("Moved to")
    start("Cancel")
    times.first.press("Enter")
    expect(page.locator(".answer").last).to_contain_text("Cancelled")
    assert found == []
