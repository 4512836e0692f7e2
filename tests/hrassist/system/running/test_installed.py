"""What an installed copy must do. INSTALLED_HRASSIST names its script; without that, the checkout is tested."""

import os
import re

import pytest

from tests.processes import installation


@pytest.fixture(scope="module")
def copy(request):
    if script := os.environ.get("INSTALLED_HRASSIST"):
        with installation([script], is_new=True, PYTHONPATH="") as installed:
            installed.serve("--demo")
            yield installed
    else:
        yield request.getfixturevalue("site")


def test_the_demo_answers_a_question(copy):
    run = copy.ask("L1014", "how many annual leave days have I got left?")
    assert run["outcome"] == "answered"
    assert "18" in run["answer"]


def test_the_demo_policies_are_searchable(copy):
    assert "leave" in copy.api("L1014", "policies/search/?q=parental+leave")["results"][0]["passage"].lower()


def test_the_sign_in_page_offers_the_demo_people_and_its_styles_load(copy):
    status, page = copy.request("/")
    assert status == 200
    assert "Maya Okafor" in page
    files = re.findall(r'(?:href|src)="(/static/[^"]+)"', page)
    assert any(".css" in path for path in files)
    for path in [*files, "/static/unfold/css/styles.css"]:
        assert copy.request(path)[0] == 200, path
