"""A generated first-day home: stores whose workspaces went before ccmemd came, and decoys."""

import json
import os
import random
import subprocess
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from ccmemd.claude.names import encode
from ccmemd.text.times import DAY

# Few enough words that unrelated projects share names, files and branches by chance.
_WORDS = [
    "auth",
    "billing",
    "cart",
    "search",
    "report",
    "invoice",
    "upload",
    "session",
    "queue",
    "cache",
    "mailer",
    "export",
    "profile",
    "payment",
    "order",
    "ledger",
    "sync",
    "parser",
    "render",
    "token",
    "audit",
    "chart",
    "feed",
    "geo",
    "image",
    "import",
    "locale",
    "metric",
    "notify",
    "policy",
    "quota",
    "review",
    "schedule",
    "stock",
    "tax",
    "theme",
    "ticket",
    "vendor",
    "wallet",
    "webhook",
]
_NAMES = [
    "atlas",
    "beacon",
    "comet",
    "delta",
    "ember",
    "fjord",
    "garnet",
    "harbor",
    "iris",
    "juniper",
    "kestrel",
    "lumen",
    "maple",
    "nova",
    "onyx",
    "pylon",
    "quartz",
    "raven",
    "sable",
    "tundra",
    "umber",
    "vesper",
    "willow",
    "yarrow",
    "zephyr",
]
_SORTS = ("", "-api", "-web", "_cli", ".io", "-bot", "-site", "-kit")
_PARENTS = ("work", "code", "dev/clients", "Documents/projects", "archive/2025", "git/me/tools")
_STOCK = ["README.md", "package.json", "src/index.ts", "src/main.py", "CLAUDE.md"]
_TEMPLATE = [f"platform/{n}.ts" for n in ("bootstrap", "healthz", "tracing", "flags", "errors")]

# By case, how many stores of a hundred. The last six cases have nothing to be found.
CASES = {
    "moved": 12,
    "renamed and moved": 14,
    "two of the same name": 8,
    "notes only": 8,
    "beside a backup": 6,
    "monorepo": 4,
    "into a monorepo": 3,
    "from a template": 6,
    "in use at its new place": 5,
    "stock files, moved with siblings": 4,
    "deleted": 5,
    "deleted, stranger of that name": 8,
    "deleted, stock files, stranger of that name": 5,
    "deleted, from a template": 5,
    "deleted, backup remains": 3,
    "deleted, fork in use beside it": 4,
}


class Lost(NamedTuple):
    case: str
    store: str
    went_to: str | None


@dataclass
class Project:
    name: str
    files: list[str]
    branches: list[str]


