"""How many questions about real work `recall` answers, over all projects, within 1,000 tokens.

HOME is a folder with `.claude/projects` and `.codex/sessions`, which is only read. Each line of
QUESTIONS is JSON with `question`, `kind` and `evidence`: literal strings, any one of which counts
if it is on the page. A question that has no answer has none.
"""

import argparse
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ccmemd.recall import page
from ccmemd.refresh.opening import open_index
from ccmemd.sessions.scope import Scope

from . import recall_home
from .recall_baseline import PlainSearch
from .recall_home import BUDGET


class Labelled(NamedTuple):
    question: str
    kind: str
    evidence: list[str]


class Reply(NamedTuple):
    page: str
    is_refused: bool
    is_flagged: bool = False  # it names words that occur nowhere, and prints passages all the same


Replies = dict[str, Reply]  # by question


def read_questions(file: Path) -> list[Labelled]:
    lines = file.read_text("utf-8-sig").splitlines()
    records = [json.loads(line) for line in lines if line.strip()]
    return [Labelled(one["question"], one["kind"], one["evidence"]) for one in records]


def ask_recall(questions: list[Labelled]) -> Replies:
    replies = {}
    with open_index() as reader:
        for one in questions:
            answer = page.recall(reader, one.question, Scope(), BUDGET)
            is_flagged = bool(answer.passages and answer.remark)
            replies[one.question] = Reply(answer.markdown, not answer.passages, is_flagged)
    return replies


def ask_baseline(questions: list[Labelled], transcripts: Path) -> Replies:
    search = PlainSearch(transcripts)
    pages = {one.question: search.page(one.question, BUDGET) for one in questions}
    return {question: Reply(text, not text) for question, text in pages.items()}


def is_answered(one: Labelled, replies: Replies) -> bool:
    return any(recall_home.is_on_page(text, replies[one.question].page) for text in one.evidence)


def table(questions: list[Labelled], methods: dict[str, Replies]) -> Iterator[list[str]]:
    """The rows of a table with a column for each method."""
    good = [one for one in questions if one.evidence]
    unanswerable = [one for one in questions if not one.evidence]
    columns = methods.values()
    yield ["Questions", *methods]
    yield ["---"] * (1 + len(methods))
    kinds = sorted({one.kind for one in good})
    groups = {kind: [one for one in good if one.kind == kind] for kind in kinds}
    for name, group in (groups | {"All that have an answer": good}).items():
        answered = [sum(is_answered(one, replies) for one in group) for replies in columns]
        shares = [f"{number} ({number / max(1, len(group)):.0%})" for number in answered]
        yield [f"{name} ({len(group)})", *shares]
    for name, group in (("With an answer", good), ("Without one", unanswerable)):
        given = [[replies[one.question] for one in group] for replies in columns]
        refused = [str(sum(reply.is_refused for reply in column)) for column in given]
        flagged = [str(sum(reply.is_flagged for reply in column)) for column in given]
        yield [f"{name} ({len(group)}): refused", *refused]
        yield [f"{name} ({len(group)}): flagged", *flagged]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.recall_work", description=__doc__)
    parser.add_argument("home", type=Path, metavar="HOME")
    parser.add_argument("questions", type=Path, metavar="QUESTIONS")
    parser.add_argument("--misses", action="store_true", help="list what recall did not answer")
    recall_home.add_options(parser)
    given = parser.parse_args()
    transcripts = given.home.resolve()
    questions = read_questions(given.questions)
    with recall_home.own_home(given.keep) as home:
        os.environ["CLAUDE_CONFIG_DIR"] = str(transcripts / ".claude")
        os.environ["CODEX_HOME"] = str(transcripts / ".codex")
        methods = {"By words": ask_recall(questions)}
        if given.model:
            recall_home.switch_meaning_on(home, given.model)
            methods["With meaning"] = ask_recall(questions)
    for row in table(questions, methods | {"Plain FTS5": ask_baseline(questions, transcripts)}):
        print(f"| {' | '.join(row)} |")
    if given.misses:
        for method, replies in methods.items():
            for one in questions:
                if one.evidence and not is_answered(one, replies):
                    print(f"{method} missed: [{one.kind}] {one.question}")


if __name__ == "__main__":
    main()
