import pytest

from hrassist.errors import Refusal
from hrassist.system.running import keys
from tests.processes import needs_postgresql


@needs_postgresql
def test_a_different_secret_key_is_refused_until_every_other_process_has_stopped(transactional_db, settings):
    with keys.agreed():
        with keys.agreed():
            keys.refuse_a_different_key()
        settings.SECRET_KEY = "generated on another machine"
        with pytest.raises(Refusal, match="same HRASSIST_SECRET_KEY"), keys.agreed():
            pass
    with keys.agreed():
        keys.refuse_a_different_key()
