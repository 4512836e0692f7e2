"""The audiences of documents, services and approved answers, for an import that renames a location, unit or status."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from django.apps import apps

from hrassist.employees.renaming import Mention
from hrassist.system import generations
from policies.audiences import PARTS, Addressed
from policies.service_links.services import SERVICES


def mentions(field: str) -> Iterator[Mention]:
    part = next(part for part, name in PARTS.items() if name == field)
    for model in apps.get_models():
        if issubclass(model, Addressed) and not model._meta.proxy:
            for row in model._base_manager.exclude(**{part: ""}):
                key, label = f"{model._meta.label_lower}:{row.pk}", f"the {model._meta.verbose_name} “{row}”"
                yield Mention(key, label, list(getattr(row.audience, part)), partial(_save, row, part))


def _save(row: Addressed, part: str, names: list[str]) -> None:
    row.audience = replace(row.audience, **{part: tuple(names)})  # type: ignore[arg-type]
    row.save(update_fields=[part])
    generations.advance(generations.POLICIES)
    generations.advance(SERVICES)
