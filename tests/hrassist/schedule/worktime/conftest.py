import pytest

from hrassist.schedule.worktime import services
from hrassist.schedule.worktime.models import Location


@pytest.fixture
def leeds(cast):
    services.find_locations()
    location = Location.objects.get(key="leeds")
    services.set_up(location, country="GB", subdivision="ENG", actor=cast.hr.user)
    return location