class Generator:
    def __init__(self, home: Path, seed: int) -> None:
        self.home = home
        self.chance = random.Random(seed)
        self._taken: set[str] = set()

    def build(self) -> list[Lost]:
        for number in range(30):
            project = self._project(template=number < 5)
            place = self._write(project, self._place(project.name))
            if number % 2:
                self._store(project, place, days_ago=(900, 1))
        return [self._lose(case) for case, share in CASES.items() for _ in range(share)]

    def pad(self, folders: int) -> None:
        """Folders with a file in every other one, until the home has this many."""
        for number in range(folders - sum(1 for _ in os.walk(self.home))):
            # In base 10 with leading folders, each number adds just one folder.
            folder = self.home.joinpath("data", *str(number))
            folder.mkdir(parents=True)
            if number % 2:
                (folder / f"{self.chance.choice(_WORDS)}.py").touch()

    def _lose(self, case: str) -> Lost:
        project = self._project(template="template" in case, packages=case == "monorepo")
        if "stock files" in case:
            project = replace(project, files=_STOCK, branches=[])
        old = self._place(project.name, "team" if "siblings" in case else "src")
        self._store(project, old, (400, 200), notes_only=case == "notes only")
        is_renamed = case == "renamed and moved" or (
            case in ("notes only", "beside a backup", "monorepo", "from a template")
            and self.chance.random() < 0.5
        )
        name = self._name() if is_renamed else project.name
        if "backup" in case:
            self._write(project, self._place(project.name, "Backups/laptop"))
        if "stranger" in case or case == "two of the same name":
            self._write(self._project(), self._place(project.name))
        if "fork" in case:
            self._store(project, self._write(project, self._place(self._name())), (500, 1))
        if case.startswith("deleted"):
            return Lost(case, encode(str(old)), None)
        new = self._place(name, "company" if "siblings" in case else None)
        if case == "into a monorepo":
            new = self._write(self._project(), self._place(self._name())) / "packages" / name
        self._write(self._aged(project), new, is_repository=case != "into a monorepo")
        if case == "in use at its new place":
            self._store(project, new, (100, 1))
        if "siblings" in case and not (self.home / "company/.moved").exists():
            (self.home / "company/.moved").touch()
            for sibling in (self._project(), self._project()):
                self._store(sibling, self._place(sibling.name, "team"), (400, 200))
                self._write(sibling, self._place(sibling.name, "company"))
        return Lost(case, encode(str(old)), str(new))

    def _name(self) -> str:
        return self.chance.choice(_NAMES) + self.chance.choice(_SORTS)

    def _place(self, name: str, parent: str | None = None) -> Path:
        place = self.home / (parent or self.chance.choice(_PARENTS)) / name
        while encode(str(place)) in self._taken:
            place = place.parent / "more" / name if parent else self._place(name)
            if not parent:
                return place
        self._taken.add(encode(str(place)))
        return place

    def _project(self, *, template: bool = False, packages: bool = False) -> Project:
        pick = self.chance.choice
        files = []
        ending = pick(["py", "ts", "go"])
        for _ in range(self.chance.randint(3, 6) if template else self.chance.randint(6, 25)):
            top = f"packages/{pick(_WORDS[:4])}/src" if packages else pick(["src", "lib", "tests"])
            stem = pick([pick(_WORDS), f"{pick(_WORDS)}_{pick(_WORDS)}"])
            files.append(f"{top}/{pick(['', pick(_WORDS) + '/'])}{stem}.{ending}")
        branches = [f"{pick(['fix', 'feat'])}/{pick(_WORDS)}" for _ in range(pick([0, 0, 1, 2]))]
        return Project(self._name(), [*_STOCK, *_TEMPLATE * template, *files], branches)

    def _aged(self, project: Project) -> Project:
        """Since its last session, a seventh of its files and half of its branches have gone."""
        files = [f for f in project.files if f in _STOCK or self.chance.random() > 1 / 7]
        branches = [branch for branch in project.branches if self.chance.random() < 0.5]
        return replace(project, files=files, branches=branches)

    def _write(self, project: Project, place: Path, *, is_repository: bool = True) -> Path:
        for file in project.files:
            (place / file).parent.mkdir(parents=True, exist_ok=True)
            (place / file).touch()
        if is_repository:
            _make_repository(place, {"main", *project.branches})
        return place

    def _store(
        self, project: Project, place: Path, days_ago: tuple[int, int], *, notes_only: bool = False
    ) -> None:
        def some(least: int, most: int) -> list[str]:
            number = min(len(project.files), self.chance.randint(least, most))
            return self.chance.sample(project.files, number)

        cited = [
            self.chance.choice([f, f, os.path.basename(f), f"{place}/{f}"]) for f in some(3, 8)
        ]
        cited += self._project().files[-1:] * (self.chance.random() < 0.3)  # another project's
        texts = {
            "memory/MEMORY.md": "- [Layout](layout.md) — where things are\n",
            "memory/layout.md": f"# {place.name} {days_ago}\n"
            + "".join(f"See `{c}`.\n" for c in cited),
        }
        for number in range(0 if notes_only else self.chance.randint(1, 3)):
            common = {
                "cwd": str(place),
                "gitBranch": self.chance.choice(["main", *project.branches]),
            }
            uses = [
                {"type": "tool_use", "input": {"file_path": f"{place}/{f}"}} for f in some(2, 8)
            ]
            talk = [{"type": "text", "text": "Some words. " * 80}] * 150
            records = ({**common, "message": {"content": [block]}} for block in [*talk, *uses])
            texts[f"{number}.jsonl"] = "".join(json.dumps(record) + "\n" for record in records)
        folder = self.home / ".claude/projects" / encode(str(place))
        (folder / "memory").mkdir(parents=True)
        for name, text in texts.items():
            (folder / name).write_text(text, "utf-8")
            moment = time.time() - DAY * days_ago[name != "memory/layout.md"]
            os.utime(folder / name, (moment, moment))


def _make_repository(place: Path, branches: set[str]) -> None:
    """Make a repository with one empty commit, which no other has, on each branch."""
    commits = "".join(
        f"commit refs/heads/{branch}\ncommitter ccmemd <> 0 +0000\ndata <<END\n{place}\nEND\n"
        for branch in sorted(branches)
    )
    subprocess.run(["git", "init", "-q", "--template=", "-b", "main", place], check=True)
    subprocess.run(
        ["git", "-C", place, "fast-import", "--quiet"], input=commits.encode(), check=True
    )
