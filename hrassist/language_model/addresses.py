"""Where a page may send requests: to the known providers, and to the hosts that the operator lists."""

import re

from django.conf import settings
from django.utils.http import is_same_domain
from django.utils.translation import gettext as _

from hrassist.config.env import HOST
from hrassist.errors import Refusal
from hrassist.language_model.models import MAX_ADDRESS_CHARACTERS
from hrassist.ml.llm.servers import ADDRESSES, AZURE_V1, Provider

AZURE_HOSTS = (".openai.azure.com", ".services.ai.azure.com", ".cognitiveservices.azure.com")
# Narrower than a URL may be, so that no parser can see another host in it than we do.
_ADDRESS = re.compile(rf"(https?)://({HOST})(:[1-9]\d{{0,4}})?((?:/[\w.~-]*)*)", re.IGNORECASE | re.ASCII)


def checked(provider: str, typed: str) -> str:
    """The API's address in its one spelling, if it is allowed. A provider with a fixed address ignores `typed`."""
    if provider in ADDRESSES:
        return ADDRESSES[provider]
    # Azure's portal shows a deployment's address with a query.
    typed = (typed.partition("?")[0] if provider == Provider.AZURE else typed).strip()
    match = _ADDRESS.fullmatch(typed) if len(typed) <= MAX_ADDRESS_CHARACTERS - len(AZURE_V1) else None
    if not match or int((match[3] or ":1")[1:]) > 65535:
        raise Refusal(_("That is not a server’s address. Give the whole of it, starting with https:// or http://."))
    scheme, host, port = match[1].lower(), match[2].lower(), match[3] or ""
    is_azure = provider == Provider.AZURE and scheme == "https" and not port and host.endswith(AZURE_HOSTS)
    if not is_azure and not any(is_same_domain(host, allowed) for allowed in settings.MODEL_HOSTS):
        raise Refusal(_("%s is not an allowed host. Whoever runs HR Assist can add it to HRASSIST_MODEL_HOSTS.") % host)
    path = AZURE_V1 if provider == Provider.AZURE else match[4].rstrip("/") or "/v1"
    return f"{scheme}://{host}{port}{path}"
