"""Draws the charts that a run's tools stored."""

from typing import Any

from django.template.loader import render_to_string

from agents.core.model_turn import ModelTurn
from agents.core.steps import result_of
from agents.models import Outcome, Run
from agents.tools.charts import Chart, Series

MAX_CHARTS = 5


def render_charts(run: Run) -> str:
    """The run's charts as HTML. Uses `steps.all()`, so a page that prefetches the steps pays no query for it."""
    if run.outcome != Outcome.ANSWERED or not run.steps_done:
        return ""
    charts: list[Chart] = []
    for step in run.steps.all():
        if (result := result_of(step)) and (chart := result.chart) and chart not in charts:
            # What was fetched ahead for a model may have had nothing to do with the question.
            charts += [chart] if not ModelTurn.of(step) or result.reply in run.answer else []
    return "".join(
        render_to_string("chat/chart.html", {"title": chart.title, "series": map(_laid_out, chart.series)})
        for chart in charts[-MAX_CHARTS:]
    )


def _laid_out(series: Series) -> dict[str, Any]:
    """Bars start from zero, and a refund runs the other way. Lengths are text, so that no locale adds a comma."""
    values = [0.0, *(bar.value for bar in series.bars)]
    low, scale = min(values), 100 / (max(values) - min(values) or 1)
    bars = [
        {**dict(bar), "x": f"{(min(bar.value, 0) - low) * scale:.2f}", "width": f"{abs(bar.value) * scale:.2f}"}
        for bar in series.bars
    ]
    return {"name": series.name, "bars": bars}
