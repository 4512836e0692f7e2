import io
import json
import sys
import zipfile
from pathlib import Path

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.urls import reverse
from PIL import Image

from agents.channels.teams.platform import package
from hrassist.config import teams
from hrassist.errors import Refusal
from tests.processes import HRASSIST, installation
from tests.teams.microsoft import APP_ID, SECRET, TENANT_ID

VARIABLES = dict(zip(teams.NAMES, [APP_ID, SECRET, TENANT_ID], strict=True))


@pytest.fixture
def admin_page(cast, signed_in):
    client = signed_in(cast.hr.user)
    return lambda path="": client.get(reverse("admin:messaging_options_changelist") + path, follow=True)


def test_the_page_says_that_teams_is_connected(microsoft, admin_page):
    page = admin_page().text
    assert f"Tenant {TENANT_ID}" in page and "/channels/teams/" in page and SECRET not in page


@pytest.mark.parametrize(
    ("name", "problem"), [("TEAMS_APP_SECRET", "Invalid client secret"), ("TEAMS_TENANT_ID", "know the tenant id")]
)
def test_the_page_names_what_microsoft_refuses(microsoft, admin_page, settings, name, problem):
    setattr(settings, name, "11111111-2222-4333-8444-555555555555")
    page = admin_page().text
    assert "Not connected" in page and problem in page


def test_the_package_holds_the_manifest_and_both_icons(microsoft, admin_page, settings):
    settings.PUBLIC_URL = "https://hr.example.com"
    archive = zipfile.ZipFile(io.BytesIO(admin_page("app/?platform=teams").content))
    manifest = json.loads(archive.read("manifest.json"))
    assert manifest["id"] == manifest["bots"][0]["botId"] == APP_ID
    assert manifest["developer"]["privacyUrl"] == "https://hr.example.com/privacy/"
    color, outline = (Image.open(archive.open(manifest["icons"][name])) for name in ("color", "outline"))
    assert (color.size, outline.size) == ((192, 192), (32, 32))
    assert {pixel[:3] for _, pixel in outline.getcolors() if pixel[3]} == {(255, 255, 255)}


def test_the_package_says_what_it_still_needs(admin_page, settings):
    assert "set the three HRASSIST_TEAMS variables" in admin_page("app/?platform=teams").text
    settings.TEAMS_APP_ID = APP_ID
    with pytest.raises(Refusal, match="HRASSIST_PUBLIC_URL"):
        package()


@pytest.mark.parametrize(("name", "value"), [(teams.APP_SECRET, ""), (teams.TENANT_ID, "common"), (teams.APP_ID, "x")])
def test_a_missing_or_bad_variable_is_named(monkeypatch, name, value):
    for each in (VARIABLES | {name: value}).items():
        monkeypatch.setenv(*each)
    with pytest.raises(ImproperlyConfigured, match=name):
        teams.registration()


def test_without_the_sdk_the_product_runs_unless_teams_is_configured():
    without_sdk = "import sys; sys.modules['microsoft_teams'] = None; from hrassist.cli import main; main()"
    with installation([sys.executable, "-c", without_sdk], PYTHONPATH=str(Path(HRASSIST[1]).parent)) as site:
        assert site.run("check").returncode == 0
        refused = site.run("serve", "--port", site.port, **VARIABLES)
    assert refused.returncode and "extra `teams`" in refused.stderr
