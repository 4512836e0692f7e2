"""Hundreds of tests index the same small handbooks, so the real models' outputs are kept within one test process."""

from functools import lru_cache

import pytest

from hrassist.ml.encoders.runtime import Encoder

_remembered = lru_cache(maxsize=4096)(Encoder.run)


@pytest.fixture(autouse=True)
def remembered_encoders(request, monkeypatch):
    # The encoders' own tests compare one call with another.
    if request.path.parent.name != "encoders":
        monkeypatch.setattr(Encoder, "run", lambda self, ids, types: _remembered(self, tuple(ids), tuple(types)).copy())
