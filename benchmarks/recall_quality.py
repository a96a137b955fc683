"""How much of an answer `recall` prints: `python -m benchmarks.recall_quality LOCOMO10.ZIP`.

LoCoMo is by Maharana, Lee, Tulyakov, Bansal, Barbieri and Fang, who also labelled its evidence:
https://github.com/snap-research/locomo, `data/locomo10.zip`. The coding set is model-labelled.
"""

import argparse
import json
import os
import re
import statistics
import tempfile
import time
import uuid
import zipfile
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from ccmemd.claude.names import encode
from ccmemd.recall import meaning, page
from ccmemd.refresh.opening import open_index
from ccmemd.sessions.scope import Scope
from ccmemd.text import display

from .bench import Figure

TUNING = (26, 30, 41, 42, 43)
HELD_OUT = (44, 47, 48, 49, 50)
_UNANSWERABLE = 5  # LoCoMo's category of questions with a false premise
# The coding set is small, and a larger page would hold most of a project.
_LOCOMO_BUDGET = 1000
_CODING_BUDGET = 250


class Turn(NamedTuple):
    is_users: bool
    text: str
    at: float


class Project(NamedTuple):
    name: str
    sessions: list[list[Turn]]
    questions: list[tuple[str, list[str]]]  # each with the texts of its evidence


def locomo(archive: Path, numbers: tuple[int, ...]) -> Iterator[Project]:
    with zipfile.ZipFile(archive) as opened:
        files = {Path(name).name: opened.read(name) for name in opened.namelist()}
    for number in numbers:
        data = json.loads(files[f"{number}.json"])
        sessions = []
        texts = dict[str, str]()
        for key in filter(re.compile(r"session_\d+").fullmatch, data):
            began = datetime.strptime(
                f"{data[f'{key}_date_time']} +0000", "%I:%M %p on %d %B, %Y %z"
            )
            turns = []
            for turn in data[key]:
                text = texts[turn["dia_id"]] = f"{turn['speaker']}: {turn['text']}"
                turns.append(Turn(turn["speaker"] == data["speaker_a"], text, began.timestamp()))
            sessions.append(turns)
        questions = []
        for one in data["qa"]:
            labels = dict.fromkeys(re.findall(r"D\d+:\d+", " ".join(one["evidence"])))
            evidence = [texts[label] for label in labels if label in texts]
            if evidence and one["category"] != _UNANSWERABLE:
                questions.append((one["question"], evidence))
        yield Project(f"conversation-{number}", sessions, questions)


def coding() -> list[Project]:
    projects: dict[str, Project] = {}
    texts = dict[str, str]()
    at = time.time() - 100 * 86400
    for line in Path(__file__).with_name("recall_set.txt").read_text("utf-8").splitlines():
        head, _, text = line.partition(": ")
        if line.startswith("="):
            project = projects.setdefault(line[2:], Project(line[2:], [], []))
            project.sessions.append([])
            at += 4 * 86400
        elif line.startswith("?"):
            project.questions.append((text, [texts[label] for label in head.split()[1:]]))
        elif line.startswith(("u", "a")):
            project.sessions[-1].append(Turn(line[0] == "u", text, at))
            texts[head[2:]] = text
    return list(projects.values())


def write_transcripts(home: Path, projects: list[Project]) -> None:
    for project in projects:
        cwd = home / "src" / project.name
        cwd.mkdir(parents=True)
        folder = home / ".claude/projects" / encode(str(cwd))
        folder.mkdir(parents=True)
        for number, turns in enumerate(project.sessions):
            session = uuid.uuid5(uuid.NAMESPACE_OID, f"{project.name} {number}")
            with open(folder / f"{session}.jsonl", "w") as stream:
                for is_users, text, at in turns:
                    record = {"type": "user" if is_users else "assistant", "cwd": str(cwd)}
                    record["timestamp"] = datetime.fromtimestamp(at, UTC).isoformat()
                    message = {"content": [{"type": "text", "text": text}]}
                    print(json.dumps(record | {"message": message}), file=stream)


def score(home: Path, projects: list[Project], budget: int) -> float:
    """The mean share of a question's evidence that stands whole on the page of `recall --here`."""
    shares = []
    with open_index() as reader:
        for project in projects:
            scope = Scope(here=str(home / "src" / project.name))
            for question, evidence in project.questions:
                printed = " ".join(page.recall(reader, question, scope, budget).markdown.split())
                shares.append(statistics.mean(" ".join(e.split()) in printed for e in evidence))
    return 100 * statistics.mean(shares)


def figures(
    name: str, projects: list[Project], budget: int, model: str, targets: tuple[int, int] = (0, 0)
) -> Iterator[Figure]:
    """In a throwaway home, which becomes this process's."""
    what = f"{name} ({sum(len(project.questions) for project in projects)} questions)"
    with tempfile.TemporaryDirectory(prefix="ccmemd") as folder:
        home = Path(folder).resolve()
        write_transcripts(home, projects)
        for variable in ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"):
            os.environ.pop(variable, None)
        os.environ["HOME"] = str(home)
        display._home.cache_clear()
        yield _figure(f"{what}, by words", score(home, projects, budget), targets[0])
        if model:
            config = home / ".config/ccmemd"
            config.mkdir(parents=True)
            (config / "config.toml").write_text(f"[recall]\nmodel = {json.dumps(model)}\n")
            meaning.fetch(model)
            meaning.embed_pending(model)
            yield _figure(f"{what}, with meaning", score(home, projects, budget), targets[1])


def _figure(what: str, share: float, target: int) -> Figure:
    return Figure(what, f"{share:.1f}%", f"≥ {target}%" if target else "", share >= target)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("zip", type=Path, help="LoCoMo's data/locomo10.zip")
    parser.add_argument("--held-out", action="store_true", help="the five that are not for tuning")
    parser.add_argument("--model", default=meaning.DEFAULT_MODEL, help="empty for words alone")
    given = parser.parse_args()
    name, numbers = ("held out", HELD_OUT) if given.held_out else ("tuning", TUNING)
    conversations = list(locomo(given.zip, numbers))
    for measured in (
        figures(f"LoCoMo, {name}", conversations, _LOCOMO_BUDGET, given.model, (72, 80)),
        figures("Coding", coding(), _CODING_BUDGET, given.model),
    ):
        for figure in measured:
            print(
                f"{figure.what}: {figure.measured}{'' if figure.is_met else ' (missed)'}",
                flush=True,
            )


if __name__ == "__main__":
    main()
