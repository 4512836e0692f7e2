import tomllib

import pytest

from hrassist.intake.demo.loading import DATA
from policies.service_links import services


@pytest.fixture
def listed(cast):
    """The demo company's services, by name."""
    entries = tomllib.loads((DATA / "services.toml").read_text())["services"]
    return {entry["name"]: services.add_service(actor=cast.hr.user, **entry) for entry in entries}
