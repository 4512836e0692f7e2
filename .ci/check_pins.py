"""Fails unless requirements.txt pins exactly what pyproject.toml needs. Run it where the dev tools are installed."""

import sys
import tomllib
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


def problems(root: Path) -> Iterator[str]:
    pins = {}
    for line in (root / "requirements.txt").read_text().splitlines():
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        if "/" in line or line.startswith("-") or "==" not in line.partition(";")[0]:
            yield f"{line!r} is not a plain name==version"
        elif applies(pin := Requirement(line), ""):
            pins[canonicalize_name(pin.name)] = next(iter(pin.specifier)).version

    project = tomllib.loads((root / "pyproject.toml").read_text())["project"]
    declared = map(Requirement, project["dependencies"] + project["optional-dependencies"]["dev"])
    waiting = [requirement for requirement in declared if applies(requirement, "")]
    seen = set()
    while waiting:
        requirement = waiting.pop()
        name = canonicalize_name(requirement.name)
        if name not in pins:
            yield f"{name} is needed but not pinned"
            continue
        if not requirement.specifier.contains(pins[name], prereleases=True):
            yield f"{name} is pinned at {pins[name]}, outside {requirement.specifier}"
        for extra in ("", *requirement.extras):
            if (name, extra) not in seen:
                seen.add((name, extra))
                waiting += [each for each in map(Requirement, metadata.requires(name) or []) if applies(each, extra)]
    for name in sorted(set(pins) - {name for name, _ in seen}):
        yield f"{name} is pinned but nothing needs it"


def applies(requirement: Requirement, extra: str) -> bool:
    return requirement.marker is None or requirement.marker.evaluate({"extra": extra})


if __name__ == "__main__":
    if found := sorted(set(problems(Path.cwd()))):
        sys.exit("requirements.txt and pyproject.toml disagree; run `bash .ci/pin`.\n" + "\n".join(found))
    print("requirements.txt agrees with pyproject.toml.")
