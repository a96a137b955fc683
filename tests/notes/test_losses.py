"""Telling lost notes from notes that were purged, rewound or archived."""

import json
import shutil
import time

import pytest

from ccmemd.index.read import Reader
from ccmemd.notes.losses import recent_losses
from tests.checks.support import indexed, scan
from tests.support.mock_api import script

pytestmark = pytest.mark.slow

NOTES = {f"n{number}.md": f"Fact {number}.\n" for number in range(4)}
SESSION = "11111111-1111-4111-8111-111111111111"
CHECKPOINTS = "CLAUDE_CODE_ENABLE_SDK_FILE_CHECKPOINTING=1"


def lost():
    """After a scan, by workspace name, how many notes are reported as lost."""
    scan()
    with Reader() as reader:
        losses = recent_losses(reader, 3600)
    return {loss.store.name.rpartition("-")[2]: loss.notes for loss in losses}


def set_history(home, *workspaces):
    (home.root / "history.jsonl").write_text("")
    home.prompt_history(*workspaces)


@pytest.mark.parametrize("others", [(), ("site",)])
def test_a_project_that_left_the_prompt_history_was_purged(home, others):
    _, folder = home.project("app", indexed(NOTES))
    set_history(home, "app", *others)
    scan()
    shutil.rmtree(folder.parent)
    set_history(home, *others)
    assert lost() == {}


def test_a_purge_excuses_neither_another_project_nor_a_later_accident(home):
    folders = [home.project(name, indexed(NOTES))[1] for name in ("app", "site", "headless")]
    set_history(home, "app", "site")
    scan()
    for folder in folders:
        shutil.rmtree(folder.parent)
    set_history(home, "site")
    assert lost() == {"site": 5, "headless": 5}
    home.store("app", {"new.md": "New"})
    scan()
    shutil.rmtree(folders[0])
    assert lost()["app"] == 1


def test_a_root_that_was_wiped_and_begun_anew_was_not_purged(home):
    home.project("app", indexed(NOTES))
    set_history(home, "app")
    scan()
    shutil.rmtree(home.root)
    home.transcript("other")
    prompt = {"project": str(home.work / "other"), "timestamp": 1000 * time.time()}
    (home.root / "history.jsonl").write_text(json.dumps(prompt) + "\n")
    assert lost() == {"app": 5}


@pytest.mark.parametrize("put", [shutil.move, shutil.copy])
def test_notes_that_went_into_a_hidden_folder_were_archived(home, put):
    _, folder = home.project("app", indexed(NOTES))
    scan()
    (folder / ".archive").mkdir()
    for file in NOTES:
        put(folder / file, folder / ".archive")
        (folder / file).unlink(missing_ok=True)
    assert lost() == {}


def test_an_earlier_backup_in_a_hidden_folder_explains_no_deletion(home):
    _, folder = home.project("app", indexed(NOTES))
    shutil.copytree(folder, home.path / "backup")
    (home.path / "backup").rename(folder / ".backup")
    scan()
    for file in NOTES:
        (folder / file).unlink()
    assert lost() == {"app": 4}


@pytest.fixture
def written_by_the_client(home, client):
    """The workspace of a real session that made every note of its store, and one file of code."""
    workspace = home.workspace("app")
    files = {f"{{MEM}}/{file}": text for file, text in indexed(NOTES).items()}
    files[str(workspace / "main.py")] = "pass\n"
    calls = [["Write", {"file_path": path, "content": text}] for path, text in files.items()]
    options = ["--session-id", SESSION, "--permission-mode", "acceptEdits"]
    client.run(workspace, script(*calls), *options, variables=CHECKPOINTS)
    scan()
    return workspace


def test_the_real_client_s_purge_is_no_loss(home, client, written_by_the_client):
    client.run(written_by_the_client, "", "purge", "--yes", str(written_by_the_client))
    assert not home.folder_of("app").exists()
    assert lost() == {}


def test_the_real_client_s_rewind_is_no_loss(home, client, written_by_the_client):
    lines = home.folder_of("app").with_name(f"{SESSION}.jsonl").read_text().splitlines()
    turn = next(record["uuid"] for record in map(json.loads, lines) if record["type"] == "user")
    options = ["-p", "--resume", SESSION, "--rewind-files", turn]
    client.run(written_by_the_client, "", *options, variables=CHECKPOINTS)
    assert not list(home.folder_of("app").iterdir())
    assert lost() == {}


def test_deleting_what_a_session_just_wrote_is_no_rewind(home, written_by_the_client):
    for file in indexed(NOTES):
        (home.folder_of("app") / file).unlink()
    assert lost() == {"app": 5}
