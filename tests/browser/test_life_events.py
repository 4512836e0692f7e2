"""A bereavement on a phone. Set SHOTS to a folder to keep pictures of it."""

from playwright.sync_api import expect

from tests.browser.pages import ask, shoot
from tests.browser.test_accessibility import serious_violations


def test_a_bereaved_employee_goes_from_one_sentence_to_requested_leave_in_three_taps(sign_in):
    lena = sign_in("Lena Hoffmann", viewport={"width": 390, "height": 844}, reduced_motion="reduce")
    guide = ask(lena, "My grandmother has died and I do not know what to do about work")
    expect(guide).to_contain_text("I am so sorry")
    expect(guide.get_by_role("row", name="Grandparent")).to_contain_text("3 working days")
    shoot(lena, "life-guide")
    assert serious_violations(lena) == []

    lena.get_by_role("button", name="Request bereavement leave").click()
    three_days = lena.get_by_role("button", name="3 working days")
    expect(three_days).to_be_visible()
    shoot(lena, "life-lengths")
    three_days.click()
    request = lena.get_by_role("button", name="Request 3 days of bereavement leave")
    expect(request).to_be_visible()
    shoot(lena, "life-request")
    request.click()

    expect(lena.locator(".answer").last).to_contain_text("pending until Yusuf Demir decides")
