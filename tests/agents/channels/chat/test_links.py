import html
import re
from urllib.parse import unquote

import pytest

from agents.display.rendering import plain_observation, render_answer
from agents.models import Run, Step
from agents.services import start_conversation
from agents.tools.markup import link

PORTAL = "https://example.com/pay"


@pytest.fixture
def targets(cast):
    def targets(answer, *vouched):
        run = Run.objects.create(conversation=start_conversation(cast.employee.user), answer=answer, steps_done=1)
        Step.objects.create(run=run, number=1, data={"result": {"links": vouched}})
        return [unquote(html.unescape(url)) for url in re.findall(r'href="([^"]*)"', render_answer(run))]

    return targets


@pytest.mark.parametrize("url", [PORTAL, "/services/3/", f"{PORTAL}_(new)?a[1]=2&copy;=3", f"{PORTAL}/zoë b"])
def test_a_link_that_a_tool_vouched_for_can_be_clicked(targets, url):
    assert targets(link("Open [it]", url), url) == [url]


@pytest.mark.parametrize("url", [f"{PORTAL}?salary=1", "https://example.org/", "/admin/"])
def test_any_other_link_stays_text(targets, url):
    assert targets(f"[a]({url}) [b]({PORTAL})", PORTAL) == [PORTAL]


@pytest.mark.parametrize("url", ["javascript:void", "data:image/png;base64,AA", "//example.com/"])
def test_only_web_and_mail_addresses_can_be_vouched_for(targets, url):
    assert targets(link("a", url), url) == []


@pytest.mark.parametrize(
    ("observation", "shown"),
    [
        ("You have **12 days**, and **6** more.", "You have 12 days, and 6 more."),
        ("2**3**2 and 2*3*4", "2**3**2 and 2*3*4"),
        (r"**A\*B** \[x\]", "A*B [x]"),
        (link("Open", PORTAL), f"Open ({PORTAL})"),
    ],
)
def test_observations_are_shown_without_marks(observation, shown):
    assert plain_observation(Step(observation=observation)) == shown
