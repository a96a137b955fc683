"""How much of an answer `recall` prints on small talk, as a check that ranking holds beyond code.

LoCoMo is by Maharana, Lee, Tulyakov, Bansal, Barbieri and Fang, who also labelled its evidence:
https://github.com/snap-research/locomo, `data/locomo10.zip`.
"""

import argparse
import json
import re
import statistics
import uuid
import zipfile
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from ccmemd.claude.names import encode
from ccmemd.recall import page
from ccmemd.refresh.opening import open_index
from ccmemd.sessions.scope import Scope

from . import recall_home

TUNING = (26, 30, 41, 42, 43)
HELD_OUT = (44, 47, 48, 49, 50)
_UNANSWERABLE = 5  # LoCoMo's category of questions with a false premise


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


def write_transcripts(home: Path, projects: list[Project]) -> None:
    for project in projects:
        cwd = home / "src" / project.name
        cwd.mkdir(parents=True, exist_ok=True)
        folder = home / ".claude/projects" / encode(str(cwd))
        folder.mkdir(parents=True, exist_ok=True)
        for number, turns in enumerate(project.sessions):
            session = uuid.uuid5(uuid.NAMESPACE_OID, f"{project.name} {number}")
            with open(folder / f"{session}.jsonl", "w") as stream:
                for is_users, text, at in turns:
                    record = {"type": "user" if is_users else "assistant", "cwd": str(cwd)}
                    record["timestamp"] = datetime.fromtimestamp(at, UTC).isoformat()
                    message = {"content": [{"type": "text", "text": text}]}
                    print(json.dumps(record | {"message": message}), file=stream)


def score(home: Path, projects: list[Project]) -> float:
    """The mean share of a question's evidence that stands whole on the page of `recall --here`."""
    shares = []
    with open_index() as reader:
        for project in projects:
            scope = Scope(here=str(home / "src" / project.name))
            for question, evidence in project.questions:
                printed = page.recall(reader, question, scope, recall_home.BUDGET).markdown
                found = [recall_home.is_on_page(text, printed) for text in evidence]
                shares.append(statistics.mean(found))
    return statistics.mean(shares)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.recall_locomo", description=__doc__)
    parser.add_argument("zip", type=Path, help="LoCoMo's data/locomo10.zip")
    parser.add_argument("--held-out", action="store_true", help="the five that are not for tuning")
    recall_home.add_options(parser)
    given = parser.parse_args()
    projects = list(locomo(given.zip, HELD_OUT if given.held_out else TUNING))
    print(f"{sum(len(project.questions) for project in projects)} questions")
    with recall_home.own_home(given.keep) as home:
        write_transcripts(home, projects)
        print(f"By words: {score(home, projects):.1%}", flush=True)
        if given.model:
            recall_home.switch_meaning_on(home, given.model)
            print(f"With meaning: {score(home, projects):.1%}")


if __name__ == "__main__":
    main()
