"""Sixty days in the life of a made-up home. Days count from the first scan."""

import random
import time
from collections.abc import Callable
from typing import NamedTuple

from ccmemd.text.times import DAY, HOUR

from .stage import Stage, scan_at

DAYS = 60
_AWAY = range(33, 38)  # the machine is off, which leaves a gap in the report
_FACTS = {
    "build-tool": "Builds run with make, never with the compiler directly.",
    "test-database": "Tests need the database from docker compose.",
    "release-steps": "Tag first, then publish; the changelog is generated.",
    "review-style": "Small commits, each with a reason in its body.",
    "time-zones": "Store UTC, and convert only for display.",
    "flaky-upload": "The upload test fails when the cache is cold.",
    "api-versions": "Version 1 of the API is frozen.",
    "logging": "Log events as JSON, one to a line.",
    "migrations": "A shipped migration never changes.",
    "feature-flags": "New behaviour goes behind a flag that is off by default.",
}


class Project(NamedTuple):
    workspace: str
    first_day: int
    writes_until: int
    used_until: int
    busy: float  # the chance of a session on a day


_PROJECTS = (
    Project("src/api", -40, DAYS, DAYS, 0.9),
    Project("src/web", -25, DAYS, DAYS, 0.7),
    Project("src/billing", -130, -70, DAYS, 1),
    Project("dotfiles", -150, -110, DAYS, 0.8),
    Project("src/my-app", -20, 22, 22, 0.8),
    Project("src/blog", -60, 8, 8, 0.5),
    Project("src/firmware", -30, 17, 17, 0.6),
    Project("papers/thesis", -200, -140, -140, 0.3),
    Project("tmp/spike", 2, 9, 9, 1),
    Project("tmp/scraper", 4, 12, 12, 1),
    Project("clients/harbour", 10, 48, 50, 0.6),
    Project("src/search", 18, DAYS, DAYS, 0.6),
    Project("src/cli-tools", 27, 44, DAYS, 0.5),
    Project("src/mobile", 41, DAYS, DAYS, 0.9),
    Project("/mnt/stick/photos", 46, 52, 52, 0.8),
)
_EVENTS: dict[int, Callable[[Stage], object]] = {
    11: lambda stage: stage.delete("tmp/spike"),
    14: lambda stage: stage.delete("tmp/scraper"),
    20: lambda stage: stage.delete("src/firmware"),
    25: lambda stage: stage.move("src/my-app", "work/shop"),
    29: lambda stage: stage.session("src/firmware"),  # cloned again
    45: lambda stage: stage.delete_store("tmp/scraper"),
    53: lambda stage: stage.delete("clients/harbour"),
}


def play(stage: Stage, report: Callable[[int, int], None]) -> None:
    chance, today = random.Random(60), time.time()
    for day in range(min(project.first_day for project in _PROJECTS), DAYS + 1):
        if day in _AWAY:
            continue
        stage.now = today - (DAYS - day) * DAY - (2 * HOUR if day == DAYS else 0)
        for project in _PROJECTS:
            is_used = project.first_day < day <= project.used_until
            if day == project.first_day or (is_used and chance.random() < project.busy):
                stage.session(project.workspace)
                if (
                    day == project.first_day
                    or day <= project.writes_until
                    and chance.random() < 0.5
                ):
                    stage.remember(project.workspace, *chance.choice(list(_FACTS.items())))
        if day in _EVENTS:
            _EVENTS[day](stage)
        if day >= 0:
            scan_at(stage.now)
            report(day, DAYS)
