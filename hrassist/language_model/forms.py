"""The two steps of connecting a model. Nothing is stored between them: the second form holds the first, encrypted."""

import json
from dataclasses import replace
from datetime import timedelta
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from hrassist.accounts.models import User
from hrassist.errors import Refusal
from hrassist.language_model import addresses
from hrassist.language_model.models import MAX_ADDRESS_CHARACTERS
from hrassist.ml.llm.servers import Provider, Server
from hrassist.system import encryption

TIME_TO_CHOOSE = timedelta(minutes=30)


class ServerForm(forms.Form):
    provider = forms.ChoiceField(label=_("Provider"), choices=Provider.choices)
    address = forms.CharField(
        label=_("Address"),
        max_length=MAX_ADDRESS_CHARACTERS,
        required=False,
        widget=forms.TextInput({"class": "hr-wide", "spellcheck": "false"}),
        help_text=_(
            "For Azure, the resource’s endpoint. For Ollama, vLLM or llama.cpp, an address such as"
            " http://127.0.0.1:11434, whose host is in HRASSIST_MODEL_HOSTS."
        ),
    )
    api_key = forms.CharField(
        label=_("Key"),
        max_length=2000,
        required=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text=_(
            "It is stored encrypted and never shown again. Leave it empty to keep the key of an address"
            " that is saved already, or if your own server needs none."
        ),
    )


class ModelChoiceForm(forms.Form):
    sealed = forms.CharField(widget=forms.HiddenInput)

    def __init__(self, sealed: str, user: User, data: Any = None) -> None:
        """Raises a Refusal unless `seal` made `sealed` for this user, a short while ago."""
        super().__init__(data, initial={"sealed": sealed})
        opened = json.loads(encryption.unseal(sealed, f"model {user.pk}", TIME_TO_CHOOSE) or "null")
        if opened is None:
            raise Refusal(_("This page was open for too long. Paste the key again."))
        provider, address, key, listed = opened
        self.server = Server(provider, addresses.checked(provider, address), key=key)
        if listed:
            choices = [(name, _("%s (shuts down on %s)") % (name, end) if end else name) for name, end in listed]
            self.fields["model"] = forms.ChoiceField(label=_("Model"), choices=choices)
        else:
            label = _("Deployment name") if provider == Provider.AZURE else _("Model")
            self.fields["model"] = forms.RegexField(r"^[ -~]+\Z", label=label, max_length=200, strip=True)

    @property
    def chosen(self) -> Server:
        return replace(self.server, model=self.cleaned_data["model"])


def seal(server: Server, listed: dict[str, str], user: User) -> str:
    text = json.dumps([server.provider, server.address, server.key, list(listed.items())])
    return encryption.seal(text, f"model {user.pk}")
