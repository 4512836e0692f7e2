"""The dashboard's figures in words and charts, ready for the template."""

from decimal import Decimal
from typing import Any

from django.conf import settings
from django.db.models import Count, Q
from django.urls import reverse
from django.utils import timezone
from django.utils.formats import number_format
from django.utils.translation import gettext as _

from agents.models import Outcome, Run
from agents.oversight.cases import confidential
from agents.oversight.cases.models import Case
from agents.oversight.dashboard import figures
from agents.oversight.dashboard.charts import Layer, bars, over_time
from agents.oversight.dashboard.figures import Totals, Usage
from agents.oversight.dashboard.models import DOCUMENT
from agents.tools import registry
from hrassist.accounts.models import User
from hrassist.system.admin.base import figure

DEFAULT_DAYS = 7
TIME_LIMITS_SECONDS = (1, 2, 5, 10, 30)


def context(user: User, chosen_days: str) -> dict[str, Any]:
    days = next((days for days in figures.PERIODS if str(days) == chosen_days), DEFAULT_DAYS)
    usage = figures.usage(user, days)
    shown = {
        "days": days,
        "periods": list(figures.PERIODS),
        "smallest_group": figures.SMALLEST_GROUP,
        "is_too_small": usage.is_too_small,
        "is_incomplete": usage.is_incomplete,
        "figures": [] if usage.is_too_small else _tiles(usage.whole, days),
    }
    if usage.is_too_small or not usage.whole.questions:
        return shown
    panels = [*_answers(usage), _topics(usage), _times(usage), _cases(user), *_model_use(usage)]
    return {**shown, "panels": panels, "is_weekly": figures.PERIODS[days] > 1, "has_tokens": usage.whole.tokens > 0}


def _tiles(whole: Totals, days: int) -> list[dict[str, Any]]:
    tiles = [
        (_("Questions"), whole.questions, ""),
        (_("Answered"), whole.results[Outcome.ANSWERED], "&outcome=answered"),
        (_("No answer found"), whole.results[Outcome.NOT_FOUND], "&outcome=not_found"),
        (_("Marked not helpful"), whole.feedback[Run.Feedback.DOWN], "&feedback=down"),
        (_("Referred to a person"), whole.results[Outcome.ESCALATED], "&outcome=escalated"),
        (_("Failed"), whole.results[Run.Status.FAILED], "&status=failed"),
    ]
    url = f"{reverse('admin:agents_run_changelist')}?counted={days}"
    return [{"label": label, "count": count, "url": url + query} for label, count, query in tiles]


def _answers(usage: Usage) -> list[dict[str, Any]]:
    def share(totals: Totals) -> float | None:
        return 100 * totals.results[Outcome.ANSWERED] / totals.questions if totals.questions else None

    def unanswered(totals: Totals) -> int:
        return totals.results[Outcome.NOT_FOUND] + totals.results[Run.Status.FAILED]

    results = [
        Layer(_("Answered"), "main", lambda totals: totals.results[Outcome.ANSWERED]),
        Layer(_("Other"), "plain", lambda each: each.questions - each.results[Outcome.ANSWERED] - unanswered(each)),
        Layer(_("Not found or failed"), "warn", unanswered),
    ]
    ratings = [
        Layer(_("Helpful"), "main", lambda totals: totals.feedback[Run.Feedback.UP]),
        Layer(_("Not helpful"), "warn", lambda totals: totals.feedback[Run.Feedback.DOWN]),
    ]
    helpful = usage.whole.feedback[Run.Feedback.UP]
    rated = helpful + usage.whole.feedback[Run.Feedback.DOWN]
    return [
        {
            "title": _("Questions"),
            "value": _number(usage.whole.questions),
            "note": _("“Other” was asked back, refused, off topic or referred to a person."),
            "chart": over_time(usage.columns, results, _number),
        },
        {
            "title": _("Share answered"),
            "value": _percent(share(usage.whole) or 0),
            "note": _("Of all questions. Only a review tells whether an answer was right."),
            "chart": over_time(usage.columns, [Layer(_("Answered"), "main", share)], _percent, top=100),
        },
        {
            "title": _("Feedback"),
            "value": _("%s helpful") % _percent(100 * helpful / rated) if rated else "",
            "note": _("Answers rated: %s.") % _number(rated) if rated else _("Nobody has rated an answer."),
            "chart": over_time(usage.columns, ratings, _number) if rated else None,
        },
    ]


