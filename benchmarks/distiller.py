"""Precision and recall of the offline distiller: `python -m benchmarks.distiller [--misses]`.

Each message is distilled as a session of its own, and counts as picked if any statement in it is.
`--misses` lists the mistakes on the tuning part only, so that the other part stays unseen.
"""

import sys
from pathlib import Path
from typing import NamedTuple

from ccmemd.sessions.model import Role
from ccmemd.titan.distiller import Distiller
from ccmemd.titan.findings import FindingKind

PARTS = ("tuning", "held-out")


class Outcome(NamedTuple):
    message: str
    label: str | None
    picked: str | None


def outcomes(part: str) -> list[Outcome]:
    results = []
    for line in Path(__file__).with_name("distiller_set.txt").read_text("utf-8").splitlines():
        if line.startswith(f"{part} | "):
            _, role, label, message = line.split(" | ", 3)
            distiller = Distiller()
            distiller.hear(Role(role), message)
            kinds = (
                found.kind for found in distiller.findings() if found.kind != FindingKind.SUMMARY
            )
            results.append(Outcome(message, None if label == "-" else label, next(kinds, None)))
    return results


def table_row(part: str) -> str:
    results = outcomes(part)
    hits = [result for result in results if result.label and result.picked]
    picked = sum(result.picked is not None for result in results)
    lasting = sum(result.label is not None for result in results)
    right_kind = sum(result.label == result.picked for result in hits)
    shares = [(len(hits), picked), (len(hits), lasting), (right_kind, len(hits))]
    cells = " | ".join(f"{some / whole:.0%} ({some} of {whole})" for some, whole in shares)
    return f"| {part} | {len(results)} | {cells} |"


def main() -> None:
    print("| Part | Messages | Precision | Recall | Right kind |")
    print("|---|---|---|---|---|")
    print(*map(table_row, PARTS), sep="\n")
    if "--misses" in sys.argv:
        for message, label, picked in outcomes("tuning"):
            if label != picked:
                print(f"{label} taken for {picked}: {message}")


if __name__ == "__main__":
    main()
