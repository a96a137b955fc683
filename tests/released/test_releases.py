"""Whatever a release stored opens whole in this one, and gives the answers that it gave."""

import contextlib
import hashlib
import json
import sqlite3
from pathlib import Path

import pytest

from ccmemd.claude.names import encode
from ccmemd.index import database
from ccmemd.index.read import Reader
from ccmemd.index.read.journal import last_operation

from .record import HOME

pytestmark = [
    pytest.mark.slow,
    pytest.mark.parametrize(
        "release", sorted(Path(__file__).parent.glob("[0-9]*")), ids=lambda folder: folder.name
    ),
]
# These depend on the disk or the day, which the recording does not bring along.
LIVE = {"prompt_history_bytes", "transcript_bytes", "findings", "concerns"}
COUNTED_RELINKED_STORES = ("1.0.0", "1.1.0")


def load(file, release, home=HOME):
    script = (release / "index.sql").read_text("utf-8")
    if home != HOME:  # and onto a mount that every machine has
        for old, new in (("'/home'", "'/'"), (HOME, home), (encode(HOME), encode(home))):
            script = script.replace(old, new)
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    with contextlib.closing(sqlite3.connect(file)) as connection:
        connection.executescript(script)


def rows(file, query):
    with contextlib.closing(sqlite3.connect(file)) as connection:
        return connection.execute(query).fetchall()


def upgrade():
    with database.Index() as index, index.write():
        pass


def as_released(now, then):
    """Without what later releases have added."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {k: then[k] if k in LIVE else as_released(now[k], then[k]) for k in then}
    if isinstance(now, list) and isinstance(then, list):
        return [as_released(*pair) for pair in zip(now, then, strict=True)]
    return now


def leave_relinked_stores_out_of_the_counts(status):
    for store in status["stores"]:
        if store["relinked_to"]:
            status["counts"]["stores"] -= 1
            status["counts"][store["status"].lower()] -= 1


def test_its_migrations_have_not_changed(home, release):
    load(then := home.path / "then.db", release)
    [(revision,)] = rows(then, "SELECT * FROM alembic_version")
    database.migrate(now := str(home.path / "now.db"), revision)
    schema = "SELECT name, sql FROM sqlite_master ORDER BY name"
    assert rows(now, schema) == rows(then, schema)


def test_every_view_keeps_its_columns_and_rows(home, release):
    load(then := home.path / "then.db", release)
    load(home.index, release)
    upgrade()
    for (view,) in rows(then, "SELECT name FROM sqlite_master WHERE type = 'view'"):
        columns = ", ".join(column[1] for column in rows(then, f"PRAGMA table_info({view})"))
        query = f"SELECT {columns} FROM {view} ORDER BY {columns}"
        assert rows(home.index, query) == rows(then, query) != [], view


def test_every_version_is_whole(home, release):
    load(home.index, release)
    digests = rows(home.index, "SELECT digest FROM contents")
    upgrade()
    with Reader() as reader:
        assert [(hashlib.sha256(reader.content(d)).hexdigest(),) for (d,) in digests] == digests


def test_the_commands_answer_as_they_did(home, release):
    load(home.index, release)
    upgrade()
    for query, then in json.loads((release / "answers.json").read_text()).items():
        if query.startswith("status") and release.name in COUNTED_RELINKED_STORES:
            leave_relinked_stores_out_of_the_counts(then)
        assert as_released(home.json(*query.split(), "--cached"), then) == then, query


def test_its_notes_can_be_restored(home, release):
    load(home.index, release, str(home.path))
    store = home.folder_of(home.workspace("api"))
    home.run("restore", "api", "--yes")
    home.run("restore", "api", "a.md", "--version", "v3", "--yes")
    assert (store / "a.md").read_text() == "a first"
    assert len(list(store.iterdir())) == 4


def test_its_last_operation_is_still_there_to_undo(home, release):
    load(home.index, release)
    upgrade()
    with Reader() as reader:
        assert "~/w/api" in last_operation(reader).summary


def test_the_stores_of_its_relinks_are_one_project(home, release):
    load(home.index, release)
    upgrade()
    status = home.json("status", "--cached")
    projects = {store["path"]: store["project"] for store in status["stores"]}
    assert projects[f"{HOME}/w/old"] == projects[f"{HOME}/w/shop"] != projects[f"{HOME}/w/api"]
    assert home.json("show", f"{HOME}/w/old", "--cached")["path"] == f"{HOME}/w/shop"
    assert status["counts"]["relinked"] == 1


def test_its_bundle_imports(home, release):
    store = home.folder_of(home.workspace("api"))
    home.run("import", release / "bundle.zip", "--yes")
    assert (store / "a.md").read_text() == "a second"
    assert (store / "caf\udce9.md").read_bytes() == "a 中文 note\r\n".encode()
