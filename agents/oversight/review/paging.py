from functools import cached_property
from typing import Any

from django.core.paginator import Page, Paginator

PAGES_AHEAD = 3


class NearPaginator(Paginator):
    """Counts only a few pages past the one shown, so that a long history costs no more than a short one."""

    object_list: Any

    def __init__(self, rows: Any, per_page: int, page: str) -> None:
        super().__init__(rows, per_page)
        number = int(page) if page.isdecimal() and len(page) < 8 else 1
        self.counted = (max(number, 1) + PAGES_AHEAD) * per_page

    @cached_property
    def _keys(self) -> list[Any]:
        # In the list's order, which starts among the newest rows.
        return list(self.object_list.values_list("pk", flat=True)[: self.counted + 1])

    @cached_property
    def count(self) -> int:
        return len(self._keys)

    def page(self, number: int | str) -> Page:
        """By the keys that counting found, so that the rows are not looked for twice."""
        number = self.validate_number(number)
        keys = self._keys[(number - 1) * self.per_page : number * self.per_page]
        return Page(self.object_list.filter(pk__in=keys), number, self)

    @property
    def has_more(self) -> bool:
        return self.count > self.counted
