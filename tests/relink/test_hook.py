import json
import shlex
import shutil
import subprocess
import sys

import pytest

from tests.support.daemon import Daemon
from tests.support.home import PROGRAM
from tests.support.stores import everything_in, moved, repository

pytestmark = pytest.mark.slow


def hook(home, cwd, source="startup", **options):
    result = home.run("hook", input=json.dumps({"cwd": str(cwd), "source": source}), **options)
    assert result.stderr == ""
    return result.stdout and json.loads(result.stdout).get("systemMessage", "")


def test_the_line_appears_in_the_moved_folder_only_and_until_the_relink(home, ccmemd):
    repository(home.workspace("old"))
    moved(home, ccmemd)
    ccmemd("scan")
    line = hook(home, home.work / "new")
    assert line.endswith("at ~/w/old. Run: ccmemd relink ~/w/old") and "1 note of" in line
    assert hook(home, home.workspace("new/src")) == line
    assert hook(home, repository(home.workspace("new/vendor"))) == ""
    assert hook(home, home.work / "other") == ""
    assert hook(home, home.work / "new", "compact") == ""
    assert hook(home, home.work / "new", env={"CLAUDE_CONFIG_DIR": str(home.work)}) == ""
    assert (
        hook(home, home.work / "new", env={"CLAUDE_CODE_REMOTE_MEMORY_DIR": str(home.work)}) == ""
    )
    ccmemd("relink", "old", "--yes")
    assert hook(home, home.work / "new") == ""


def test_a_rename_that_no_scan_has_seen_is_noticed_without_one(home, ccmemd):
    moved(home, ccmemd)
    scans = home.sql("SELECT * FROM v_scans")
    assert hook(home, home.work / "new").endswith("ccmemd relink ~/w/old --to ~/w/new")
    assert home.sql("SELECT * FROM v_scans") == scans
    (home.work / "new").rmdir()
    assert hook(home, home.workspace("new")) == ""  # very likely the same inode


def test_a_workspace_whose_parent_became_a_repository_is_told(home, ccmemd):
    workspace, _ = home.project("mono/app")
    ccmemd("scan")
    assert hook(home, workspace) == ""
    repository(workspace.parent)
    assert hook(home, workspace).endswith("relink ~/w/mono/app --to ~/w/mono/app")


@pytest.mark.parametrize("text", ["", "{", "[]", '{"cwd": 5}', '{"cwd": "/no\\u0000where"}'])
def test_bad_input_is_met_with_silence(home, ccmemd, text):
    ccmemd("scan")
    result = home.run("hook", input=text)
    assert result.stdout + result.stderr == ""


def test_no_index_is_made_and_a_damaged_one_is_left_alone(home):
    before = everything_in(home.path)
    assert hook(home, home.work) == "" and everything_in(home.path) == before
    home.data.mkdir(parents=True)
    home.index.write_text("not a database" * 100)
    assert hook(home, home.work) == "" and home.index.read_text() == "not a database" * 100


def test_it_gives_up_rather_than_hold_a_session(home):
    process = home.start([PROGRAM, "hook"], stdin=subprocess.PIPE)
    assert process.wait(60) == 0
    process.stdin.close()


def test_it_loads_nothing_heavy(home, ccmemd):
    moved(home, ccmemd)
    result = subprocess.run(
        [sys.executable, "-X", "importtime", PROGRAM, "hook"],
        input=json.dumps({"cwd": str(home.work / "new")}),
        env=home.environment(),
        capture_output=True,
        text=True,
    )
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "relink" in result.stdout and "sqlite3" in loaded
    assert not loaded & {"typer", "rich", "sqlalchemy"}


def test_the_real_client_remembers_again_after_its_folder_was_renamed(home, client):
    old, new = home.workspace("my-app"), home.work / "shop"
    client.run(old, "remember")
    command = {"type": "command", "command": shlex.join([PROGRAM, "hook"]), "timeout": 10}
    settings = {"hooks": {"SessionStart": [{"hooks": [command]}]}}
    (home.root / "settings.json").write_text(json.dumps(settings))
    daemon = Daemon(home)
    daemon.sees(old, status="EXISTING", note_count=2)

    scans = home.sql("SELECT * FROM v_scans")
    old.rename(new)
    daemon.sees(old, status="ORPHANED", reason="moved", moved_to=new)
    assert home.sql("SELECT * FROM v_scans") == scans  # the watcher's event was enough

    def session():
        events = client.run(new, "hello", "--output-format", "stream-json", "--verbose")
        (answer,) = (e for e in events.splitlines() if '"hook_response"' in e)
        return json.loads(answer)["stdout"]

    assert "ccmemd relink ~/w/my-app" in json.loads(session())["systemMessage"]
    assert "builds run with make" not in client.sent() and "Run: ccmemd" not in client.sent()
    assert "bring that along with `ccmemd relink ~/w/my-app`" in client.sent()

    home.run("relink", "~/w/my-app", "--yes")
    assert session() == ""
    assert "- [Build tool](build-tool.md) — builds run with make" in client.sent()
    daemon.assert_index_equals_disk()


def test_the_real_client_continues_a_session_that_was_brought_along(home, ccmemd, client):
    old, new = home.workspace("app"), home.work / "shop"
    client.run(old, "remember")
    client.run(old, "the password of the day is turnip", "--continue")
    ccmemd("scan")
    old.rename(new)
    ccmemd("relink", "app", "--with-sessions", "--yes")
    client.run(new, "carry on", "--continue")
    assert "turnip" in client.sent()
    ccmemd("undo", "--yes")
    (transcript,) = home.folder_of(old).parent.glob("*.jsonl")
    assert "carry on" in transcript.read_text()


def test_a_session_whose_memory_is_remote_is_told_of_the_remote_store(home, ccmemd):
    workspace, local = home.project("old")
    remote = home.path / "remote"
    shutil.copytree(local, remote / local.relative_to(home.root))
    env = {"CLAUDE_CODE_REMOTE_MEMORY_DIR": str(remote)}
    home.run("scan", env=env)
    workspace.rename(new := home.work / "new")
    home.run("scan", env=env)
    home.run(*shlex.split(hook(home, new, env=env).partition("Run: ccmemd ")[2]), "--yes", env=env)
    assert (remote / home.folder_of("new").relative_to(home.root) / "build-tool.md").exists()
    assert hook(home, new, env=env) == ""
    assert hook(home, new).endswith("ccmemd relink ~/w/old")


def test_nothing_is_said_of_a_pinned_store_or_where_a_host_names_the_store(home, ccmemd):
    moved(home, ccmemd)
    new, name = home.work / "new", {"CLAUDE_CODE_PROJECT_DIR_NAME": "chosen"}
    assert hook(home, new, env=name)  # the client takes a name only together with a root
    assert hook(home, new, env=name | {"CLAUDE_CONFIG_DIR": str(home.root)}) == ""
    ccmemd("pin", "old")
    assert hook(home, new) == ""
