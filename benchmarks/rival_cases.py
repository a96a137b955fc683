"""Writes from the history of a store, each with the notes that the hook should name for it."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ccmemd.claude import notes
from ccmemd.notes.references import is_index
from ccmemd.text.alignment import replacements

from .store_history import Step

_FEWEST_NOTES = 5  # among fewer, any guess is right too often
_FEWEST_WORDS = 8
_MOST_REWRITES = 60  # of one store, so that no long history outweighs the others
_REPLAYED = "a.md"  # a name that gives nothing away


class Case(NamedTuple):
    kind: str
    file: str
    text: str
    store: dict[str, str]  # as it was before the write
    expected: set[str]  # naming any of these is right


def labelled_notes(repository: str, folder: str, steps: Iterable[Step]) -> Iterator[Case]:
    """The new notes that `rival_set.txt` has a label for, without their links to other notes.

    A link would give the answer away, and a model that writes a rival knows of no note to link.
    """
    labels = _labels(repository)
    for step in steps:
        for file in step.written:
            key = _key(folder, file)
            if key in labels and file not in step.before and len(step.before) >= _FEWEST_NOTES:
                kind, earlier = labels.pop(key)
                expected = {one for one in step.before if _key(folder, one) in earlier}
                text = _without_links(step.after[file], step.before)
                if expected or kind != "same":  # else the earlier note was gone by then
                    yield Case(kind, file, text, step.before, expected)


def rewritten_passages(steps: Iterable[Step]) -> list[Case]:
    """Lines that took the place of others in a note, as if they had been saved as a new note."""
    cases: list[Case] = []
    for step in steps:
        if len(step.before) >= _FEWEST_NOTES:
            edited = [file for file in step.written if file in step.before and not is_index(file)]
            cases += filter(None, (_first_rewrite(step, file) for file in edited))
    cases.sort(key=lambda case: hashlib.sha256(case.text.encode()).digest())
    return cases[:_MOST_REWRITES]


def _first_rewrite(step: Step, file: str) -> Case | None:
    old = notes.parse(step.before[file]).body.split("\n")
    new = notes.parse(step.after[file]).body.split("\n")
    for replaced in replacements(old, new):
        text = _without_links("\n".join(new[number] for number in replaced.new), step.before)
        words = set(re.findall(r"\w+", text.lower()))
        old_words = set(re.findall(r"\w+", " ".join(old[n] for n in replaced.old).lower()))
        if min(len(words), len(old_words)) >= _FEWEST_WORDS:
            kind = "amended" if 2 * len(words & old_words) >= len(words) else "rewritten"
            return Case(kind, _REPLAYED, text, step.before, {file})
    return None


def _without_links(text: str, files: Iterable[str]) -> str:
    text = re.sub(r"\[\[[^\]\n]*\]\]", "", text)
    for file in files:
        text = text.replace(file, "")
    return text


def _key(folder: str, file: str) -> str:
    return hashlib.sha256(f"{folder}/{file}".encode()).hexdigest()[:8]


def _labels(repository: str) -> dict[str, tuple[str, list[str]]]:
    """By a note's key, its label and the keys of the earlier notes that say the same."""
    labels = {}
    for line in Path(__file__).with_name("rival_set.txt").read_text("utf-8").splitlines():
        if line.startswith(f"{repository} | "):
            _, label, entries = line.split(" | ")
            for entry in entries.split():
                key, _, earlier = entry.partition(":")
                labels[key] = label, earlier.split(",")
    return labels


def shortened(case: Case) -> Iterator[Case]:
    """An unrelated note as its first paragraph, the form that a replayed passage has."""
    paragraphs = notes.parse(case.text).body.split("\n\n")
    first = next((one for one in paragraphs if len(one.split()) >= _FEWEST_WORDS), None)
    if case.kind == "unrelated" and first:
        yield case._replace(kind="unrelated, cut short", file=_REPLAYED, text=first)
