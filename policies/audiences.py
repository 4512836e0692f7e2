"""Who something is for. A person must meet every part that is set, and any one value within a part."""

import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, Self, TypeVar

from django.db import models
from django.db.models import Exists, Q
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from hrassist.employees.access import Viewer
from hrassist.employees.models import Employee
from hrassist.errors import Refusal

# Each list of an audience, and the field of the employee's record that it is compared with.
PARTS = {"locations": "location", "units": "unit", "statuses": "status"}
MAX_VALUES = 500
MAX_VALUE_CHARACTERS = 200


@dataclass(frozen=True)
class Audience:
    """With nothing set, everyone."""

    locations: tuple[str, ...] = ()
    units: tuple[str, ...] = ()
    statuses: tuple[str, ...] = ()
    managers_only: bool = False
    hr_only: bool = False

    def __post_init__(self) -> None:
        for part in PARTS:
            object.__setattr__(self, part, _cleaned(getattr(self, part)))

    def __str__(self) -> str:
        parts = [" / ".join(getattr(self, part)) for part in PARTS]
        parts += [gettext("Managers only") * self.managers_only, gettext("HR only") * self.hr_only]
        return " · ".join(filter(None, parts)) or gettext("Everyone")

    @property
    def is_everyone(self) -> bool:
        return self == Audience()

    def is_within(self, other: "Audience") -> bool:
        """Whether everyone in this audience may read what is meant for the other."""
        if self.hr_only:
            return True
        lists_fit = all(not theirs or (ours and ours <= theirs) for ours, theirs in self._lists_beside(other))
        return lists_fit and not other.hr_only and (self.managers_only or not other.managers_only)

    def shared_with(self, other: "Audience") -> "Audience":
        """Those who are in both. Only HR, if no record can fit both."""
        lists = []
        for part in PARTS:
            ours, theirs = getattr(self, part), getattr(other, part)
            known = {value.lower() for value in theirs}
            lists.append(tuple(value for value in ours if value.lower() in known) or theirs or ours)
        is_hr_only = self.hr_only or other.hr_only or self.excludes(other)
        return Audience(lists[0], lists[1], lists[2], self.managers_only or other.managers_only, is_hr_only)

    def excludes(self, other: "Audience") -> bool:
        """Whether no record can fit both, as with two offices."""
        return any(ours and theirs and ours.isdisjoint(theirs) for ours, theirs in self._lists_beside(other))

    def _lists_beside(self, other: "Audience") -> list[list[set[str]]]:
        return [[{value.lower() for value in getattr(each, part)} for each in (self, other)] for part in PARTS]

    def as_json(self) -> dict[str, Any]:
        return {name: list(value) if name in PARTS else value for name, value in asdict(self).items()}

    def as_fields(self) -> dict[str, Any]:
        """The values of an `Addressed` model's columns."""
        return {name: "\n".join(value) if name in PARTS else value for name, value in asdict(self).items()}

    def unknown_values(self) -> list[str]:
        """Values that nobody's record holds, which are usually misspelt."""
        unknown = []
        for part in PARTS:
            known = {value.lower() for value in values_in_use(part)} if getattr(self, part) else set()
            unknown += [value for value in getattr(self, part) if value.lower() not in known]
        return unknown


def values_in_use(part: str) -> list[str]:
    values = Employee.objects.order_by().values_list(PARTS[part], flat=True).distinct()
    return sorted({" ".join(value.split()) for value in values} - {""}, key=str.lower)


def _cleaned(values: Iterable[str]) -> tuple[str, ...]:
    cleaned = {" ".join(value.split()) for value in values}
    if len(cleaned) > MAX_VALUES:
        raise Refusal(f"An audience can list at most {MAX_VALUES} locations, units or statuses.")
    for value in cleaned:
        # Dropping an empty value instead could turn a restriction into "everyone".
        if not 0 < len(value) <= MAX_VALUE_CHARACTERS or re.search("[\x00-\x1f\ud800-\udfff]", value):
            raise Refusal(
                f"{value[:60]!r} is not a location, unit or status: give 1 to {MAX_VALUE_CHARACTERS} characters."
            )
    return tuple(sorted(cleaned))


class Addressed(models.Model):
    """Read and assign `audience`. The lists hold one value a line, which both databases can search."""

    locations = models.TextField(_("locations"), blank=True, default="")
    units = models.TextField(_("units"), blank=True, default="")
    statuses = models.TextField(_("employment statuses"), blank=True, default="")
    managers_only = models.BooleanField(_("managers only"), default=False)
    hr_only = models.BooleanField(_("HR only"), default=False)

    class Meta:
        abstract = True

    @property
    def audience(self) -> Audience:
        locations, units, statuses = (tuple(getattr(self, part).splitlines()) for part in PARTS)
        return Audience(locations, units, statuses, self.managers_only, self.hr_only)

    @audience.setter
    def audience(self, audience: Audience) -> None:
        for name, value in audience.as_fields().items():
            setattr(self, name, value)


M = TypeVar("M", bound=Addressed)


class AddressedQuerySet(models.QuerySet[M]):
    def visible_to(self, viewer: Viewer) -> Self:
        """What the viewer may read. HR reads everything, and limited HR what is meant for its people or for itself."""
        if not viewer.user.is_active:
            return self.none()
        if viewer.is_hr:
            return self.all()
        open_to_them = Q(managers_only=False)
        if viewer.employee and viewer.employee.state != Employee.State.LEFT:
            team = Employee.objects.filter(manager=viewer.employee).exclude(state=Employee.State.LEFT)
            open_to_them |= Q(Exists(team))
        own = Q(open_to_them, *(_admits(viewer, part) for part in PARTS), hr_only=False)
        if viewer.limit is None:
            return self.filter(own)
        covered = [
            Q(Q(**{part: ""}), *(_lists(part, " ".join(name.split())) for name in names), _connector=Q.OR)
            for part, names in (("locations", viewer.limit.locations), ("units", viewer.limit.units))
            if names
        ]
        return self.filter(own | Q(*covered))

    def applying_to(self, viewer: Viewer, question: str = "") -> Self:
        """What may answer the viewer's own question: for everyone but HR, all that they may read.

        HR may read another office's rules, but must not be told them as their own. So what is meant for other
        locations, units or statuses counts only where the question names one of them.
        """
        visible = self.visible_to(viewer)
        if not viewer.is_reviewer:
            return visible
        listed = list(visible.order_by().values_list(*PARTS).distinct()) if question else []
        for column, part in enumerate(PARTS):
            condition = _admits(viewer, part)
            for value in {value for row in listed for value in row[column].splitlines()}:
                if names(question, value):
                    condition |= _lists(part, value)
            visible = visible.filter(condition)
        return visible


def _admits(viewer: Viewer, part: str) -> Q:
    own = " ".join(getattr(viewer.employee, PARTS[part], "").split())
    return Q(**{part: ""}) | _lists(part, own) if own else Q(**{part: ""})


def _lists(part: str, value: str) -> Q:
    return Q(**{f"{part}__iregex": f"(^|\n){re.escape(value)}($|\n)"})


def names(question: str, value: str) -> bool:
    """A part of the value will do, as "Lyon" for "Lyon, France". A code such as IT or US counts only in capitals."""
    parts = filter(None, (name.strip() for name in value.split(",")))
    return any(
        re.search(rf"(?<!\w){re.escape(name)}s?(?!\w)", question, re.IGNORECASE if len(name) > 3 else 0)
        for name in parts
        if name.lower() in question.lower()
    )
