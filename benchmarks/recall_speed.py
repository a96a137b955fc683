"""How long `recall` takes beside a daemon: `python -m benchmarks.recall_speed [STORES [MODEL]]`."""

import contextlib
import itertools
import json
import sqlite3
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ccmemd.recall import model_files

from . import home, running
from .bench import PROGRAM, Bench, Figure, against, at_most, side_by_side

# Two of its words are in nearly every passage of the benchmark home, which is the worst case.
QUESTION = "how do we deploy the cache"
_REAL_VECTORS = 200


def by_words(bench: Bench) -> Iterator[Figure]:
    here = ("env", "-C", home.workspace(bench.home, 0))
    commands = {
        "`status`": bench.command(PROGRAM, "status"),
        "`recall`": bench.command(PROGRAM, "recall", QUESTION),
        "`recall --here`": bench.command(*here, PROGRAM, "recall", QUESTION, "--here"),
    }
    took = side_by_side(commands, rounds=15)
    for name in list(commands)[1:]:
        yield against(name, took[name], took["`status`"], "`status`", 2.5)


def with_meaning(bench: Bench, model: str) -> Iterator[Figure]:
    """`model` is a folder. Embedding all would take an hour, so a few real vectors are repeated."""
    from ccmemd.recall import embedder

    files = model_files.locate(model)
    derived = bench.data / "derived"
    other = bench.home / "with-meaning"  # a config that the daemon does not see
    (other / "ccmemd").mkdir(parents=True, exist_ok=True)
    (other / "ccmemd/config.toml").write_text(f"[recall]\nmodel = {json.dumps(model)}\n")
    recall = bench.command("env", f"XDG_CONFIG_HOME={other}", PROGRAM, "recall", QUESTION)
    recall()
    with contextlib.closing(sqlite3.connect(derived / "recall.db")) as tables:
        texts = dict(tables.execute("SELECT digest, text FROM passages"))
    sample = itertools.islice(texts.values(), _REAL_VECTORS)
    vectors = itertools.cycle(map(embedder.Embedder(files).embed, sample))
    with contextlib.closing(sqlite3.connect(derived / "vectors.db")) as saved, saved:
        saved.execute("INSERT INTO model VALUES (?)", [files.fingerprint()])
        saved.executemany("REPLACE INTO vectors VALUES (?, ?)", zip(texts, vectors, strict=False))
    took = side_by_side({"": recall}, rounds=9)[""]
    yield at_most(f"`recall` with meaning, {len(texts):,} passages", took, "s", 1)


def main(stores: str = "1000", model: str = "") -> None:
    with tempfile.TemporaryDirectory(prefix="ccmemd") as folder:
        path = Path(folder).resolve()
        home.build(path, int(stores))
        bench = Bench(path, int(stores))
        with running.daemon(bench):
            for figure in itertools.chain(
                by_words(bench), with_meaning(bench, model) if model else ()
            ):
                print(f"{figure.what}: {figure.measured}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
