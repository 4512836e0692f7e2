"""What a reviewer has given a reason for: one conversation or one search, in one session, for a short while."""

from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac

from agents.models import Run
from agents.oversight.review.masking import Mask, Revealed

MINUTES = 15
SESSION_KEY = "review_passes"


def grant(request: HttpRequest, thing: str) -> None:
    request.session[SESSION_KEY] = {**_current(request), _key(thing): timezone.now().timestamp() + MINUTES * 60}


def give_up(request: HttpRequest, thing: str) -> None:
    request.session[SESSION_KEY] = {key: until for key, until in _current(request).items() if key != _key(thing)}


def holds(request: HttpRequest, thing: str) -> bool:
    return _key(thing) in _current(request)


def to_conversation(run: Run) -> str:
    return f"conversation:{run.conversation_id}"


def to_search(query: str) -> str:
    return f"search:{query.strip()}"


def mask_for(request: HttpRequest, run: Run) -> Mask:
    return Revealed(run) if holds(request, to_conversation(run)) else Mask(run)


def _current(request: HttpRequest) -> dict[str, float]:
    now = timezone.now().timestamp()
    return {key: until for key, until in request.session.get(SESSION_KEY, {}).items() if until > now}


def _key(thing: str) -> str:
    """A digest, so that the session holds no name that was searched for."""
    return salted_hmac(SESSION_KEY, thing, algorithm="sha256").hexdigest()
