"""What an employee types for HR outside the chat is screened as the chat is."""

from django.utils.translation import gettext as _

from agents.oversight.cases import services
from agents.oversight.cases.models import Case, Message
from agents.oversight.sensitive import recognition, reply
from hrassist.accounts.models import User
from hrassist.text import sentences


def write_to_hr(case: Case, text: str, *, actor: User, key: str = "") -> tuple[Message, str]:
    """The reporter's reply, and what to tell them if it is a sensitive matter, which makes the case confidential.

    Call it outside a transaction, since the screen can be slow.
    """
    text = services.clean(text, key)
    if (concern := recognition.recognise(text)) is None:
        return services.store_reply(case, text, actor=actor, key=key, disclosures=()), ""
    # By the sentence, so that thanking a handler beside a disclosure does not make it about them.
    found = [sentence for sentence in sentences.split_message(text) if recognition.recognise(sentence)]
    sent = services.store_reply(case, text, actor=actor, key=key, disclosures=found or [text])
    moved = _("This reads like a sensitive matter, so only confidential HR can read this case.")
    return sent, f"{moved} {reply.plain_help(concern)}"


def help_for(text: str) -> str:
    """Whom to turn to, if the text discloses a sensitive matter. Otherwise empty."""
    concern = recognition.recognise(text)
    return reply.plain_help(concern) if concern else ""
