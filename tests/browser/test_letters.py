"""A letter, from the request to its recipient. Set SHOTS to a folder to keep pictures of it."""

import re

from playwright.sync_api import expect

from tests.browser.pages import ask, shoot
from tests.browser.test_accessibility import serious_violations
from tests.hrassist.letters.conftest import words_of


def look_at(page, name):
    shoot(page, f"letter-{name}")
    assert serious_violations(page) == []


def test_a_letter_is_requested_approved_downloaded_and_verified(sign_in, browser):
    maya = sign_in("Maya Okafor", reduced_motion="reduce")
    expect(ask(maya, "My landlord wants a letter confirming my job and salary")).to_contain_text("Their pay is")
    maya.get_by_label("Addressed to").fill("Harbour Lettings")
    maya.get_by_role("button", name="Update").click()
    expect(maya.locator(".answer").last).to_contain_text("To: Harbour Lettings")
    look_at(maya, "draft")
    maya.get_by_role("button", name="Send to HR for approval").click()
    expect(maya.locator(".answer").last).to_contain_text("waiting for HR")

    hr = sign_in("HR: reviews")
    for name in ("template", "template/pay", "template/letterhead", "letter"):
        hr.goto(f"/admin/letters/{name}/")
        shoot(hr, f"letter-admin-{name.replace('/', '-')}")
    hr.get_by_role("link", name="Maya Okafor").click()
    expect(hr.locator(".letter-text")).to_contain_text("Harbour Lettings")
    look_at(hr, "waiting")
    hr.get_by_role("button", name="Approve and issue").click()
    expect(hr.get_by_text("The letter was issued.")).to_be_visible()

    maya.goto("/letters/")
    look_at(maya, "list")
    maya.get_by_role("link", name="Harbour Lettings").click()
    with maya.expect_download() as download:
        maya.get_by_role("link", name="Download the PDF").click()
    shoot(maya, "letter-issued")
    printed = words_of(download.value.path().read_bytes())
    address, code = re.search(r"go to (\S+) and enter the code (\S+)", printed).groups()
    assert address == maya.url.partition("/letters/")[0] + "/letters/verify/"

    with browser.new_context(viewport={"width": 390, "height": 844}) as stranger:
        landlord = stranger.new_page()
        landlord.goto(address)
        landlord.get_by_label("Code").fill(code)
        landlord.get_by_role("button", name="Check").click()
        expect(landlord.get_by_role("heading", name="This code is genuine")).to_be_visible()
        look_at(landlord, "verified")
        assert all(line in printed for line in landlord.locator(".letter-text").inner_text().splitlines())
