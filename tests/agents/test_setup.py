"""The parts of `setup`, one at a time, apart from what needs a real agent."""

import json
import math
import os
import shutil
import subprocess
import sys

import pytest

from ccmemd import config
from ccmemd.agents import plugin_files, store_paths
from ccmemd.agents.plugin_upkeep import keep_current
from tests.support.home import PROGRAM
from tests.support.sandbox import program_after
from tests.support.stores import files_in

pytestmark = pytest.mark.slow


@pytest.fixture
def plugin(home):
    return home.root / "skills/ccmemd"


def states(ccmemd):
    return {one["part"]: one["state"] for one in json.loads(ccmemd("setup", "--json").raw)}


@pytest.mark.parametrize("reverse", [["undo"], ["setup", "claude", "--remove"]], ids=" ".join)
def test_the_plugin_is_all_that_is_written_and_it_goes_without_trace(home, ccmemd, plugin, reverse):
    home.project("app")
    (home.root / "settings.json").write_text('{"model": "opus"}')
    entries, before = set(home.root.rglob("*")), files_in(home.root)
    assert "no terminal" in ccmemd("setup", "claude", code=1).text
    assert "hooks.json" in ccmemd("setup", "claude", "--dry-run").text and not plugin.exists()
    ccmemd("setup", "claude", "--yes")
    after = files_in(home.root)
    assert {n: c for n, c in after.items() if not n.startswith("skills/ccmemd/")} == before
    assert not any(b"allowed-tools" in text or b"permission" in text for text in after.values())
    assert states(ccmemd)["claude"] == "on"
    assert "Nothing to do" in ccmemd("setup", "claude", "--yes").text
    ccmemd(*reverse, "--yes")
    assert set(home.root.rglob("*")) == entries and files_in(home.root) == before
    assert states(ccmemd)["claude"] == "off"


def test_a_removal_can_be_undone(ccmemd, plugin):
    assert "Nothing to do" in ccmemd("setup", "claude", "--remove").text
    ccmemd("setup", "claude", "--yes")
    before = files_in(plugin)
    ccmemd("setup", "claude", "--remove", "--yes")
    ccmemd("undo", "--yes")
    assert files_in(plugin) == before


def test_a_new_release_refreshes_its_own_files_and_keeps_the_users(ccmemd, plugin, monkeypatch):
    ccmemd("setup", "claude", "--yes")
    (skill := plugin / "skills/recall/SKILL.md").write_text("my own words")
    (plugin / "mine.txt").write_text("mine")
    manifest = plugin / plugin_files.MANIFEST
    manifest.write_bytes(b"\xef\xbb\xbf" + manifest.read_bytes().replace(b"\n", b"\r\n"))
    monkeypatch.setattr(plugin_files, "__version__", "99.0.0")
    assert states(ccmemd)["claude"] == "incomplete"
    assert "SKILL.md was edited, so it stays" in ccmemd("setup", "claude", "--yes").text
    assert json.loads(manifest.read_text())["version"] == "99.0.0"
    assert skill.read_text() == "my own words" and "was edited" in ccmemd("setup").text
    assert "mine.txt" in ccmemd("setup", "claude", "--remove", "--yes").text
    assert files_in(plugin) == {"mine.txt": b"mine", "skills/recall/SKILL.md": b"my own words"}
    assert not manifest.parent.exists()


def test_a_skill_of_the_same_name_is_left_alone(ccmemd, plugin):
    plugin.mkdir(parents=True)
    (plugin / "SKILL.md").write_text("mine")
    assert "did not write" in ccmemd("setup", "claude", "--yes", code=1).text
    ccmemd("setup", "claude", "--remove", "--yes")
    assert files_in(plugin) == {"SKILL.md": b"mine"}


def test_a_linked_root_stays_a_link(home, ccmemd):
    (real := home.path / "dot files").mkdir()
    home.root.symlink_to(real)
    ccmemd("setup", "claude", "--yes")
    assert (real / "skills/ccmemd/.mcp.json").exists()
    assert "Warning" not in ccmemd("setup", "claude", "--remove", "--yes").text
    assert home.root.is_symlink() and os.listdir(real) == []


def test_the_plugin_keeps_the_installers_link_and_this_shells_folders(home):
    (link := home.workspace("my bin's") / "ccmemd").symlink_to(shutil.copy(PROGRAM, home.work))
    home.prefix = [str(link)]
    env = {"CLAUDE_CONFIG_DIR": f"{home.path}/a root", "XDG_DATA_HOME": f"{home.path}/my $data"}
    home.root = home.path / "a root"
    workspace, _ = home.project("old")
    home.run("setup", "claude", "--without", "service", "--yes", env=env)
    (home.work / "ccmemd").unlink()  # a reinstall makes a new environment, and links to that
    link.unlink()
    link.symlink_to(PROGRAM)
    files = files_in(home.root / "skills/ccmemd")
    assert json.loads(files[".mcp.json"])["mcpServers"]["memory"] == {
        "command": str(link),
        "args": ["mcp"],
        "env": {"XDG_DATA_HOME": env.pop("XDG_DATA_HOME")},
    }
    (hook,) = json.loads(files["hooks/hooks.json"])["hooks"]["SessionStart"][0]["hooks"]
    workspace.rename(new := home.work / "new")
    options = {"env": home.environment(env), "cwd": new, "input": "", "text": True}
    assert "stayed behind" in subprocess.check_output(hook["command"], shell=True, **options)


