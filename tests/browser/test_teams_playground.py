"""Teams in Microsoft's Agents Playground: `npm install -g @microsoft/m365agentsplayground`.

Set SHOTS to a folder to keep pictures of the cards.
"""

import re
from datetime import date, timedelta

import pytest
from playwright.sync_api import expect

from tests.browser.pages import shoot
from tests.processes import installation
from tests.teams import microsoft as stand_in
from tests.teams import playground

pytestmark = pytest.mark.skipif(not playground.PROGRAM, reason="needs agentsplayground on PATH")


@pytest.fixture
def teams(browser, tmp_path):
    """The demo, and the Playground's page as Maya's manager."""
    with stand_in.running(tmp_path) as microsoft, installation(microsoft.command, **microsoft.environment) as site:
        site.serve("--demo")
        with (
            playground.running(site, microsoft, "Tomas Lindqvist") as url,
            browser.new_context(viewport={"width": 1500, "height": 1300}) as context,
        ):
            context.route(lambda address: not address.startswith(url), lambda route: route.abort())
            page = context.new_page()
            page.goto(url, timeout=300_000)
            yield site, page


def test_a_question_a_choice_and_a_leave_approval(teams):
    site, page = teams
    latest = page.locator(".ac-adaptiveCard").last

    def say(text):
        page.get_by_role("textbox").last.fill(text)
        page.keyboard.press("Enter")

    expect(latest).to_contain_text("administrators can export")
    say("what can I claim?")
    choice = latest.get_by_role("button", name=re.compile(r"^2\. "))
    expect(choice).to_be_visible()
    section = choice.inner_text().split(" › ")[-1]
    choice.click()
    expect(choice).to_be_hidden()
    expect(latest.get_by_role("link", name=section)).to_be_visible()
    shoot(page, "teams-choice")

    say("How many days of annual leave can I carry over?")
    expect(latest).to_contain_text("up to 5 unused days")
    expect(latest.get_by_role("link", name="Carrying leave over")).to_be_visible()

    monday = date.today() + timedelta(weeks=10, days=-date.today().weekday())
    offer = site.ask("L1014", f"I'd like {monday + timedelta(1)} to {monday + timedelta(3)} off")["proposal"]
    site.api("L1014", f"proposals/{offer['id']}/confirm/", {"option": 1})
    expect(latest).to_contain_text("Maya Okafor asks for leave")
    latest.get_by_role("button", name="Approve").click()
    expect(latest).to_contain_text("You approved the leave of Maya Okafor")
    shoot(page, "teams-leave")
    assert "approved" in site.ask("L1014", "what is the status of my leave requests?")["answer"]
