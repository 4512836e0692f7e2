"""Filters for the bar above a list. Each is one field of a plain form, and an empty value means "any"."""

from collections.abc import Callable, Iterable
from datetime import date, datetime, time
from typing import Any

from django.contrib.admin import SimpleListFilter
from django.contrib.admin.options import IncorrectLookupParameters
from django.db.models import DateTimeField, QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

Options = Iterable[tuple[str, StrOrPromise]]
MAX_OPTIONS = 500


class BarFilter(SimpleListFilter):
    is_date = False

    def has_output(self) -> bool:
        # Django drops a filter that offers nothing, and would then list every row for a value that matches none.
        return True


def choice_filter(
    field: str, label: StrOrPromise, options: Options | None = None, name_of: Callable[[str], str] = str
) -> type[BarFilter]:
    """Match one value of `field`. Without `options`, offer the values found in the rows the viewer may see."""

    class ChoiceFilter(BarFilter):
        title = label
        parameter_name = field.rpartition("__")[2]

        def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
            if options is not None:
                return list(options)
            found = model_admin.get_queryset(request).prefetch_related(None).exclude(**{field: ""}).order_by(field)
            values = found.values_list(field, flat=True).distinct()[:MAX_OPTIONS]
            return sorted(((value, name_of(value)) for value in values), key=lambda option: option[1].casefold())

        def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
            return queryset.filter(**{field: self.value()}) if self.value() else queryset

    return ChoiceFilter


def date_filters(field: str) -> tuple[type[BarFilter], type[BarFilter]]:
    """A first and a last day, both included."""
    return _date_filter(field, "from", _("From"), "gte", time.min), _date_filter(field, "to", _("To"), "lte", time.max)


def _date_filter(field: str, parameter: str, label: StrOrPromise, lookup: str, edge: time) -> type[BarFilter]:
    class DateFilter(BarFilter):
        title = label
        parameter_name = parameter
        is_date = True

        def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
            return []

        def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
            if not (text := self.value()):
                return queryset
            try:
                bound = date.fromisoformat(text)
            except ValueError:
                raise IncorrectLookupParameters from None
            # The first and last days there are overflow when moved to another time zone.
            bound = min(max(bound, date(2, 1, 1)), date(9998, 12, 31))
            if isinstance(queryset.model._meta.get_field(field), DateTimeField):
                bound = timezone.make_aware(datetime.combine(bound, edge))
            return queryset.filter(**{f"{field}__{lookup}": bound})

    return DateFilter
