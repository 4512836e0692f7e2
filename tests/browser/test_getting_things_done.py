"""Meetings, leave and cases in Chromium. Set SHOTS to a folder to keep pictures of them."""

import re
from datetime import date, timedelta

from playwright.sync_api import expect

from tests.browser.pages import ask, shoot


def test_a_meeting_is_proposed_lengthened_and_booked_in_words(sign_in):
    maya = sign_in("Maya Okafor")
    ask(maya, "Find a time for me and Niamh in the next two weeks")
    expect(maya.locator(".proposal button")).to_have_count(4)
    short = maya.locator(".proposal button").nth(1).inner_text()
    ask(maya, "let's make it 45 minutes")
    expect(maya.locator(".proposal")).to_have_count(1)
    assert "45" in maya.locator(".answer").last.inner_text()
    assert maya.locator(".proposal button").nth(1).inner_text() != short
    shoot(maya, "meeting-options")

    booked = ask(maya, "the second one")
    expect(maya.locator(".proposal")).to_have_count(0)
    invitation = maya.request.get(booked.locator('a[href$=".ics"]').get_attribute("href"))
    assert "BEGIN:VEVENT" in invitation.text()
    shoot(maya, "meeting-booked")


def test_leave_is_confirmed_by_button_and_approved_on_the_managers_page(sign_in):
    day = date.today() + timedelta(days=60)
    day += timedelta(days=(1 - day.weekday()) % 7)
    maya = sign_in("Maya Okafor")
    ask(maya, f"I'd like {day} to {day + timedelta(days=2)} off")
    shoot(maya, "leave-proposal")
    maya.locator(".proposal button").first.click()
    expect(maya.locator(".answer")).to_have_count(2)
    expect(maya.locator(".answer").last).to_contain_text("Tom")

    manager = sign_in("Tom")
    manager.get_by_role("link", name=re.compile("^Leave")).click()
    manager.get_by_role("link", name=re.compile("Maya")).first.click()
    shoot(manager, "leave-decision")
    manager.get_by_role("button", name="Approve").click()
    expect(ask(maya, "what is the status of my leave requests?")).to_contain_text("approved")


def test_a_case_is_opened_and_hrs_reply_arrives_in_the_conversation(sign_in):
    maya = sign_in("Maya Okafor")
    ask(maya, "Could I speak to a real person please")
    maya.locator(".proposal button").first.click()
    expect(maya.locator(".answer")).to_have_count(2)
    reference = re.search(r"[A-Z]+-\w+", maya.locator(".answer").last.inner_text())[0]

    niamh = sign_in("Niamh Brennan")
    niamh.goto("/admin/cases/case/")
    niamh.get_by_role("link", name=reference).click()
    niamh.locator("textarea").fill("I can call you at noon.")
    niamh.get_by_role("button", name=re.compile("^Send")).first.click()
    expect(niamh.locator("textarea")).to_be_empty()
    shoot(niamh, "case-admin")
    maya.reload()
    expect(maya.locator("#thread")).to_contain_text("I can call you at noon.")
    shoot(maya, "case-reply")
