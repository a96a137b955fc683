"""`recall` beside a daemon, and what the daemon does for it in the background."""

import os
import shutil
import time

import pytest

from ccmemd.refresh import recall_backlog
from tests.sessions.past import DECISION, claude
from tests.sessions.test_keeping import aged, copies, expire, typed
from tests.support.daemon import Daemon
from tests.support.home import eventually

pytestmark = pytest.mark.slow


def found(home, word):
    return sorted(passage["text"] for passage in home.json("recall", word))


def test_every_kind_of_change_shows_in_the_next_call(home):
    first, _ = claude(home, "a", "otters one"), home.project("shop", {"n.md": "nothing"})
    linked = claude(home, "l", "nothing yet", project="linked").parent
    linked.symlink_to(linked.rename(home.path / "elsewhere"))
    daemon = Daemon(home)
    assert found(home, "otters") == ["otters one"]
    claude(home, "b", "otters two", project="new")
    claude(home, "l", "otters three", project="linked")
    assert found(home, "otters") == ["otters one", "otters three", "otters two"]
    first.unlink()
    shutil.rmtree(home.folder_of("new").parent)
    assert found(home, "otters") == ["otters three"]
    daemon.stop()
    claude(home, "c", "otters four")
    Daemon(home)
    assert found(home, "otters") == ["otters four", "otters three"]


def test_the_daemon_keeps_conversations_with_no_command_run(home):
    home.configure('[sessions]\nkeep = "forever"')
    claude(home, "young", "some about quokka")
    daemon = Daemon(home, env={"PYTHONPROFILEIMPORTTIME": "1"})
    old = aged(claude(home, "old", DECISION), 31)
    eventually(lambda: copies(home) == ["waiting/old.jsonl", "waiting/young.jsonl"])
    shutil.rmtree(old.parent)
    eventually(lambda: copies(home) == ["aside/young.jsonl", "kept/old.jsonl"])
    own_lines = [line for line in daemon.log().splitlines() if line.startswith("import time:")]
    assert own_lines and not [line for line in own_lines if "ccmemd.sessions" in line]
    assert found(home, "postgres") == [DECISION]


def test_an_expired_conversation_is_there_for_the_very_next_call(home):
    home.configure('[sessions]\nkeep = "1d"')
    file = aged(claude(home, "old", DECISION), 100)
    Daemon(home)
    assert found(home, "postgres") == [DECISION]
    file.unlink()
    assert found(home, "postgres") == [DECISION] and copies(home) == ["kept/old.jsonl"]


def test_there_is_no_work_for_a_process_until_something_changes(home, ccmemd):
    from ccmemd.daemon.recall_job import prepare
    from ccmemd.recall.upkeep import work_off

    def work():
        return prepare(lambda: ccmemd("scan"))

    file = aged(claude(home, "a", DECISION), 31)
    assert work() is None
    home.configure('[sessions]\nkeep = "2s"')
    work_off(work()[-1])
    assert work() is None
    file.unlink()
    work_off(stamp := work()[-1])
    eventually(lambda: not recall_backlog.is_done(stamp))  # the copy's time is up


def test_a_job_waits_for_quiet_and_runs_once_at_the_lowest_priority(home, monkeypatch):
    from ccmemd.daemon.background import BackgroundJob

    clock, log = [0.0], home.path / "runs"
    program = f"import os, time; time.sleep(0.2); print(os.nice(0), file=open({str(log)!r}, 'a'))"
    job = BackgroundJob("test", lambda: ["-c", program])
    with monkeypatch.context() as patch:
        patch.setattr(time, "monotonic", lambda: clock[0])
        for clock[0] in range(100):
            job.note_activity()
            assert not job.is_due()
        clock[0] += 10
        job.start_if_due()
        job.start_if_due()
    assert eventually(lambda: os.path.exists(log) and log.read_text()) == "19\n"
    assert not job.is_due()
    job.stop()


def test_a_purge_of_an_expired_conversation_shows_in_the_very_next_call(home, ccmemd):
    home.configure('[sessions]\nkeep = "forever"')
    typed(home, x=1, a=5)
    expire(ccmemd, claude(home, "a", DECISION, project="a", day=5))
    Daemon(home)
    assert found(home, "postgres") == [DECISION]
    typed(home, x=1)
    assert found(home, "postgres") == [] and copies(home) == []
