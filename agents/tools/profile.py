"""The profile agent: remembers the asker's language, time zone, working hours and meeting habits.

What a language model passes is only proposed, so neither it nor a document can set anything without a yes.
"""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from pydantic import Field, model_validator

from agents.models import Outcome
from agents.tools.argument_types import WEEKDAYS, Clock, Weekday
from agents.tools.base import ActionContext, Agent, Offer, Option, Privacy, Result, Tool, ToolContext
from agents.tools.markup import escape, link
from hrassist.employees.query import Strict, Text
from hrassist.errors import Refusal
from hrassist.schedule.worktime import preferences, zones
from hrassist.schedule.worktime.models import Preference

Kind = Preference.Kind
MAX_SETTINGS = 100
NO_RECORD = "Your account has no employee record, so I have nowhere to keep preferences."
HINT = (
    "You can tell me things like “no meetings before 10”, “keep Fridays free”, “I work 8 to 4”, "
    "“my time zone is Lisbon” or “answer me in German”."
)
ENGLISH_ONLY = "I can only word my replies in English here; the language applies when a language model answers you."
HOURS_ONLY = "I use these hours for meetings. Your leave is still counted by the week that HR has set."


class Setting(Strict):
    kind: Literal["language", "zone", "hours", "habit"]
    value: Text = Field("", description="ISO 639 code, or IANA zone")
    weekday: Weekday | None = None
    starts: Clock | None = None
    ends: Clock | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        has_times = bool(self.weekday or self.starts or self.ends)
        if has_times == bool(self.value) or has_times != (self.kind in (Kind.HOURS, Kind.HABIT)):
            raise ValueError("A language or zone takes only a value, and hours or a habit only a weekday and times")
        if self.kind == Kind.LANGUAGE and self.value not in preferences.LANGUAGES:
            raise ValueError(f"The languages are: {' '.join(preferences.LANGUAGES)}")
        if self.kind == Kind.ZONE:
            if (zone := zones.parse(self.value)) is None:
                raise ValueError("There is no such time zone")
            self.value = zone.key
        if self.starts >= self.ends if self.starts and self.ends else self.kind == Kind.HOURS:
            raise ValueError("The hours must start and then end, on the same day")
        return self

    @classmethod
    def of(cls, row: Preference) -> Self:
        weekday = None if row.weekday is None else WEEKDAYS[row.weekday]
        values = {"kind": str(row.kind), "value": row.value, "weekday": weekday, "starts": row.starts, "ends": row.ends}
        return cls.model_validate(values)

    def as_row(self) -> Preference:
        weekday = self.weekday and WEEKDAYS.index(self.weekday)
        return Preference(kind=self.kind, value=self.value, weekday=weekday, starts=self.starts, ends=self.ends)


def my_preferences(
    context: ToolContext,
    remember: Annotated[list[Setting], Field(max_length=MAX_SETTINGS)] | None = None,
    forget: Annotated[list[Text], Field(max_length=MAX_SETTINGS)] | None = None,
    show: bool = False,
    is_stated: bool = False,
) -> Result:
    """List the asker's lasting preferences, or propose changes that they asked for. `hours` are worked; a `habit`
    is kept free of meetings. `forget`: kinds, or ids from the list."""
    if (employee := context.viewer.employee) is None:
        return Result.say(Outcome.NOT_FOUND, NO_RECORD)
    settings = {preferences.topic_of(setting.as_row()): setting for setting in remember or ()}
    stated, stored = [setting.as_row() for setting in settings.values()], list(employee.preferences.all())
    forgotten = [row for row in stored if {row.kind, row.topic} & {*(forget or ())}]
    kept = [row for row in stored if row not in forgotten and row.topic not in settings]
    blocks = []
    if forgotten:
        blocks.append(_listed("I have forgotten:" if is_stated else "Shall I forget this?", forgotten))
    elif forget:
        blocks.append("I had not saved that, so there is nothing to forget.")
    if stated:
        blocks.append(_listed("I will remember:" if is_stated else "Shall I remember this?", stated))
        blocks += _caveats(stated, context)
    if (show or not blocks) and (kept or not stated):
        blocks.append(_listed("You have told me:", kept) if kept else f"I have nothing saved about you. {HINT}")
    result = _with_link(blocks)
    if context.is_for_model and kept:
        result.observation += "\n\nIds: " + "; ".join(f"{row.topic} = {row}" for row in kept)
    details = {
        "forget": [row.topic for row in forgotten],
        "remember": [setting.model_dump(mode="json") for setting in settings.values()],
    }
    if (forgotten or stated) and is_stated:
        result.effects = [(change_preferences.__name__, details)]
    elif forgotten or stated:
        option = Option(label="Change my preferences", details=details)
        result.offer = Offer(kind="preference", action=change_preferences.__name__, options=[option])
    return result


def change_preferences(context: ActionContext, details: dict[str, Any]) -> Result:
    if (employee := context.viewer.employee) is None:
        raise Refusal(NO_RECORD)
    stated = [Setting.model_validate(setting).as_row() for setting in details["remember"]]
    preferences.forget(employee, employee.preferences.filter(topic__in=details["forget"]), run_id=context.run_id)
    preferences.remember(employee, stated, run_id=context.run_id)
    return _with_link(["Your preferences are changed."])


def _with_link(blocks: list[str]) -> Result:
    url = reverse("profile")
    closing = f"You can see and delete what I remember on {link('your profile', url)}."
    return Result.say(Outcome.ANSWERED, "\n\n".join([*blocks, closing]), links=[url])


def _listed(heading: str, rows: Sequence[Preference]) -> str:
    return "\n".join([heading, "", *(f"- {row.get_kind_display()}: {escape(str(row))}" for row in rows)])


def _caveats(stated: Sequence[Preference], context: ToolContext) -> list[str]:
    is_foreign = any(row.kind == Kind.LANGUAGE and row.value != "en" for row in stated)
    caveats = [ENGLISH_ONLY] if is_foreign and not context.is_for_model else []
    return [*caveats, HOURS_ONLY] if any(row.kind == Kind.HOURS for row in stated) else caveats


AGENT = Agent(
    name="profile",
    topic=_("Preferences"),
    privacy=Privacy.OPEN,
    persona="Remembers or forgets a lasting preference when the employee states it.",
    tools=[
        # `is_stated` saves without a yes. The built-in reasoner passes it for what it read in the message itself.
        Tool(
            my_preferences, label=_("Looked at the employee’s preferences"), privacy=Privacy.OPEN, hidden=("is_stated",)
        )
    ],
    actions=[change_preferences],
)
