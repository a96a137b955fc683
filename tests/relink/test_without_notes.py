"""`relink.auto` for a folder that has conversations and no notes."""

import json
import os

import pytest

from ccmemd.index.database import Index
from ccmemd.plans.apply import apply
from ccmemd.relink import without_notes
from tests.support.daemon import Daemon
from tests.support.home import eventually
from tests.support.scanning import scan

from .test_automatic import AUTO, end, operations, running_session, transcripts_of

pytestmark = pytest.mark.slow


@pytest.fixture
def daemon(home):
    home.configure(AUTO)
    (home.root / "projects").mkdir(parents=True)
    return Daemon(home)


def witnessed(home, folder):
    """Wait until the daemon has seen the very folder that is at this path."""

    def is_known():
        rows = home.sql("SELECT value FROM marks WHERE name = 'folders_without_notes'")
        return rows and folder.stat().st_ino in json.loads(rows[0]["value"]).get(str(folder), [])

    eventually(is_known)
    return folder


def test_the_real_client_continues_in_the_renamed_folder(home, client, daemon):
    old = home.workspace("old")
    client.run(old, "The parrot is called Polly.")
    new = witnessed(home, old).rename(home.work / "new")
    eventually(lambda: transcripts_of(home, "new"))
    assert "Polly" in home.run("recall", "--here", "parrot", cwd=new).stdout
    assert home.json("sessions", "--here", cwd=home.workspace("old"))["sessions"] == []
    client.run(new, "What is it called?", "--continue")
    assert "Polly" in client.sent()


def test_each_move_is_followed_and_an_undone_one_is_not_repeated(home, daemon):
    folder = home.workspace("old")
    idle = home.transcript("old").name
    busy, session = running_session(home, "old")
    folder = witnessed(home, folder).rename(home.work / "second")
    eventually(lambda: transcripts_of(home, "second") == {idle})
    end(session)
    eventually(lambda: transcripts_of(home, "second") == {idle, busy.name})
    witnessed(home, folder).rename(home.work / "third")
    eventually(lambda: operations(home) == ["done"] * 3)
    assert transcripts_of(home, "third") == {idle, busy.name}

    home.run("undo", "--yes")
    home.transcript("other")
    witnessed(home, home.work / "other")
    assert transcripts_of(home, "second") == {idle, busy.name}


def test_the_conversations_of_a_namesake_and_of_an_earlier_folder_stay(home, daemon):
    earlier = home.transcript("my-app")
    os.utime(earlier, (1.7e9, 1.7e9))
    home.workspace("my_app")
    namesakes = home.transcript("my_app")
    folder = home.workspace("my-app")
    own = home.transcript("my-app")
    witnessed(home, folder).rename(home.work / "shop")
    eventually(lambda: operations(home) == ["done"])
    assert transcripts_of(home, "shop") == {own.name}
    assert earlier.exists() and namesakes.exists()


def test_the_conversations_of_a_pinned_repository_s_subfolder_wait_with_its_notes(home, daemon):
    repository, _ = home.project("repository")
    (repository / ".git").mkdir()
    inner = home.workspace("repository/api")
    waiting = home.transcript("repository/api")
    loose = home.workspace("loose")
    home.transcript("loose")
    witnessed(home, inner)
    witnessed(home, loose)
    home.run("pin", repository)
    repository.rename(home.work / "moved")
    loose.rename(home.work / "followed")
    eventually(lambda: transcripts_of(home, "followed"))
    assert waiting.exists()


def test_a_folder_that_moves_on_while_it_is_followed_is_not_lost(home, monkeypatch):
    def apply_and_move_on(plan, index):
        apply(plan, index)
        second.rename(home.work / "third")
        monkeypatch.setattr(without_notes, "apply", apply)

    folder = home.workspace("old")
    name = home.transcript("old").name
    scan()
    with Index() as index:
        without_notes.follow(index, [])
        second = folder.rename(home.work / "second")
        monkeypatch.setattr(without_notes, "apply", apply_and_move_on)
        without_notes.follow(index, [str(second)])
        without_notes.follow(index, [str(home.work / "third")])
    assert transcripts_of(home, "third") == {name}
