"""A change of address, from the chat to the next import. Set SHOTS to a folder to keep pictures of it."""

import csv
import re

import pytest
from playwright.sync_api import expect

from tests.browser.pages import ask, shoot
from tests.browser.test_accessibility import serious_violations
from tests.processes import served

ADDRESS = "14 Harbour Road, Howth"


@pytest.fixture
def site():
    """Its own, since the import changes a record."""
    with served() as running:
        yield running


def test_an_address_is_approved_exported_and_confirmed_by_the_next_import(sign_in, site, tmp_path):
    maya, hr = sign_in("Maya Okafor"), sign_in("Niamh Brennan")
    ask(maya, f"Please change my home address to {ADDRESS}")
    expect(maya.get_by_label("New value")).to_have_value(ADDRESS)
    shoot(maya, "change-card")
    maya.locator(".proposal .primary").click()
    expect(maya.locator(".answer").last).to_contain_text("Sent to HR")

    ask(hr, "What was our turnover by department in 2026?")
    expect(hr.locator(".answer").last).to_contain_text("2 people left")
    shoot(hr, "hr-report")
    hr.goto("/admin/")
    hr.get_by_role("link", name=re.compile("Changes of details$")).first.click()
    hr.get_by_role("link", name="Maya Okafor").click()
    shoot(hr, "change-decision")
    assert serious_violations(hr) == []
    hr.get_by_role("button", name="Approve").click()
    with hr.expect_download() as download:
        hr.get_by_role("button", name="Export approved changes").click()
    shoot(hr, "change-list")
    (row,) = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert (row["employee_id"], row["value"]) == ("L1014", ADDRESS)
    hr.get_by_role("link", name="Choose the details").click()
    shoot(hr, "change-details")

    maya.goto("/profile/")
    change = maya.get_by_role("row", name=ADDRESS)
    expect(change).to_contain_text("pending")
    shoot(maya, "change-pending")
    (file := tmp_path / "staff.csv").write_text(f'employee_id,name,Address\nL1014,Maya Okafor,"{row["value"]}"\n')
    imported = site.run("import_employees", file)
    assert "this file confirms: 1" in imported.stderr
    maya.reload()
    expect(change).to_contain_text("Confirmed")
    assert serious_violations(maya) == []
