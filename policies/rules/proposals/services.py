"""Starting, running and recording the model's reading of a version."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from datetime import timedelta
from functools import partial
from importlib import import_module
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
from policies.models import Chunk, Document, LeaveKindDraft, Rule, RuleDrafting, Version
from policies.rules.proposals import asking, clauses, leave_kinds

CLAUSES_PER_CALL = 6
# Of each kind, for one request by HR.
MAX_CALLS = 5
MAX_REASONS_SHOWN = 10
# After this long, a request whose worker died can be made again.
STALLED_AFTER = timedelta(hours=1)
# Background reading stops at this share of the company's daily tokens, and leaves the rest to employees.
BACKGROUND_SHARE = 0.5
# It then waits this long before it looks again, as it does during an outage.
REST = timedelta(minutes=10)

Status = RuleDrafting.Status


def newest_version(document: Document) -> Version | None:
    return Version.objects.searchable().filter(document=document).order_by("-pk").first()


def is_open_to_all(version: Version) -> bool:
    """Whether it may be sent without HR asking: published, and with no limit on its audience."""
    published = Version.objects.published().filter(pk=version.pk).select_related("document").first()
    return published is not None and published.document.audience.is_everyone


def is_busy(drafting: RuleDrafting) -> bool:
    is_recent = drafting.requested_at > timezone.now() - STALLED_AFTER
    # Background reading can wait until tomorrow, so a request by HR takes its place.
    is_queued = drafting.status == Status.WAITING and not drafting.is_automatic
    return is_recent and (is_queued or drafting.status == Status.RUNNING)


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
    drafting.is_automatic = False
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
    waiting = this.filter(status=Status.WAITING)
    if drafting is None or not waiting.update(status=Status.RUNNING, requested_at=timezone.now()):
        return
    try:
        status, note = _read_in_background(drafting) if drafting.is_automatic else _read_on_request(drafting)
    except BaseException:
        this.update(status=Status.FAILED, note=_("Drafting stopped unexpectedly. Try again."))
        raise
    this.update(status=status, note=note)


@dataclass
class _Tally:
    clauses: int = 0
    added: int = 0
    reasons: list[str] = field(default_factory=list)


_Call = Callable[[_Tally], None]


class _NoTokensLeft(ModelFailure):
    is_outage = True


def _read_on_request(drafting: RuleDrafting) -> tuple[str, str]:
    for_rules, for_leave = _calls_left(drafting)
    if not (for_rules or for_leave):
        return Status.DONE, _("Nothing is left for the model to read.")
    tally, failure = _Tally(), ""
    try:
        for call in for_rules[:MAX_CALLS] + for_leave[:MAX_CALLS]:
            _require_tokens(1)
            call(tally)
    except ModelFailure as error:
        failure = str(error)
        _audit("rules.model_failed", drafting, error.spend, cause=failure)
    counts = {"sent": tally.clauses, "added": tally.added, "dropped": len(tally.reasons)}
    lines = [failure, _("Clauses read: %(sent)d. Drafts added: %(added)d. Proposals dropped: %(dropped)d.") % counts]
    if not failure and (for_rules[MAX_CALLS:] or for_leave[MAX_CALLS:]):
        lines.append(_("More clauses are left. Ask again to go on."))
    lines += tally.reasons[:MAX_REASONS_SHOWN]
    return Status.FAILED if failure else Status.DONE, "\n".join(filter(None, lines))


def _read_in_background(drafting: RuleDrafting) -> tuple[str, str]:
    """One call at a time, so that the audience and the limit are checked before each."""
    if not is_open_to_all(drafting.version):
        return Status.DONE, _("The model stopped reading, because this version is no longer published for everyone.")
    for_rules, for_leave = _calls_left(drafting)
    # The note's first line is rewritten each time, and the reasons after it are kept.
    calls, tally = for_rules + for_leave, _Tally(reasons=drafting.note.splitlines()[1:])
    status = Status.WAITING if calls[1:] else Status.DONE
    try:
        for call in calls[:1]:
            _require_tokens(BACKGROUND_SHARE)
            call(tally)
        rules = Rule.objects.filter(chunk__version=drafting.version, by_model=True).count()
        kinds = LeaveKindDraft.objects.filter(version=drafting.version).count()
        summary = _("Rules drafted: %(rules)d. Kinds of leave drafted: %(kinds)d.") % {"rules": rules, "kinds": kinds}
    except ModelFailure as error:
        status, summary = Status.WAITING if error.is_outage else Status.FAILED, str(error)
        if error.is_outage:
            RuleDrafting.objects.filter(pk=drafting.pk).update(requested_at=timezone.now() + REST)
        else:
            _audit("rules.model_failed", drafting, error.spend, cause=summary)
    return status, "\n".join([summary, *tally.reasons[:MAX_REASONS_SHOWN]])


def _calls_left(drafting: RuleDrafting) -> tuple[list[_Call], list[_Call]]:
    read = set(drafting.clauses_read)
    unread = [clause for clause in clauses.without_rule(drafting.version) if clause.key not in read]
    batches = [unread[start : start + CLAUSES_PER_CALL] for start in range(0, len(unread), CLAUSES_PER_CALL)]
    return (
        [partial(_draft_rules, drafting, batch) for batch in batches],
        [partial(_draft_leave_kinds, drafting, batch) for batch in leave_kinds.unread(drafting.version, read)],
    )


def _require_tokens(share: float) -> None:
    limit = settings.DAILY_TOKENS_PER_COMPANY
    if limit and import_module(settings.METERING).used_by_company() >= limit * share:
        raise _NoTokensLeft(_("Today’s model tokens for drafting are used up."))


def _draft_rules(drafting: RuleDrafting, batch: list[clauses.Clause], tally: _Tally) -> None:
    drafts, dropped, spend = asking.ask(batch)
    tally.added += _store(drafting, batch, drafts, dropped, spend)
    tally.clauses += len(batch)
    tally.reasons += dropped


def _draft_leave_kinds(drafting: RuleDrafting, batch: list[Chunk], tally: _Tally) -> None:
    drafts, dropped, spend = leave_kinds.ask(batch)
    with transaction.atomic():
        # While the model read, HR may have replaced or deleted the document.
        if Version.objects.searchable().filter(pk=drafting.version_id).exists():
            tally.added += sum(map(leave_kinds.store, drafts))
        _mark_read(drafting, [leave_kinds.key_of(chunk) for chunk in batch])
        labels = [draft.label for draft in drafts]
        _audit("leave.model_drafted", drafting, spend, passages=len(batch), drafts=labels, dropped=dropped)
    tally.reasons += dropped


def _mark_read(drafting: RuleDrafting, keys: list[str]) -> None:
    drafting.clauses_read += keys
    RuleDrafting.objects.filter(pk=drafting.pk).update(clauses_read=drafting.clauses_read)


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
    _mark_read(drafting, [clause.key for clause in batch])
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
    """Record a call, and count its tokens against the company's limit."""
    import_module(settings.METERING).count(spend.input_tokens + spend.output_tokens, None)
    model = server.model if (server := servers.current()) else ""
    facts: dict[str, Any] = {"version": drafting.version_id, "model": model, **asdict(spend), **details}
    record(event, actor=None, subject=drafting.version.document, **facts)
