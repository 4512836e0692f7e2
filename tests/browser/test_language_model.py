import pytest
from playwright.sync_api import expect

from tests import provider_stand_ins
from tests.browser.pages import ask, shoot
from tests.faults import servers
from tests.processes import served
from tests.provider_stand_ins import KEY, MODEL, QUESTION

pytestmark = pytest.mark.skipif(not servers.ARE_INSTALLED, reason=servers.MISSING)


@pytest.fixture
def site():
    """Its worker is a separate process, started before any model is connected."""
    with (
        servers.running(servers.Redis) as redis,
        served(REDIS_URL=redis.url, HRASSIST_MODEL_HOSTS="127.0.0.1", no_proxy="127.0.0.1") as running,
    ):
        yield running


def test_an_administrator_connects_a_server_and_the_next_question_uses_it(site, sign_in):
    page = sign_in("HR: reviews transcripts")
    page.goto("/admin/")
    shoot(page, "model-invitation")
    page.get_by_role("link", name="Connect a model").click()
    page.get_by_role("link", name="Connect a model").click()
    expect(page.get_by_label("Address")).to_be_hidden()
    with provider_stand_ins.on_loopback(provider_stand_ins.DeepSeek()) as server:
        page.get_by_label("Provider").select_option("own")
        page.get_by_label("Address").fill(server.typed_address)
        page.get_by_label("Key").fill("a-wrong-key")
        page.get_by_role("button", name="Show the models").click()
        expect(page.locator(".errorlist")).to_contain_text("Invalid API Key")
        shoot(page, "model-wrong-key")
        page.get_by_label("Key").fill(KEY)
        page.get_by_role("button", name="Show the models").click()
        page.get_by_label("Model", exact=True).select_option(MODEL)
        shoot(page, "model-choice")
        page.get_by_role("button", name="Test and save").click()
        expect(page.get_by_role("heading", name="Tested, not in use yet")).to_be_visible()
        shoot(page, "model-waiting")
        page.get_by_role("button", name="Confirm the address and switch").click()
        expect(page.get_by_role("heading", name="In use", exact=True)).to_be_visible()
        shoot(page, "model-in-use")
        expect(ask(sign_in("An employee"), QUESTION)).to_contain_text("42")
        # The built-in reasoner can multiply too.
        assert "I multiply." in str(server.bodies[-1])
        assert server.refusals == ["Invalid API Key"]
    assert KEY not in site.server.output + site.worker.output
