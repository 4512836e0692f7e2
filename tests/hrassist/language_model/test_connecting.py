from datetime import timedelta
from types import SimpleNamespace

import httpx2
import pytest
import time_machine
from django.db import connection as database
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st
from lxml import html

from agents.oversight.replays import services as replays
from agents.oversight.replays.models import Replay
from agents.oversight.review.models import Review
from agents.services import ask
from hrassist.accounts.models import Role, RoleGrant, User
from hrassist.errors import Refusal
from hrassist.language_model import addresses, in_use
from hrassist.language_model.models import Connection
from hrassist.ml.llm import client
from hrassist.ml.llm.replies import ModelFailure
from hrassist.system.audit.models import AuditContent, AuditEntry
from tests import provider_stand_ins as kinds
from tests.provider_stand_ins import ANSWER, KEY, MODEL, QUESTION

PAGE, NEW = "/admin/language_model/connection/", "/admin/language_model/connection/new/"
HELLO = [{"role": "user", "content": "Reply with the one word: ready"}]


@pytest.fixture
def people(cast, signed_in):
    administrator = User.objects.create(username="it")
    RoleGrant.objects.create(user=administrator, role=Role.ADMINISTRATOR)
    return SimpleNamespace(it=signed_in(administrator), hr=signed_in(cast.hr.user))


def first_step(browser, fake, **typed):
    return browser.post(NEW, {"provider": fake.provider, "address": fake.typed_address, "api_key": KEY, **typed})


def second_step(browser, page, model=MODEL):
    [form] = [form for form in html.fromstring(page.text).forms if "sealed" in form.fields]
    return browser.post(NEW, {**dict(form.form_values()), "model": model})


def save(browser, fake, **typed):
    assert second_step(browser, first_step(browser, fake, **typed)).url == PAGE
    return Connection.objects.get(status="waiting")


def press(browser, action, row):
    return browser.post(PAGE, {"action": action, "connection": row.pk}, follow=True).text


def connect(people, fake):
    press(people.hr, "switch", row := save(people.it, fake))
    return row


def errors(page):
    return [item.text_content() for item in html.fromstring(page.text).find_class("errorlist")]


def events():
    return list(AuditEntry.objects.filter(event__startswith="model.").order_by("pk").values_list("event", flat=True))


def test_a_model_answers_once_hr_has_confirmed_its_address_and_until_it_is_removed(people, stand_in, cast):
    assert "Connect a model" in people.it.get("/admin/").text
    row = save(people.it, stand_in(kinds.Anthropic))
    assert "must confirm a new address" in press(people.it, "switch", row)
    assert ask(cast.employee.user, QUESTION).reasoner == "builtin"
    assert "A language model waits for you" in people.hr.get("/admin/").text
    press(people.hr, "switch", row)
    assert ask(cast.employee.user, QUESTION).reasoner == "model"
    assert "Connect a model" not in people.it.get("/admin/").text
    press(people.it, "remove", row)
    assert ask(cast.employee.user, QUESTION).reasoner == "builtin"
    assert events() == ["model.saved", "model.address_confirmed", "model.switched", "model.removed"]


def test_the_listed_chat_models_are_offered_newest_first(people, stand_in):
    page = first_step(people.it, stand_in(kinds.OpenAI))
    assert html.fromstring(page.text).xpath("//select[@name='model']/option/@value") == [MODEL, "orchid-1"]


def test_at_a_confirmed_address_an_administrator_keeps_the_key_and_switches_alone(people, stand_in):
    connect(people, fake := stand_in(kinds.OpenAI))
    press(people.it, "switch", row := save(people.it, fake, api_key=""))
    assert list(Connection.objects.values_list("pk", "status", "key")) == [(row.pk, "active", KEY)]


def test_the_key_is_on_no_page_and_in_no_table(people, stand_in):
    fake = stand_in(kinds.OpenAI)
    pages = [first_step(people.it, fake), first_step(people.it, fake, provider="?")]
    [form] = [form for form in html.fromstring(people.it.get(NEW).text).forms if "api_key" in form.fields]
    connect(people, fake)
    stale = first_step(people.it, fake, version_shown=form.fields["version_shown"])
    assert stale.status_code == 409
    assert not any(KEY in page.text for page in (*pages, stale, people.it.get(PAGE), people.it.get(NEW)))
    with database.cursor() as cursor:
        for table in database.introspection.django_table_names():
            cursor.execute(f'SELECT * FROM "{table}"')
            assert KEY not in repr(cursor.fetchall()), table
    assert AuditContent.objects.filter(entry__event="model.saved").exists()


@pytest.mark.parametrize("address", ["http://models.test:8001", "http://models.test:8000/other"])
def test_a_stored_key_or_one_from_the_environment_never_goes_to_a_changed_address(
    people, stand_in, monkeypatch, address
):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    connect(people, fake := stand_in(kinds.Compatible))
    fake.requests.clear()
    first_step(people.it, fake, address=address, api_key="")
    [request] = fake.requests
    assert KEY not in str(request.headers.raw)
    assert errors(first_step(people.it, fake, provider="gemini", api_key="")) and len(fake.requests) == 1


def test_a_redirect_is_not_followed(people, stand_in):
    class Moved(kinds.Compatible):
        def __call__(self, request):
            self.requests.append(request)
            return httpx2.Response(307, headers={"Location": "http://elsewhere.test/v1/models"})

    fake = stand_in(Moved)
    assert "redirected" in errors(first_step(people.it, fake))[0] and len(fake.requests) == 1


