"""check_eligibility searched for its rules itself. Now find_conditions does, in a step before it."""

from typing import Any

from django.db import migrations


def renumbered(value: Any, places: list[int]) -> Any:
    if isinstance(value, list):
        return [renumbered(item, places) for item in value]
    if not isinstance(value, dict):
        return value
    if value.get("$") == "result":
        return value | {"step": places[value["step"]]}
    return {key: renumbered(item, places) for key, item in value.items()}


def split(steps: list[dict[str, Any]]) -> list[dict[str, Any]]:
    result: list[dict[str, Any]] = []
    places: list[int] = []
    for step in steps:
        arguments = renumbered(step["arguments"], places)
        if step["tool"] == "check_eligibility" and "question" in arguments:
            result.append(step | {"tool": "find_conditions", "arguments": arguments, "is_shown": False})
            person = {"person": arguments["person"]} if "person" in arguments else {}
            arguments = {"rules": {"$": "result", "step": len(result) - 1, "key": "rules"}, **person}
        places.append(len(result))
        result.append(step | {"arguments": arguments})
    return result


def forwards(apps: Any, schema_editor: Any) -> None:
    for skill in apps.get_model("skills", "Skill").objects.using(schema_editor.connection.alias):
        if steps := skill.recipe.get("steps"):
            skill.recipe["steps"] = split(steps)
            skill.save(update_fields=["recipe"])


class Migration(migrations.Migration):
    dependencies = [("skills", "0001_initial")]

    operations = [migrations.RunPython(forwards)]
