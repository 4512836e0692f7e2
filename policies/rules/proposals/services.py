"""Starting, running and recording the model's reading of a version."""

from dataclasses import asdict
from datetime import timedelta
from itertools import islice
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from hrassist.accounts.models import User
from hrassist.celery import queue_after_commit
from hrassist.errors import Refusal
from hrassist.ml.llm import servers
from hrassist.ml.llm.replies import ModelFailure, Spend
from hrassist.system import generations
from hrassist.system.audit.services import record
from policies.models import Document, Rule, RuleDrafting, Version
from policies.rules.proposals import asking, clauses

MAX_CLAUSES = 30
CLAUSES_PER_CALL = 6
MAX_REASONS_SHOWN = 10
# After this long, a request whose worker died can be made again.
STALLED_AFTER = timedelta(hours=1)

Status = RuleDrafting.Status


def newest_version(document: Document) -> Version | None:
    return Version.objects.searchable().filter(document=document).order_by("-pk").first()


def is_busy(drafting: RuleDrafting) -> bool:
    is_recent = drafting.requested_at > timezone.now() - STALLED_AFTER
    return is_recent and drafting.status in (Status.WAITING, Status.RUNNING)


@transaction.atomic
def request(document: Document, *, actor: User | None) -> RuleDrafting:
    """Store the request for drafts. `run` does the work."""
    if actor and not actor.is_hr:
        raise Refusal(_("Only HR can change rules."))
    if not servers.is_connected():
        raise Refusal(_("No language model is connected. Connect one in the admin, or set HRASSIST_MODEL."))
    Document.objects.select_for_update().filter(pk=document.pk).first()
    if (version := newest_version(document)) is None:
        raise Refusal(_("This document has not been indexed yet."))
    drafting, is_new = RuleDrafting.objects.get_or_create(version=version)
    if not is_new and is_busy(drafting):
        raise Refusal(_("The model is already reading this document."))
    drafting.status, drafting.note, drafting.requested_at = Status.WAITING, "", timezone.now()
    drafting.save()
    record("rules.model_asked", actor=actor, subject=document, version=version.pk)
    return drafting


@transaction.atomic
def enqueue(document: Document, *, actor: User) -> None:
    drafting = request(document, actor=actor)
    queue_after_commit("policies.tasks.draft_rules_with_model", drafting.pk)


def run(drafting_id: int) -> None:
    """Safe to deliver twice. A clause that the model has read is not sent again."""
    this = RuleDrafting.objects.filter(pk=drafting_id)
    drafting = this.select_related("version__document").first()
    if drafting is None or not this.filter(status=Status.WAITING).update(status=Status.RUNNING):
        return
    try:
        status, note = _read(drafting)
    except BaseException:
        this.update(status=Status.FAILED, note=_("Drafting stopped unexpectedly. Try again."))
        raise
    this.update(status=status, note=note)


def _read(drafting: RuleDrafting) -> tuple[str, str]:
    read = set(drafting.clauses_read)
    unread = (clause for clause in clauses.without_rule(drafting.version) if clause.key not in read)
    chosen = list(islice(unread, MAX_CLAUSES))
    if not chosen:
        return Status.DONE, _("No clause that looks like a formula is left for the model to read.")
    sent, added, reasons, failure = 0, 0, [], ""
    for start in range(0, len(chosen), CLAUSES_PER_CALL):
        batch = chosen[start : start + CLAUSES_PER_CALL]
        try:
            drafts, dropped, spend = asking.ask(batch)
        except ModelFailure as error:
            failure = str(error)
            _audit("rules.model_failed", drafting, error.spend, cause=failure)
            break
        added += _store(drafting, batch, drafts, dropped, spend)
        sent += len(batch)
        reasons += dropped
    counts = {"sent": sent, "added": added, "dropped": len(reasons)}
    lines = [failure, _("Clauses read: %(sent)d. Drafts added: %(added)d. Proposals dropped: %(dropped)d.") % counts]
    if not failure and next(unread, None):
        lines.append(_("More clauses are left. Ask again to go on."))
    return Status.FAILED if failure else Status.DONE, "\n".join(filter(None, lines + reasons[:MAX_REASONS_SHOWN]))


@transaction.atomic
def _store(
    drafting: RuleDrafting, batch: list[clauses.Clause], drafts: dict[str, Rule], dropped: list[str], spend: Spend
) -> int:
    # It locks a row, so changes to rules take turns.
    generations.advance(generations.POLICIES)
    # While the model read, HR may have written a rule, or replaced or deleted the document.
    version = Version.objects.searchable().filter(pk=drafting.version_id).first()
    free = {clause.key for clause in clauses.without_rule(version)} if version else set()
    rules = Rule.objects.bulk_create(rule for key, rule in drafts.items() if key in free)
    drafting.clauses_read += [clause.key for clause in batch]
    RuleDrafting.objects.filter(pk=drafting.pk).update(clauses_read=drafting.clauses_read)
    _audit(
        "rules.model_drafted",
        drafting,
        spend,
        clauses=[clause.text for clause in batch],
        drafts={rule.pk: rule.expression for rule in rules},
        dropped=dropped,
    )
    return len(rules)


def _audit(event: str, drafting: RuleDrafting, spend: Spend, **details: object) -> None:
    facts: dict[str, Any] = {"version": drafting.version_id, "model": settings.MODEL, **asdict(spend), **details}
    record(event, actor=None, subject=drafting.version.document, **facts)
