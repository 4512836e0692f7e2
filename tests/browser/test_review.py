"""From a poor answer to an approved one, in Chromium. Set SHOTS to a folder to keep pictures of it."""

import re

from playwright.sync_api import expect

from tests.browser.pages import ask, shoot

ASKED = "Can I charge my electric scooter at the office?"
CORRECTION = "Yes. Scooters can be charged in the basement, but never at a desk."


def test_a_flagged_answer_is_corrected_and_a_colleague_gets_the_approved_one(sign_in):
    maya = sign_in("Maya Okafor")
    expect(ask(maya, ASKED)).not_to_contain_text("basement")
    thumb = maya.get_by_role("button", name="Not helpful")
    thumb.click()
    expect(thumb).to_have_attribute("aria-pressed", "true")

    niamh = sign_in("Niamh Brennan")
    niamh.goto("/admin/")
    niamh.get_by_role("link", name="Review queue").first.click()
    niamh.get_by_role("link", name=ASKED).first.click()
    niamh.get_by_role("link", name="Correct this answer").click()
    niamh.get_by_role("textbox", name="Correction").fill(CORRECTION)
    expect(niamh.locator("body")).not_to_contain_text("Okafor")
    shoot(niamh, "correction")
    niamh.get_by_role("button", name="Send, then make it an approved answer").click()
    expect(niamh.get_by_role("textbox", name="Answer", exact=True)).to_have_value(CORRECTION)
    niamh.get_by_role("textbox", name="Question", exact=True).fill("May staff charge electric scooters at work?")
    niamh.get_by_role("button", name="Find passages").click()
    expect(niamh.get_by_text("Passages it rests on")).to_be_visible()
    shoot(niamh, "approved-form")
    niamh.get_by_role("button", name="Approve", exact=True).click()
    expect(niamh.get_by_text("In use")).to_be_visible()
    shoot(niamh, "approved-list")

    maya.goto("/")
    maya.get_by_role("link", name=re.compile("Corrected$")).click()
    expect(maya.locator(".correction")).to_contain_text(CORRECTION)
    shoot(maya, "corrected")

    tom = sign_in("Tom")
    expect(ask(tom, "Is it possible to charge an electric scooter in the workplace?")).to_have_text(CORRECTION)
    expect(tom.locator(".approved")).to_contain_text("Approved by HR")
    shoot(tom, "approved-answer")
    expect(ask(tom, "Is there a car park at the office?")).not_to_have_text(CORRECTION)
    expect(tom.locator(".approved")).to_have_count(1)
