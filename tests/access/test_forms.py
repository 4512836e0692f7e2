"""Every form on every page, filled in and sent as a browser would: twice, and from a page that has gone stale."""

from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from urllib.parse import urljoin

import pytest
from django.apps import apps
from django.db import connection, transaction
from django.test import Client
from lxml import html

from hrassist.models import Lease
from hrassist.system.audit.models import AuditEntry
from tests.access.rules import RULES
from tests.access.test_walk import rows  # noqa: F401
from tests.access.world import every_route

TYPED = {"date": "2031-03-04", "number": "30", "email": "someone@example.com", "password": "a long enough password"}
TEXT_TYPES = ("text", "search", None)


@dataclass
class Form:
    page: str
    action: str
    element: html.FormElement

    def buttons(self):
        return [each for each in self.element.iter("button") if each.get("type", "submit") == "submit"]

    def fields(self):
        return [each for each in self.element.inputs if each.name and each.get("type") not in ("hidden", "file")]

    def shown(self):
        names = {field.name for field in self.fields()}
        return [(name, value) for name, value in self.element.form_values() if name in names]

    def fill_in_the_blanks(self):
        for field in self.fields():
            if field.get("required") is not None and field.tag != "select" and not field.value:
                field.value = TYPED.get(field.get("type"), "Some typed words")

    def edit(self, field):
        if field.tag == "select":
            field.value = next((each for each in field.value_options if each and each != field.value), field.value)
        elif field.get("type") in ("checkbox", "radio"):
            field.checked = not field.checked
        elif field.tag == "textarea" or field.get("type") in TEXT_TYPES:
            field.value = f"{field.value or ''} edited".strip()
        elif field.get("type") in TYPED:
            field.value = TYPED[field.get("type")]

    def send(self, client, button):
        values = {}
        pressed = [(button.get("name"), button.get("value", ""))] if button.get("name") else []
        for name, value in [*self.element.form_values(), *pressed]:
            values.setdefault(name, []).append(value or "")
        response = client.post(urljoin(self.page, button.get("formaction") or self.action), values)
        response.getvalue()
        return response


def forms_on(client, url):
    response = client.get(url)
    if response.status_code != 200 or response.streaming or b"<form" not in response.content:
        return []
    found = [each for each in html.fromstring(response.text).forms if each.method == "POST"]
    return [Form(url, urljoin(url, each.action or ""), each) for each in found]


def browser(user):
    client = Client(enforce_csrf_checks=True)
    if user:
        client.force_login(user)
    return client


def everything_stored():
    """Without the audit trail, which also records each reading of a page."""
    models = [model for model in apps.get_models() if not model._meta.proxy and model is not Lease]
    tables = [model._meta.db_table for model in models if model._meta.app_label != AuditEntry._meta.app_label]
    with connection.cursor() as cursor:
        return {table: sorted(map(repr, cursor.execute(f'SELECT * FROM "{table}"').fetchall())) for table in tables}


@pytest.fixture
def every_form(rows, administrator):  # noqa: F811
    """Each form once, with a browser that has its page open."""
    found = {}
    for user in (None, rows.user, administrator):
        client = browser(user)
        for route in every_route():
            if route.key.startswith("api") or (route.key.startswith("admin") and user != administrator):
                continue
            for form in forms_on(client, rows.url(route, RULES[route.key])):
                names = [each.get("name") for each in (*form.fields(), *form.buttons())]
                found.setdefault((form.action, *names), (deepcopy(client.cookies), form))
    return list(found.values())


@contextmanager
def trial(cookies):
    """Whatever this browser does is taken back afterwards."""
    client = browser(None)
    client.cookies = deepcopy(cookies)
    with transaction.atomic():
        yield client
        transaction.set_rollback(True)


def test_no_form_does_anything_a_second_time(every_form):
    faults, redirected = [], 0
    for cookies, form in every_form:
        form.fill_in_the_blanks()
        for button in form.buttons():
            with trial(cookies) as client:
                first, after_one = form.send(client, button), everything_stored()
                second, after_two = form.send(client, button), everything_stored()
            name = f"“{button.text_content().strip()}” on {form.page}"
            redirected += first.status_code == 302
            # Each wrong password or code counts, however it was sent.
            if tables := {table for table in after_two if after_two[table] != after_one[table]} - {"accounts_attempts"}:
                faults.append(f"{name} changes {tables} again: redirect, or mark its page `shown_once`")
            if (second.status_code, second.get("Location")) != (first.status_code, first.get("Location")):
                faults.append(f"{name} answers {first.status_code}, then {second.status_code}")
            if first.status_code == 403 or b"while you had the page open" in getattr(first, "content", b""):
                faults.append(f"{name} is refused although its page is fresh")
    assert not faults, "\n".join(faults)
    assert redirected > 40


def test_no_form_saves_over_a_change_that_its_page_did_not_show(every_form):
    faults, refused = [], set()
    for cookies, stale in every_form:
        shown = stale.shown()
        stale.fill_in_the_blanks()
        # One field of each kind, since a kind is usually stored in one way.
        kinds = {(field.tag, field.get("type")): number for number, field in enumerate(stale.fields())}
        for number in kinds.values():
            fresh = deepcopy(stale)
            fresh.edit(fresh.fields()[number])
            with trial(cookies) as client:
                if fresh.shown() == stale.shown() or fresh.send(client, fresh.buttons()[0]).status_code != 302:
                    continue
                now = [each.shown() for each in forms_on(client, stale.page) if each.action == stale.action]
                if shown in now or not now:
                    continue
                before = everything_stored()
                if stale.send(client, stale.buttons()[0]).status_code == 409 and everything_stored() == before:
                    refused.add(stale.page)
                else:
                    faults.append(f"{stale.page} saves over `{fresh.fields()[number].name}`: see `stored_values`")
    assert not faults, "\n".join(faults)
    assert {"/admin/company/profile/", "/admin/company/switch/pay/"} <= refused
    assert len(refused) >= 8, refused
