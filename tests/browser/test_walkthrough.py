"""The demo company in Chromium. Set SCREENSHOT to a path to take the README's picture."""

import os
import re

from playwright.sync_api import expect

SALE = "What would I get if I sold my remaining annual leave?"
BALANCE = "How much sick leave do I have left?"


def ask(page, text):
    page.get_by_label("Your question").fill(text)
    page.keyboard.press("Enter")


def words(text):
    """Without figures, which the transcript may mask."""
    return " ".join(re.findall(r"[^\W\d_]+", text))


def test_an_employee_gets_a_worked_and_cited_answer_and_hr_reads_every_step(sign_in, site):
    maya = sign_in("Maya Okafor")
    ask(maya, SALE)
    answer = maya.locator(".answer")
    expect(answer).to_be_visible()
    for figure in ("4,320", "EUR", "62,400", "260", "18"):
        assert figure in answer.inner_text()
    expect(maya.locator("#announcer")).to_contain_text("4,320")

    conversation = maya.url.split("/")[-2]
    run = site.api("L1014", f"conversations/{conversation}/")["runs"][0]
    steps = run["steps"]
    expect(maya.locator(".step")).to_have_count(len(steps))
    if path := os.environ.get("SCREENSHOT"):
        maya.screenshot(path=path, animations="disabled")
    maya.get_by_text("How I worked it out").click()
    assert {"Safety check", "Calculator"} <= set(maya.locator(".step strong").all_inner_texts())

    maya.locator(".source").first.click()
    expect(maya.locator("#passage")).to_contain_text("divided by 260")
    expect(maya.locator("#passage mark").first).to_be_in_viewport()
    maya.locator("#passage").get_by_role("link", name="Back to the conversation").click()
    thumb = maya.get_by_role("button", name="Helpful", exact=True)
    thumb.click()
    expect(thumb).to_have_attribute("aria-pressed", "true")
    maya.reload()
    expect(thumb).to_have_attribute("aria-pressed", "true")

    niamh = sign_in("Niamh Brennan")
    niamh.get_by_role("link", name="Admin").click()
    niamh.get_by_role("link", name=re.compile("Transcripts")).first.click()
    niamh.locator(f'a[href*="{run["id"]}"]').first.click()
    for label in ("Thought", "Action", "Observation"):
        expect(niamh.locator("dt", has_text=label)).to_have_count(len(steps))
    transcript = niamh.locator("body").inner_text()
    assert not re.search("Maya|62,400|4,320", transcript)
    for step in steps:
        assert words(step["thought"]) in words(transcript)
        assert words(step["observation"]) in words(transcript)


def test_the_answer_arrives_although_the_stream_drops(sign_in):
    page = sign_in("Maya Okafor")

    def as_if_unfinished(route):
        # A run can end before the reply to the form is written, and then no stream would be opened.
        sent = route.fetch().json()
        run = re.search(r'id="run-([^"]+)"', sent["turn"])[1]
        if "data-events" not in sent["turn"]:
            follow = f'data-events="/api/v1/runs/{run}/events/" data-url="/chat/runs/{run}/"'
            sent["turn"] = sent["turn"].replace("<article", f"<article {follow}")
        route.fulfill(json=sent)

    page.route(page.url, as_if_unfinished)
    for outage in ("**/events/", "**/chat/runs/*/"):
        page.route(outage, lambda route: route.fulfill(status=502))
    ask(page, BALANCE)
    expect(page.get_by_role("alert")).to_contain_text("Reconnecting")
    page.unroute_all()
    expect(page.locator("#announcer")).to_contain_text("9 days")
    expect(page.locator("#problem")).to_be_empty()


def test_a_refused_message_stays_in_the_box(sign_in):
    page = sign_in("Maya Okafor")
    ask(page, "long " * 500)
    expect(page.get_by_role("alert")).to_contain_text("the limit is 2000")
    expect(page.get_by_label("Your question")).to_have_value("long " * 500)


def test_asking_works_without_javascript(sign_in):
    page = sign_in("Maya Okafor", java_script_enabled=False)
    page.get_by_label("Your question").fill(BALANCE)
    page.get_by_role("button", name="Send").click()
    expect(page.locator(".answer")).to_contain_text("9 days")


def test_on_a_phone_steps_are_folded_and_nothing_scrolls_sideways(sign_in):
    page = sign_in("Maya Okafor", viewport={"width": 360, "height": 740}, is_mobile=True, has_touch=True)
    page.locator(".suggestions button").first.click()
    expect(page.locator(".answer")).to_be_visible()
    expect(page.locator(".step").first).to_be_hidden()
    page.get_by_text("How I worked it out").click()
    expect(page.locator(".step").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.get_by_role("button", name="Menu", exact=True).click()
    expect(page.get_by_role("link", name="Policies")).to_be_visible()


def test_every_suggested_question_is_answered(sign_in, site):
    questions = sign_in("Niamh Brennan").locator(".suggestions button").all_inner_texts()
    assert len(questions) == 6
    assert {text: site.ask("L1003", text)["outcome"] for text in questions} == dict.fromkeys(questions, "answered")
