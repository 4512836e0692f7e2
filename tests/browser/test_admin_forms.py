from playwright.sync_api import expect

from tests.browser.pages import shoot

PHONE = {"width": 375, "height": 800}


def test_a_double_click_a_reload_and_a_stale_save_lose_nothing(sign_in):
    page = sign_in("Niamh Brennan")
    page.goto("/admin/invitations/invitee/")
    # Sends the form again while the first answer is on its way, as a second click does.
    page.get_by_role("button", name="Print codes").evaluate("b => { b.click(); setTimeout(() => b.click(), 15) }")
    expect(page.locator("code").first).to_be_visible()
    codes = page.locator("code").all_inner_texts()
    page.reload()
    assert page.locator("code").all_inner_texts() == codes

    other = page.context.new_page()
    for tab in (page, other):
        tab.goto("/admin/company/profile/")
    other.get_by_label("Privacy notice").fill("We keep little.")
    other.get_by_role("button", name="Save").click()
    expect(other.get_by_text("Saved.")).to_be_visible()
    page.get_by_label("Message while paused").fill("Back on Monday")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Back on Monday")).to_be_visible()
    shoot(page, "stale")
    page.goto(page.get_by_role("link", name="Open it in a new tab").get_attribute("href"))
    expect(page.get_by_label("Privacy notice")).to_have_value("We keep little.")


def test_no_column_of_a_list_is_off_a_phones_screen(sign_in):
    page, lists = sign_in("Niamh Brennan", viewport=PHONE), 0
    page.goto("/admin/")
    shoot(page, "phone-home")
    for url in [link.get_attribute("href") for link in page.locator("#menu li a").all()]:
        page.goto(url)
        edges = page.locator("main :is(td, th)").evaluate_all("all => all.map(c => c.getBoundingClientRect().right)")
        assert max(edges, default=0) <= PHONE["width"], url
        if page.locator("#result_list").count():
            lists += 1
            page.locator("#result_list").evaluate("table => table.scrollIntoView()")
            shoot(page, "phone-" + url.strip("/").replace("/", "-"))
    assert lists > 5
