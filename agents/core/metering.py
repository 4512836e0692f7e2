"""What the model has used: stored with each step, and counted against the daily limits."""

from collections.abc import Sequence

from django.conf import settings
from django.db.models import F, Q
from django.utils import timezone

from agents.models import DailyTokens, Exchange, Step


def record(step: Step, exchanges: Sequence[Exchange]) -> None:
    """Store the step's exchanges and count its tokens. Call it in the transaction that saved the step."""
    Exchange.objects.bulk_create(exchanges)
    if tokens := step.input_tokens + step.output_tokens:
        count(tokens, step.run.conversation.user_id)


def count(tokens: int, payer_id: int | None) -> None:
    """Add to today's totals: the company's, and this person's if there is one."""
    if not tokens:
        return
    day = timezone.localdate()
    # Always in this order, so that two workers cannot each hold the row that the other needs.
    for user_id in dict.fromkeys((payer_id, None)):
        row = DailyTokens.objects.filter(day=day, user=user_id)
        if not row.update(tokens=F("tokens") + tokens):
            DailyTokens.objects.bulk_create([DailyTokens(day=day, user_id=user_id)], ignore_conflicts=True)
            row.update(tokens=F("tokens") + tokens)


def used_by_company() -> int:
    return sum(DailyTokens.objects.filter(day=timezone.localdate(), user=None).values_list("tokens", flat=True))


def limit_reached(user_id: int | None) -> str:
    """Why this person's questions may not go to the model for the rest of today, or nothing."""
    own, company = settings.DAILY_TOKENS_PER_EMPLOYEE, settings.DAILY_TOKENS_PER_COMPANY
    if not (own or company):
        return ""
    day = timezone.localdate()
    used: dict[int | None, int] = dict(
        DailyTokens.objects.filter(Q(day=day, user=user_id) | Q(day=day, user=None)).values_list("user", "tokens")
    )
    if company and used.get(None, 0) >= company:
        return f"The company's daily limit of {company:,} model tokens is used up."
    if own and user_id is not None and used.get(user_id, 0) >= own:
        return f"This employee's daily limit of {own:,} model tokens is used up."
    return ""
