"""Prints pip constraints that hold each dependency, extras included, at its declared floor."""

import re
import tomllib
from pathlib import Path

_FLOOR = re.compile(r"([\w.-]+)>=([\w.]+)")


def requirements():
    """What users install. The development tools stay at their newest."""
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    groups = project["optional-dependencies"].items()
    extras = (extra for name, extra in groups if name not in ("all", "dev"))  # `all` names the rest
    return [*project["dependencies"], *(one for extra in extras for one in extra)]


def pinned(requirement):
    if not (floor := _FLOOR.match(requirement)):
        raise ValueError(f"{requirement!r} has no floor: write NAME>=VERSION")
    return f"{floor[1]}=={floor[2]}"


if __name__ == "__main__":
    print(*map(pinned, requirements()), sep="\n")
