import tomllib
from pathlib import Path

import pytest

from policies.service_links import services


@pytest.fixture
def listed(cast):
    """A company's services, by name."""
    entries = tomllib.loads(Path(__file__).with_name("services.toml").read_text())["services"]
    return {entry["name"]: services.add_service(actor=cast.hr.user, **entry) for entry in entries}
