"""Which of the services that a person may use they are asking for."""

from hrassist.employees.access import Viewer
from policies.search import wordings
from policies.service_links.models import Service

# From these odds a service is named to a caller that can offer no choices.
LIKELY = 0.25
# From these odds a request is one of HR's own wordings, which counts even where it does not read as an errand.
OWN_WORDING = 0.85


def ranked(viewer: Viewer, request: str) -> list[tuple[Service, float]]:
    """With their odds, best first. The audience is read afresh each time, as people move."""
    services = list(Service.objects.applying_to(viewer))
    things = [wordings.Thing(tuple(service.phrases), service.description) for service in services]
    worded = wordings.odds(request, [wordings.Thing(thing.wordings) for thing in things])
    odds = map(max, wordings.odds(request, things, "service"), (own * (own >= OWN_WORDING) for own in worded))
    return sorted(zip(services, wordings.exclusive(list(odds)), strict=True), key=lambda pair: -pair[1])


def best(viewer: Viewer, request: str) -> Service | None:
    return next((service for service, odds in ranked(viewer, request) if odds >= LIKELY), None)
