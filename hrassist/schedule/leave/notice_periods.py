"""Whether leave is asked for as early as its kind requires."""

from datetime import date, timedelta

from hrassist.schedule.leave.counting import Count
from hrassist.schedule.leave.models import LeaveDay, LeaveKind, NoticeRule
from hrassist.schedule.worktime.schedules import Schedule


def rule_for(kind: LeaveKind, counted: Count) -> NoticeRule | None:
    length = sum(1 if day.part == LeaveDay.Part.FULL else 0.5 for day in counted.days)
    return max((rule for rule in kind.notice_rules if length > rule.over_days), default=None)


def is_met(rule: NoticeRule, today: date, first: date, schedule: Schedule) -> bool:
    """The day of asking does not count, and the first day of leave does."""
    days = [today + timedelta(offset + 1) for offset in range((first - today).days)]
    if rule.unit == "working days":
        return sum(map(schedule.works_on, days)) >= rule.length
    return len(days) >= rule.length * (7 if rule.unit == "weeks" else 1)
