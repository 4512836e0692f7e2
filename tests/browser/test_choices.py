"""Choices, by keyboard and at a phone's width."""

import pytest
from playwright.sync_api import expect

from tests.browser.pages import ask, shoot
from tests.browser.test_accessibility import serious_violations, tab_to
from tests.browser.test_cards import PHONE


@pytest.mark.parametrize(("scheme", "screen"), [("light", {}), ("dark", PHONE)], ids=["desktop", "phone"])
def test_choices_are_taken_one_after_another(sign_in, scheme, screen):
    page = sign_in("Maya Okafor", color_scheme=scheme, **screen)
    ask(page, "what can I claim?")
    buttons = page.locator(".choices button")
    expect(buttons.nth(1)).to_be_visible()
    tab_to(page, buttons.first, "Shift+Tab")
    shoot(page, f"choices-{scheme}")
    assert serious_violations(page) == []
    assert page.evaluate("document.documentElement.scrollWidth === innerWidth")
    page.keyboard.press("Enter")
    expect(page.locator(".answer")).to_have_count(2)
    expect(page.locator(".question").last).to_have_text(buttons.first.locator("strong").inner_text())
    ask(page, "the second one")
    expect(page.locator(".turn").last.locator(".steps")).to_contain_text(buttons.nth(1).locator("strong").inner_text())
