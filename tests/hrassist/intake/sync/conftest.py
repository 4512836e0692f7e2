import os
import time
from itertools import count

import pytest
from django.test import Client

from hrassist.intake.sync.models import Source


@pytest.fixture
def inbox(tmp_path, settings):
    (folder := tmp_path / "inbox").mkdir()
    settings.SYNC_ROOTS = [str(folder)]
    return folder


@pytest.fixture
def source(db, inbox):
    return Source.objects.create(name="Nightly", root=str(inbox), lists_everyone=True)


@pytest.fixture
def deliver(inbox):
    """Write a file that finished arriving a while ago, and later than the one before."""
    times = count(int(time.time()) - 5000)

    def deliver(text, name="staff.csv"):
        (inbox / name).write_text(text)
        os.utime(inbox / name, (moment := next(times), moment))

    return deliver


@pytest.fixture
def hr(cast):
    client = Client()
    client.force_login(cast.hr.user)
    return client
