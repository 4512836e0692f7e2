"""After a restore, a conversation that has since become confidential, or was kept from someone, stays closed.

Neither can be undone, so the difference alone shows what happened.
"""

from collections import Counter

from django.db.models import Q

from agents.models import Conversation
from agents.oversight.cases import owners
from agents.oversight.cases.models import Case
from hrassist.accounts.models import User
from hrassist.backup.earlier import Earlier, Repetition
from hrassist.system.audit import services as audit

EXCLUSIONS = (Case.kept_from.through, Case.excluded.through)


def _repeat(earlier: Earlier) -> Counter[str]:
    """Returns no counts, since the operator must not learn of a confidential matter."""
    changed: set[Case] = set()
    for row in earlier.rows(Conversation):
        for conversation in Conversation.objects.filter(pk=row["id"], is_confidential=False):
            conversation.is_confidential, conversation.released_at = True, row.get("released_at")
            conversation.save(update_fields=["is_confidential", "released_at"])
            audit.record(
                "conversation.made_confidential", actor=None, subject=conversation, asker=str(conversation.user)
            )
            changed.update(conversation.cases.all())
    for exclusion in EXCLUSIONS:
        for row in earlier.rows(exclusion):
            case = Case.objects.filter(pk=row["case_id"]).first()
            person = User.objects.filter(pk=row["user_id"]).first()
            if case and person and exclusion._default_manager.get_or_create(case=case, user=person)[1]:
                changed.add(case)
    for case in changed:
        owners.keep_owned(case)
    return Counter()


REPETITION = Repetition({Conversation: Q(is_confidential=True), **dict.fromkeys(EXCLUSIONS, Q())}, _repeat)
