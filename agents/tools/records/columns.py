"""Which fields a question names."""

from agents.tools.phrases import Phrases
from hrassist.employees.fields import Kind, fields
from hrassist.employees.linking import Mention


def fields_in(mentions: list[Mention]) -> list[str]:
    known = fields()
    keys = [mention.name for mention in mentions if mention.kind == "field"]
    if not any(known[key].kind == Kind.LEAVE for key in keys) and any(m.means("leave") for m in mentions):
        is_balance_of_other = bool(keys) and all(m.text.lower() == "balance" for m in mentions if m.means("leave"))
        keys += [] if is_balance_of_other else [key for key, item in known.items() if item.kind == Kind.LEAVE]
    if any(known[key].kind == Kind.LEAVE for key in keys):  # "Paid days", "leave I have earned"
        verbs = {m.name for m in mentions if m.name == "pay" and m.text.lower().startswith(("paid", "earn", "mak"))}
        keys = [key for key in keys if key not in verbs]
    return list(dict.fromkeys(keys))


def take_fields(phrases: Phrases) -> list[str]:
    found = [mention for mention in phrases if mention.kind == "field" or mention.means("leave")]
    phrases.take(*found)
    return fields_in(found)