@pytest.mark.parametrize(
    ("kind", "reason"),
    [
        (kinds.OpenAI, "(HTTP 401): “Incorrect API key provided: [key].”"),
        (kinds.Azure, "(HTTP 401): “Access denied due to invalid subscription key or wrong API endpoint.”"),
        (kinds.Anthropic, "(HTTP 401): “invalid x-api-key”"),
        (kinds.Gemini, "(HTTP 400): “API key not valid.”"),
    ],
)
def test_a_wrong_key_gives_the_providers_reason_and_saves_nothing(people, stand_in, kind, reason):
    page = first_step(people.it, stand_in(kind), api_key="sk-wrong-wrong")
    assert errors(page) == [f"The model server did not accept the key or token {reason}"]
    assert not Connection.objects.exists()


def test_a_wrong_address_or_model_saves_nothing_and_leaves_the_model_in_use_alone(people, stand_in):
    row = connect(people, fake := stand_in(kinds.Azure))
    page = second_step(people.it, first_step(people.it, fake), model="orchid-9")
    assert errors(page)[0].endswith("(HTTP 404): “The model `orchid-9` does not exist.”")
    assert "(HTTP 404)" in errors(first_step(people.it, fake, address="https://other.openai.azure.com"))[0]
    assert list(Connection.objects.all()) == [row] and client.complete(HELLO, []).text == "ready"


def test_the_second_step_works_only_for_a_while_and_for_its_own_user(people, stand_in, cast):
    RoleGrant.objects.create(user=cast.hr.user, role=Role.ADMINISTRATOR)
    page = first_step(people.it, stand_in(kinds.OpenAI))
    assert second_step(people.hr, page).url == NEW
    page = first_step(people.it, stand_in(kinds.OpenAI))
    with time_machine.travel(timezone.now() + timedelta(minutes=31)):
        assert second_step(people.it, page).url == NEW
    assert not Connection.objects.exists()


@pytest.mark.parametrize(
    ("provider", "typed"),
    [
        ("own", "http://unlisted.test"),
        ("own", "http://models.test.evil.test"),
        ("own", "http://models.test@evil.test"),
        ("own", "http://evil.test\\@models.test"),
        ("own", "http://models.test:99999"),
        ("own", "ftp://models.test"),
        ("own", "https://acme.openai.azure.com"),
        ("azure", "http://acme.openai.azure.com"),
        ("azure", "https://acme.openai.azure.com.evil.test"),
        ("azure", ""),
    ],
)
def test_an_address_that_is_not_allowed_is_refused(settings, provider, typed):
    settings.MODEL_HOSTS = ["models.test"]
    with pytest.raises(Refusal):
        addresses.checked(provider, typed)


@given(st.integers(0, 40), st.text("@/\\:#?.%[] \nax1", max_size=4))
def test_whatever_passes_has_the_allowed_host_for_the_http_library_too(position, damage):
    typed = "https://acme.openai.azure.com/openai/v1"
    try:
        address = addresses.checked("azure", typed[:position] + damage + typed[position:])
    except Refusal:
        return
    assert httpx2.URL(address).host.endswith(".openai.azure.com")


def test_nothing_is_sent_once_the_host_is_taken_off_the_list_or_the_key_is_unreadable(people, stand_in, settings):
    connect(people, fake := stand_in(kinds.Compatible))
    fake.requests.clear()
    settings.MODEL_HOSTS = []
    with pytest.raises(ModelFailure, match="no longer in HRASSIST_MODEL_HOSTS"):
        client.complete(HELLO, [])
    settings.SECRET_KEY, settings.PREVIOUS_SECRET_KEYS = "another", []
    with pytest.raises(ModelFailure, match="another secret key"):
        client.ask(in_use.server(), HELLO, [])
    assert not fake.requests


def test_environment_variables_win(people, stand_in, settings):
    connect(people, fake := stand_in(kinds.OpenAI))
    row, settings.MODEL = save(people.it, fake), "from-the-environment"
    assert in_use.server().model == "from-the-environment"
    assert "environment variables win" in press(people.hr, "switch", row)
    assert people.it.get(NEW).url == PAGE


def test_rejections_in_a_row_are_an_outage_whose_reason_only_hr_reads_until_a_test_passes(people, stand_in):
    row = connect(people, fake := stand_in(kinds.Anthropic))
    fake.outage = (400, "This organization has been disabled.")
    for _ in range(4):
        with pytest.raises(ModelFailure) as raised:
            client.complete(HELLO, [])
    assert "was not asked" in str(raised.value) and "disabled" not in str(raised.value)
    for browser in (people.hr, people.it):
        home = browser.get("/admin/").text
        assert "is not answering" in home and ("has been disabled" in home) == (browser is people.hr)
    assert "has been disabled" in press(people.it, "test", row)
    fake.outage = None
    assert "passed the test" in press(people.it, "test", row)
    assert "is not answering" not in people.hr.get("/admin/").text


def test_hr_replays_reviewed_answers_on_a_model_before_switching(people, stand_in, cast):
    Review.objects.update_or_create(run=ask(cast.employee.user, QUESTION), defaults={"verdict": "right"})
    row = save(people.it, fake := stand_in(kinds.Gemini))
    [link] = html.fromstring(people.hr.get(PAGE).text).xpath("//a[contains(@href, '?connection=')]/@href")
    assert people.it.post(link).status_code == 403
    people.hr.post(link)
    replays.work_for_a_while((replay := Replay.objects.get()).pk)
    assert replay.comparisons.get().after["answer"] == ANSWER and in_use.server() is None
    assert "I multiply." in str(fake.bodies[-1]) and not fake.refusals
    people.hr.post(link)
    press(people.hr, "remove", row)
    replays.work_for_a_while(Replay.objects.first().pk)
    assert "has been removed" in Replay.objects.first().note
