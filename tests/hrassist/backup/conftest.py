import json
from datetime import UTC, datetime
from decimal import Decimal

import numpy as np
import pytest
from django.apps import apps
from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection

from agents.models import Step
from agents.oversight.gaps.models import Unanswered
from hrassist.backup import files
from hrassist.employees.models import Employee
from hrassist.models import DemoLoad
from hrassist.system.audit import chain
from policies.models import Embedding
from tests.hrassist.access.privacy.conftest import planted  # noqa: F401

MOMENT = datetime(2021, 3, 4, 5, 6, 7, 891, UTC)


@pytest.fixture(autouse=True)
def own_folder(transactional_db, settings, tmp_path):
    settings.DATA_DIR = tmp_path / "data"
    settings.MEDIA_ROOT = settings.DATA_DIR / "files"
    settings.DATA_DIR.mkdir()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "monday.zip"


@pytest.fixture
def populated(planted):  # noqa: F811
    """Rows in nearly every table, among them the values that a careless copy changes."""
    vector = np.random.default_rng(1).normal(size=384) * np.logspace(-8, 3, 384)
    Embedding.objects.create(model="m", dimensions=384, digest="a", window=0, vector=vector)
    Unanswered.objects.update(vector=bytes(range(256)))
    Employee.objects.filter(employee_id="E1").update(pay=Decimal("99999999999.9999"), extra={"zz": "1", "a": "2"})
    DemoLoad.objects.create(digests=[])
    DemoLoad.objects.update(loaded_at=MOMENT)
    Step.objects.create(
        run=planted.run,
        number=2,
        thought="Tab\t, line\r\n, \\N, 100%s, \u2028 and 🌴",
        data={"large": 1e22, "small": 1e-7, "none": None},
        cost=Decimal("0.00000001"),
        created_at=MOMENT,
    )
    default_storage.save("policies/Überstunden.md", ContentFile(b"# Overtime"))
    chain.seal()
    return planted


def contents():
    """Every row, read through today's models, and every file."""
    found = {}
    for model in apps.get_models(include_auto_created=True):
        rows = model._base_manager.values_list()
        found[model._meta.db_table] = sorted(json.dumps(row, default=_exactly, sort_keys=True) for row in rows)
    found["tables"] = sorted(connection.introspection.table_names())
    found["files"] = {name: (settings.MEDIA_ROOT / name).read_bytes() for name in files.stored()}
    return found


def _exactly(value):
    return value.tobytes().hex() if isinstance(value, np.ndarray | memoryview) else repr(value)