def test_the_hooks_rules_follow_the_stores_unless_they_are_not_this_installations(
    ccmemd, plugin, monkeypatch
):
    monkeypatch.setattr(sys, "argv", [PROGRAM])
    hooks = plugin / "hooks/hooks.json"
    keep_current()
    assert not plugin.exists()
    ccmemd("setup", "claude", "--yes")
    monkeypatch.setattr(store_paths, "patterns", lambda *_: ["//notes/**"])
    keep_current()
    assert "//notes/**" in hooks.read_text() and states(ccmemd)["claude"] == "on"

    monkeypatch.setattr(store_paths, "patterns", lambda *_: ["//other/**"])
    with monkeypatch.context() as patch:
        patch.setattr(sys, "argv", ["/another/ccmemd"])
        keep_current()
    hooks.write_text(hooks.read_text().replace("Write", "Mine"))
    keep_current()
    assert "//other/**" not in hooks.read_text()


def test_the_plugin_is_removed_from_every_root_that_was_set_up(home):
    other = home.path / "work root"
    home.run("setup", "claude", "--yes", env={"CLAUDE_CONFIG_DIR": str(other)})
    home.run("setup", "--remove", "--yes")
    assert os.listdir(other) == []


def test_a_disabled_plugin_is_not_called_connected(home, ccmemd):
    ccmemd("setup", "claude", "--yes")
    (home.root / "settings.json").write_text('{"enabledPlugins": {"ccmemd@skills-dir": false}}')
    assert "The plugin is disabled in" in ccmemd("setup").text
    assert states(ccmemd)["claude"] == "unavailable"


def test_a_missing_extra_is_named(home):
    home.prefix = program_after("sys.modules.update(onnxruntime=None)")
    assert "ccmemd[meaning]" in home.run("setup", "meaning", "--yes", code=1).stderr


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# top\n[relink]\nauto = false  # why\n", "# top\n[relink]\nauto = true  # why\n"),
        ("\ufeff[Relink]\r\nAuto = false\r\n", "\ufeff[Relink]\r\nAuto = true\r\n"),
        ("relink.auto = false\n", "relink.auto = true\n"),
        ('"relink.auto" = false\n', '"relink.auto" = true\n'),
        ("relink = {auto = false}\n", "relink = {auto = true}\n"),
        (
            "[notify]\ndesktop = false # no",
            "[notify]\ndesktop = false # no\n[relink]\nauto = true\n",
        ),
    ],
)
def test_a_key_is_set_and_the_rest_of_the_config_is_kept(home, ccmemd, before, after):
    (file := home.configure("")).write_bytes(before.encode())
    ccmemd("setup", "relink", "--yes")
    assert file.read_bytes().decode() == after and states(ccmemd)["relink"] == "on"
    ccmemd("undo", "--yes")
    assert file.read_bytes().decode() == before


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# top\n\n[relink]\nauto = true\n", "# top\n"),
        ("[relink]\n# why\nauto = true\n", "[relink]\n# why\n"),
        ("\ufeffroots = ['/a']\r\n[Relink]\r\nAuto = true\r\n", "\ufeffroots = ['/a']\r\n"),
        ("relink.auto = true\nroots = ['/a']\n", "roots = ['/a']\n"),
        ('"relink.auto" = true\n# end\n', "# end\n"),
        ("relink = {auto = true}\n", None),
    ],
)
def test_a_key_is_deleted_and_the_rest_of_the_config_is_kept(home, ccmemd, before, after):
    (file := home.configure("")).write_bytes(before.encode())
    ccmemd("setup", "relink", "--remove", "--yes")
    assert (file.read_bytes().decode() if file.exists() else None) == after


def test_switching_conversations_off_and_on_never_shortens_how_long_they_are_kept(home, ccmemd):
    home.configure('[sessions]\nkeep = "forever"')
    home.project("app")
    ccmemd("scan")
    ccmemd("setup", "conversations", "--remove", "--yes")
    assert config.load().sessions_keep is None
    assert "No daemon runs" in ccmemd("setup", "conversations", "--yes").text
    assert config.load().sessions_keep == math.inf


@pytest.mark.parametrize(
    "arguments",
    [
        ["emacs"],
        ["claude", "--without", "claude"],
        ["claude", "--model", "x"],
        ["claude", "--json"],
    ],
)
def test_options_that_do_not_fit_are_usage_errors(ccmemd, arguments):
    ccmemd("setup", *arguments, code=2)
