"""Trying a server, with prompts that hold no company data. Import it late: it loads the SDK."""

from collections.abc import Iterator
from contextlib import contextmanager

from hrassist.errors import Refusal
from hrassist.language_model import in_use
from hrassist.ml.llm import breaker, listing, probing
from hrassist.ml.llm.client import CallFailure
from hrassist.ml.llm.servers import Provider, Server


def models_of(server: Server) -> dict[str, str]:
    with _explained():
        listed = listing.models(server)
    # Azure lists what could be deployed, and a request names a deployment. The list only shows that the key works.
    return {} if server.provider == Provider.AZURE else listed


def tested(server: Server) -> Server:
    """The server with its dialect. Raises a Refusal with the provider's reason."""
    with _explained():
        server = probing.with_tools(probing.with_connection(server))
        if server.provider == Provider.OWN:
            probing.check_context_size(server)
    return server


def test_again(server: Server) -> None:
    """For the model in use. Passing ends an outage."""
    in_use.remember(tested(server))
    breaker.record(server, None)


def find_dialect(server: Server) -> None:
    """For the model in the environment. While its server cannot be used, nothing is stored and HR sees why."""
    try:
        server = probing.with_connection(server)
        server = probing.with_tools(server)
    except CallFailure as failure:
        if failure.is_outage or server.dialect is None:
            breaker.record(server, failure.fault)
            return
    in_use.remember(server)
    breaker.record(server, None)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except CallFailure as failure:
        raise Refusal(failure.fault.explained) from None
