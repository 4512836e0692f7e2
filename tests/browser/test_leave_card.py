"""The leave card on a phone. Set SHOTS to a folder to keep pictures of it."""

from datetime import date, timedelta

import pytest
from playwright.sync_api import expect

from tests.browser.pages import ask, shoot
from tests.browser.test_accessibility import serious_violations


def is_on_screen(page, part):
    box, composer = part.bounding_box(), page.get_by_label("Your question").bounding_box()
    at_top = "([x, y]) => !!document.elementFromPoint(x, y)?.closest('.turn')"
    return page.evaluate(at_top, [box["x"] + 5, box["y"] + 5]) and box["y"] + box["height"] <= composer["y"]


@pytest.mark.parametrize(("scheme", "weeks"), [("light", 14), ("dark", 17)])
def test_a_week_is_requested_edited_and_confirmed_on_one_screen(sign_in, scheme, weeks):
    monday = date.today() + timedelta(weeks=weeks, days=-date.today().weekday())
    maya = sign_in("Maya Okafor", color_scheme=scheme, viewport={"width": 390, "height": 844}, reduced_motion="reduce")
    ask(maya, f"I'd like {monday} to {monday + timedelta(4)} off")
    shoot(maya, f"leave-card-{scheme}")

    card = maya.locator(".leave-card").last
    card.get_by_label("Part of last day").select_option("morning")
    expect(maya.locator(".proposal")).to_be_hidden()
    card.get_by_role("button", name="Update").click()
    expect(maya.locator(".answer")).to_have_count(2)
    expect(card.get_by_label("Part of last day")).to_have_value("morning")
    button = maya.locator(".proposal .primary")
    expect(button).to_contain_text(".5 days of annual leave")
    shoot(maya, f"leave-card-edited-{scheme}")
    for part in (card.get_by_label("First day", exact=True), card.locator(".leave-month"), button):
        assert is_on_screen(maya, part)
    assert serious_violations(maya) == []

    button.click()
    expect(maya.locator(".answer").last).to_contain_text("Requested")
