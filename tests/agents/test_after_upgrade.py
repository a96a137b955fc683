"""What the first session after an upgrade does, if `setup` has not been run again."""

import json
import signal

import pytest

from ccmemd import __version__
from ccmemd.agents.plugin_record import RECORD, digest
from ccmemd.index import database
from tests.support.daemon import Daemon
from tests.support.hook import SILENCE, Session
from tests.support.sandbox import program_after
from tests.support.stores import files_in

pytestmark = pytest.mark.slow

HOOKS = "hooks/hooks.json"
MANIFEST = ".claude-plugin/plugin.json"
RECALL = "skills/recall/SKILL.md"
MEND = "skills/mend/SKILL.md"


@pytest.fixture
def plugin(home):
    home.run("setup", "claude", "--without", "service", "--yes")
    return home.root / "skills/ccmemd"


def as_written_by(version, plugin):
    """Make the plugin that of a release which had no guards and no mending skill."""
    hooks = json.loads((plugin / HOOKS).read_text())["hooks"]
    (plugin / HOOKS).write_text(json.dumps({"hooks": {"SessionStart": hooks["SessionStart"]}}))
    (plugin / MANIFEST).write_text(json.dumps({"name": "ccmemd", "version": version}))
    (plugin / MEND).unlink()
    (plugin / MEND).parent.rmdir()
    (plugin / RECORD).unlink()
    record = {name: digest((plugin / name).read_bytes()) for name in files_in(plugin)}
    (plugin / RECORD).write_text(json.dumps(record))


def start(home):
    return Session(home, home.workspace("app")).start()


def test_the_plugin_becomes_what_setup_would_write_and_the_user_is_told_once(home, plugin):
    current = files_in(plugin)
    record = json.loads(current.pop(RECORD))
    as_written_by("1.1.0", plugin)
    said = start(home)
    assert f"upgraded to {__version__}" in said.for_user and "guarded" in said.for_user
    assert not said.for_model
    updated = files_in(plugin)
    assert json.loads(updated.pop(RECORD)) == record and updated == current
    assert start(home) == SILENCE
    assert len(home.json("undo", "--list")) == 1


def test_what_the_user_edited_or_deleted_stays_so(home, plugin):
    as_written_by("1.1.0", plugin)
    edited = (plugin / HOOKS).read_text().replace("50", "9")
    (plugin / HOOKS).write_text(edited)
    (plugin / RECALL).unlink()
    assert "hooks.json was edited" in start(home).for_user
    assert (plugin / HOOKS).read_text() == edited
    assert not (plugin / RECALL).exists() and (plugin / MEND).exists()
    assert start(home) == SILENCE


def test_an_upgrade_that_changes_nothing_for_the_user_is_silent(home, plugin):
    current = (plugin / MANIFEST).read_bytes()
    earlier = current.replace(__version__.encode(), b"1.1.0")
    (plugin / MANIFEST).write_bytes(earlier)
    (plugin / RECORD).write_text(
        (plugin / RECORD).read_text().replace(digest(current), digest(earlier))
    )
    assert start(home) == SILENCE
    assert (plugin / MANIFEST).read_bytes() == current


def test_the_plugin_of_a_later_release_is_left_alone(home, plugin):
    as_written_by("1.100.0", plugin)
    before = files_in(plugin)
    assert start(home) == SILENCE
    assert files_in(plugin) == before


def test_a_plugin_without_a_manifest_is_not_switched_on_again(home, plugin):
    as_written_by("1.1.0", plugin)
    (plugin / MANIFEST).unlink()
    before = files_in(plugin)
    assert start(home) == SILENCE
    assert files_in(plugin) == before


def test_the_index_is_migrated_so_that_the_hook_can_read_it(home, plugin):
    as_written_by("1.1.0", plugin)
    for file in home.data.glob("index.db*"):
        file.unlink()
    database.migrate(str(home.index), "0007")
    start(home)
    assert home.json("status", "--cached")["stores"] == []


def test_a_daemon_from_before_the_upgrade_is_named_until_it_is_restarted(home, plugin):
    as_written_by("1.1.0", plugin)
    earlier = program_after("import ccmemd; ccmemd.__version__ = '0.1'")
    daemon = Daemon(home, command=[*earlier, "run"])
    assert "Run: ccmemd setup service" in start(home).for_user
    assert "ccmemd setup service" in home.run("status").stdout

    home.run("setup", "service", "--yes")
    assert daemon.stop(signal.SIGTERM) == 0
    assert home.json("status")["concerns"] == []
