"""`status`, `show`, `history`, `log` and `inventory`, as a person reads them."""

import os
import time

import pytest
from rich.cells import cell_len

from tests.support.home import snapshot
from tests.support.scanning import scan

pytestmark = pytest.mark.slow


def test_status_says_what_is_wrong_and_the_command_that_mends_it(home):
    moved, _ = home.project("my-app")
    home.project("fine")
    home.store("spike")
    home.store("/mnt/usb/app")
    home.run("scan")
    moved.rename(home.work / "shop")
    home.run("scan")
    assert home.run("status", clock="+35d").stdout == (
        "4 stores · 1 existing · 2 orphaned · 1 unresolved · no daemon, scanned just now\n"
        "\n"
        "Orphaned    for        notes\n"
        "~/w/my-app  35 days        1  moved to ~/w/shop  ccmemd relink ~/w/my-app\n"
        "~/w/spike   ≥ 35 days      1  missing\n"
        "\n"
        "Unresolved\n"
        "/mnt/usb/app  offline: drives come and go under /mnt\n"
        "\n"
        "To go through them all: ccmemd tidy\n"
        "\n"
        "4 conversations expire within a week. To keep them for a year:\n"
        "  ccmemd setup conversations\n"
    )


def test_status_is_a_screenful_however_many_stores_there_are(home):
    for number in range(40):
        home.store(f"gone{number}")
        home.store(f"/mnt/usb/app{number}")
        home.project(f"fine{number}")
    text = home.run("status", env={"COLUMNS": "80"}).stdout
    assert len(text.splitlines()) <= 24
    assert "and 34 more: ccmemd status --status orphaned" in text
    assert home.run("status", "--all").stdout.count("~/w/") == 80
    assert len(home.json("status")["stores"]) == 120


def test_a_narrow_terminal_loses_no_word(home):
    workspace, _ = home.project("项目/my-app")
    scan()
    workspace.rename(home.work / "a-new-name")
    wide, narrow = (home.run("status", "--all", env={"COLUMNS": n}).stdout for n in ("200", "60"))
    assert "ccmemd relink ~/'w/项目/my-app'" in narrow
    assert max(map(cell_len, narrow.splitlines())) <= 60 < max(map(len, wide.splitlines()))


def test_filters_choose_stores_and_leave_the_counts(home):
    _, old = home.project("old")
    home.project("new")
    home.store("gone")
    for note in old.iterdir():
        os.utime(note, (time.time() - 100 * 86400,) * 2)
    for arguments, expected in (
        (["--stale-for", "90d"], ["old"]),
        (["--status", "ORPHANED"], ["gone"]),
        (["--status", "existing", "--stale-for", "2w"], ["old"]),
        (["--orphaned-for", "1d"], []),
    ):
        status = home.json("status", *arguments)
        assert [os.path.basename(store["path"]) for store in status["stores"]] == expected
        counts = {"stores": 3, "existing": 2, "orphaned": 1, "unresolved": 0, "relinked": 0}
        assert status["counts"] == counts


def test_with_nothing_to_show_status_says_where_it_looked(home):
    assert "There is no Claude Code folder at ~/.claude." in home.run("status").stdout
    home.root.mkdir()
    assert "No notes in ~/.claude." in home.run("status").stdout


def test_cached_never_scans(home):
    assert "no index yet" in home.run("status", "--cached", code=1).stderr
    home.run("scan")
    home.project("app")
    assert home.json("status", "--cached")["stores"] == []


def test_a_store_is_named_by_its_name_its_path_a_part_or_the_current_folder(home):
    _, store = home.project("shop")
    (home.work / "shop/.git").mkdir()
    home.store("shop-old")
    name = store.parent.name
    for arguments in ([name], ["~/w/shop"], ["w/shop/"], [store]):
        assert home.json("show", *arguments)["name"] == name
    assert home.json("show", cwd=home.workspace("shop/pkg"))["name"] == name
    assert home.json("show", "OLD")["status"] == "ORPHANED"
    several = home.run("show", "sho", code=1).stderr
    assert several == "ccmemd: sho matches 2 stores:\n  ~/w/shop\n  ~/w/shop-old\n"
    assert "no store matches" in home.run("history", "nothing", code=1).stderr


def test_show_explains_the_verdict_and_marks_an_orphan_that_was_never_seen(home):
    home.store("my-app")
    text = " ".join(home.run("show", "my-app").stdout.split())
    for expected in (
        "~/w/my-app · ORPHANED (missing)",
        "an orphan for at least",
        "from a transcript",
        "never saw it alive",
        "build-tool.md",
        "ccmemd pin ~/w/my-app",
    ):
        assert expected in text


def test_show_says_when_memory_is_off_and_what_transcripts_weigh(home):
    workspace, store = home.project("app")
    (home.workspace("app/.claude") / "settings.json").write_text('{"autoMemoryEnabled": false}')
    assert "switched off by ~/w/app/.claude/settings.json" in home.run("show", cwd=workspace).stdout
    weight = sum(file.stat().st_size for file in store.parent.glob("*.jsonl"))
    assert home.json("show", "app")["transcript_bytes"] == weight
    home.prompt_history("app")
    (home.root / "paste-cache").mkdir()
    (home.root / "paste-cache/a").write_text("x" * 2048)
    assert "B of prompt history, 2.0 KB of pastes" in home.run("status", "--all").stdout


def test_log_since_leaves_out_older_changes(home):
    _, store = home.project("app")
    home.run("scan")
    (store / "later.md").write_text("a")
    [event] = home.json("log", "app", "--since", "2d", clock="+5d")
    assert (event["file"], event["event"], event["found_by"]) == ("later.md", "created", "scan")
    assert event["version"] in home.run("log", "--cached").stdout


def test_inventory_gives_the_scripts_json_and_writes_nothing(home):
    workspace, store = home.project("app", {"a.md": "12345", "sub/b.txt": "1"})
    home.store("my-app", {"a.md": ""})
    for file in store.rglob("*"):
        os.utime(file, (86400, 86400))
    before = snapshot(home.path)
    first, second = home.json("inventory", env={"TZ": "UTC-2"})
    assert first == {
        "munged": store.parent.name,
        "path": str(workspace),
        "orphaned": False,
        "status": "EXISTING",
        "unresolved": False,
        "file_count": 2,
        "total_size_bytes": 6,
        "newest_mtime": "1970-01-02 02:00:00",
    }
    assert (second["path"], second["unresolved"]) == (None, True)
    text = home.run("inventory").stdout
    assert "Never delete on UNRESOLVED" in text and "ccmemd status" in text
    assert snapshot(home.path) == before


def test_inventory_with_no_projects_folder_fails_clearly(home):
    assert "no projects folder" in home.run("inventory", code=1).stderr


def test_status_at_a_future_date_ages_no_orphan(home):
    home.store("app")
    assert len(home.json("status", "--at", "2090-01-01", "--status", "orphaned")["stores"]) == 1
    assert home.json("status", "--at", "2090-01-01", "--orphaned-for", "1d")["stores"] == []