def _topic_label(topic: str) -> str:
    if topic.startswith(DOCUMENT):
        return topic.removeprefix(DOCUMENT)
    agent = registry.agents().get(topic)
    return str((agent and (agent.topic or agent.label)) or topic.title())


def _topics(usage: Usage) -> dict[str, Any]:
    rows = [(_topic_label(topic), n) for topic, n in usage.topics]
    if rows and usage.other_topics:
        rows.append((_("Everything else"), usage.other_topics))
    note = _("By the document cited or the kind of request. A topic is named once %d people have asked about it.")
    return {"title": _("Topics"), "note": note % figures.SMALLEST_GROUP, "bars": bars(rows, _number)}


def _times(usage: Usage) -> dict[str, Any]:
    median, slow = usage.percentile(50), usage.percentile(95)
    if median is None or slow is None:
        return {"title": _("Response time"), "note": _("No answer has been timed.")}
    rows, counted = [], 0
    for low, high in zip((0, *TIME_LIMITS_SECONDS), TIME_LIMITS_SECONDS, strict=False):
        within = sum(count for ms, count in usage.times if ms < high * 1000)
        rows.append((_("%(low)d to %(high)d s") % {"low": low, "high": high}, within - counted))
        counted = within
    rows.append((_("%d s or more") % TIME_LIMITS_SECONDS[-1], sum(count for _ms, count in usage.times) - counted))
    return {
        "title": _("Response time"),
        "value": _("%s median") % _seconds(median),
        "note": _("95 in 100 answers came within %s.") % _seconds(slow),
        "bars": bars(rows, _number),
    }


def _cases(user: User) -> dict[str, Any]:
    today = timezone.localdate()
    counts = (
        confidential.readable_cases(user)
        .filter(status=Case.Status.OPEN)
        .aggregate(
            late=Count("pk", filter=Q(due_on__lt=today)),
            today=Count("pk", filter=Q(due_on=today)),
            later=Count("pk", filter=Q(due_on__gt=today)),
        )
    )
    rows = [(_("Overdue"), counts["late"]), (_("Due today"), counts["today"]), (_("Due later"), counts["later"])]
    return {
        "title": _("Waiting cases"),
        "value": _number(sum(counts.values())),
        "note": _("Those that you may read, as they stand now."),
        "bars": bars(rows, _number),
    }


def _model_use(usage: Usage) -> list[dict[str, Any]]:
    if not usage.whole.tokens:
        return []
    costs = usage.whole.costs
    currency = settings.MODEL_CURRENCY if settings.MODEL_CURRENCY in costs else next(iter(costs), "")
    spent = Layer(currency, "main", lambda totals: float(totals.costs.get(currency, 0)))
    energy = Layer(_("Estimated energy"), "main", lambda totals: totals.watt_hours)
    priced = _("In %s, at the prices set at the time. Your provider’s bill may differ.") % currency
    return [
        {
            "title": _("Tokens"),
            "value": _number(usage.whole.tokens),
            "note": _("The pieces of text sent to the language model and received from it."),
            "chart": over_time(usage.columns, [Layer(_("Tokens"), "main", lambda totals: totals.tokens)], _number),
        },
        {
            "title": _("Cost"),
            "value": " + ".join(f"{_money(float(cost))} {name}" for name, cost in costs.items()),
            "note": priced if costs else _("No prices were set for the model."),
            "chart": over_time(usage.columns, [spent], _money) if costs else None,
        },
        {
            "title": _("Estimated energy"),
            "value": _energy(usage.whole.watt_hours),
            "note": _("An estimate for the language model alone, at %s Wh for 1,000 tokens.")
            % figure(Decimal(str(settings.ENERGY_WH_PER_1000_TOKENS))),
            "chart": over_time(usage.columns, [energy], _energy),
        },
    ]


def _number(value: float, places: int = 0) -> str:
    return number_format(f"{value:.{places}f}", decimal_pos=places, force_grouping=True)


def _percent(value: float) -> str:
    return _("%s%%") % _number(value)


def _seconds(ms: int) -> str:
    return _("%s s") % _number(ms / 1000, 2 if ms < 1000 else 1)


def _money(value: float) -> str:
    return _number(value, 4 if 0 < value < 0.1 else 2)


def _energy(watt_hours: float) -> str:
    if watt_hours >= 1000:
        return _("%s kWh") % _number(watt_hours / 1000, 1)
    return _("%s Wh") % _number(watt_hours, 2 if 0 < watt_hours < 10 else 0)
