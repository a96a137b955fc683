"""What particular concerns say, and that a new kind of concern takes one file."""

import shutil
import sys

import pytest

from ccmemd.attention import gathering as gathering
from ccmemd.attention import kinds
from ccmemd.text.times import DAY
from demo.stage import scan_at
from tests.checks.support import TOKEN, write
from tests.notices.inbox import Inbox
from tests.support.home import CHECKOUT

from . import surfaces, troubles
from .surfaces import concerns, page, text_of, words

pytestmark = pytest.mark.slow

NEW_KIND = """
from ...text.remedy import Remedy
from ..concern import Concern, ConcernKind, NoticeTitles, Severity, finds

NOTICE = NoticeTitles("dust", "A store is dusty", "{} stores are dusty")
DUSTY = ConcernKind("dusty", Severity.ERROR, "Dusty", "Dust lies on it.", NOTICE)


@finds(DUSTY)
def dusty(situation):
    for project in situation.asked_about:
        remedy = Remedy("To dust it", ("log", project.store.selector))
        yield Concern(DUSTY, project, f"{project.label} is dusty.", (remedy,), episode="1")
"""


@pytest.fixture
def new_kind(tmp_path, monkeypatch):
    """The file for a new kind, in a copy of the package."""
    folder = shutil.copytree(kinds.__path__[0], tmp_path / "kinds")
    monkeypatch.setattr(kinds, "__path__", [str(folder)])
    gathering.finders_in.cache_clear()
    yield folder / "new_kind.py"
    gathering.finders_in.cache_clear()
    sys.modules.pop(f"{kinds.__name__}.new_kind", None)


def test_the_example_in_the_architecture_is_a_whole_concern(home, new_kind):
    section = (CHECKOUT / "docs/architecture.md").read_text().partition("## Attention")[2]
    new_kind.write_text(section.partition("```python")[2].partition("```")[0])
    home.project("app", {"MEMORY.md": "A lesson.\n"})
    assert "~/w/app has no notes" in words(home.run("status"))


def test_one_new_file_reaches_every_surface(home, new_kind):
    from ccmemd.agents.hooks import events, session_start

    new_kind.write_text(NEW_KIND)
    inbox = Inbox(home)
    workspace, _ = home.project("app")
    home.run("scan")
    [greeting] = session_start.answer(events.Start(str(workspace), "startup", None))
    texts = [words(home.run(*command)) for command in (["status"], ["show", "app"], ["tidy"])]
    texts += [text_of(page(home)), surfaces.health(home, "app")]
    texts += [inbox.read()[0]["body"], greeting.for_user]
    for text in texts:
        assert "~/w/app is dusty" in text and "ccmemd log ~/w/app" in text
    assert concerns(home, "dusty")[0]["command"] == ["ccmemd", "log", str(workspace)]


def test_a_sound_home_has_no_concern(home):
    home.project("app")
    assert home.json("status")["concerns"] == home.json("show", "app")["concerns"] == []
    assert "Nothing to decide" in page(home)
    assert "Nothing is wrong" in surfaces.health(home, "app")


def test_a_loss_is_counted_in_notes_and_is_no_other_projects_concern(home):
    home.project("blog")
    troubles.wipe(home)
    assert concerns(home, "lost-notes")[0]["message"] == "~/w/app lost 7 of 8 notes."
    assert home.json("show", "blog")["concerns"] == []
    assert surfaces.commands_on(page(home, "blog"), "lost-notes") == []
    assert "Nothing is wrong" in surfaces.health(home, "blog")


def test_the_hook_tells_each_event_once_and_never_a_credential(home):
    _, store = troubles.seen(home)
    write(store, {"n7.md": f"Deploy with {TOKEN}"})
    for number in range(7):
        (store / f"n{number}.md").unlink()
    home.run("scan")
    first, second, third = (surfaces.hook(home, "app") for _ in range(3))
    assert "lost 7 of 8 notes" in first["systemMessage"]
    assert "got a credential" in second["systemMessage"] and TOKEN[4:] not in str(second)
    assert third == {}


def test_a_stores_own_page_counts_the_faults_in_its_settings(home):
    home.project("app")
    home.project("blog")
    (home.workspace("app/.claude") / "settings.json").write_text("{")
    assert "The checks found 1 warning" in text_of(page(home, "app"))
    assert "The checks found 1 warning" in words(home.run("show", "app"))
    assert "no errors or warnings" in text_of(page(home, "blog"))
    assert "1 warning" in concerns(home, "findings")[0]["message"]


@pytest.mark.parametrize(
    ("days_ago", "offered"), [(3, "restore ~/w/app"), (20, "--status removed")]
)
def test_a_home_that_was_wiped_before_the_report_begins_is_not_called_new(home, days_ago, offered):
    _, store = home.project("app")
    now = store.stat().st_mtime
    scan_at(now - 30 * DAY)
    shutil.rmtree(store)
    scan_at(now - days_ago * DAY)
    text = text_of(page(home, "--since", "1d"))
    assert "No memory yet" not in text and offered in text


def test_the_page_of_a_store_that_was_removed_long_ago_offers_to_restore_it(home):
    _, store = home.project("app")
    now = store.stat().st_mtime
    scan_at(now - 30 * DAY)
    shutil.rmtree(store)
    scan_at(now - 20 * DAY)
    markup = page(home, "app")
    assert surfaces.commands_on(markup, "removed") == ["restore ~/w/app"]
    assert "Never" not in text_of(markup)
    assert concerns(home, "removed") == []


@pytest.mark.parametrize(
    ("is_pinned", "commands"),
    [(True, ["relink --all"]), (False, ["relink ~/w/src", "relink ~/w/solo"])],
)
def test_the_command_beside_two_projects_relinks_those_two(home, is_pinned, commands):
    for name in ("src/app", "src/shop", "solo"):
        home.project(name)
    home.run("scan")
    (home.work / "src").rename(home.work / "work")
    (home.work / "solo").rename(home.work / "duo")
    if is_pinned:
        home.run("pin", "~/w/solo")
    assert surfaces.commands_on(page(home), "moved") == commands
    home.run(*commands[0].split(), "--yes")
    assert home.json("status")["counts"]["relinked"] == 2
    assert not home.folder_of("duo").exists()


@pytest.mark.parametrize("has_namesake", [False, True])
def test_a_folders_move_is_one_though_a_project_had_left_it_before(home, has_namesake):
    for name in ("app", "shop", "blog"):
        home.project(f"src/{name}")
    home.run("scan")
    (home.work / "src/blog").rename(home.work / "blog")
    home.run("scan")
    (home.work / "src").rename(home.work / "code")
    if has_namesake:
        home.workspace("code/blog")
    together = surfaces.commands_on(page(home), "moved")
    together.remove("relink ~/w/src/blog")
    if not has_namesake:
        assert together == ["relink ~/w/src --to ~/w/code"]
        assert "~/w/src moved to ~/w/code, with 2 projects" in words(home.run("status"))
    for command in together:
        home.run(*command.split(), "--yes")
    assert [one["command"][2] for one in concerns(home, "moved")] == [str(home.work / "src/blog")]
    assert not home.folder_of("code/blog").exists()


def test_old_notes_in_use_are_advice_that_status_prints_only_when_asked(home):
    _, store = home.project("app")
    troubles.age_the_notes(store, 40)
    assert concerns(home, "stale-in-use")[0]["severity"] == "advice"
    assert "steer" not in home.run("status").stdout
    assert "still steer sessions" in words(home.run("status", "--all"))


def test_what_tidy_offers_to_mend_is_mended_by_its_command(home):
    troubles.overflow(home)
    [row] = [row for row in home.json("tidy") if row["group"] == "fixable"]
    home.run(*row["command"][1:], "--yes")
    assert home.json("tidy") == []


def test_changes_are_a_concern_until_they_are_reviewed(home):
    _, store = troubles.seen(home)
    write(store, {"n1.md": "Another fact.\n"})
    assert surfaces.told_of_the_home(home, "unreviewed") == "ccmemd review"
    home.run("review", "--done")
    assert concerns(home, "unreviewed") == []


def test_a_failing_channel_is_a_concern_until_it_delivers(home):
    inbox = Inbox(home)
    inbox.broken.touch()
    home.store("app")
    for _ in range(2):
        home.run("scan")
    assert surfaces.told_of_the_home(home, "failing-channel") == "ccmemd notify-test"
    inbox.broken.unlink()
    home.run("notify-test")
    home.run("scan")  # with no daemon, this is what sends the notice that waits
    assert concerns(home, "failing-channel") == []


def test_a_recovery_of_the_index_is_told_and_needs_no_command(home):
    troubles.seen(home)
    home.index.write_bytes(b"garbage" * 1000)
    assert surfaces.told_of_the_home(home, "recovery") == ""


def test_the_hook_skips_no_kind_that_it_would_tell_of():
    from ccmemd.attention.kinds import not_urgent

    skipped = [kind for finder in gathering.finders_in(not_urgent) for kind in finder.kinds]
    assert skipped
    assert [kind.name for kind in skipped if kind.is_told_at_start] == []


def test_a_fault_in_settings_is_not_said_to_be_in_the_notes(home):
    workspace, _ = home.project("app", {"MEMORY.md": "A lesson.\n"})
    (workspace / ".claude").mkdir()
    (workspace / ".claude/settings.json").write_text("{oops")
    assert "1 warning in files outside the stores, such as settings" in words(home.run("status"))
    home.project("blog", {"MEMORY.md": "- [Gone](gone.md)\n"})
    assert "2 warnings in the notes and in other files" in words(home.run("status"))


def wiped(home, gone):
    """A project with eight notes, of which some were deleted after the last scan."""
    _, store = home.project(
        "app", {f"note{number}.md": f"Lesson {number}.\n" for number in range(8)}
    )
    home.run("scan")
    for note in sorted(store.glob("note*.md"))[:gone]:
        note.unlink()
    return store


def test_the_hook_tells_of_a_loss_that_no_scan_has_seen(home):
    wiped(home, 7)
    assert "lost 7 of 8 notes" in surfaces.hook(home, "app")["systemMessage"]


def test_the_hook_does_not_scan_for_one_deleted_note(home):
    wiped(home, 1)
    assert surfaces.hook(home, "app") == {}
    assert home.json("show", "app", "--cached")["note_count"] >= 8


def test_the_hook_is_silent_of_notes_that_were_archived_since_the_last_scan(home):
    store = wiped(home, 0)
    (store / ".archive").mkdir()
    for note in list(store.glob("note*.md")):
        note.rename(store / ".archive" / note.name)
    assert surfaces.hook(home, "app") == {}


def test_a_second_loss_soon_after_a_restore_is_told_again(home):
    store = wiped(home, 7)
    assert surfaces.hook(home, "app")
    home.run("restore", "app", "--yes")
    shutil.rmtree(store)
    assert "lost 8 of 8 notes" in surfaces.hook(home, "app")["systemMessage"]


def test_a_home_that_was_wiped_is_not_taken_for_a_wrong_folder(home):
    shutil.rmtree(wiped(home, 0))
    status = words(home.run("status"))
    assert "Lost notes" in status and "CLAUDE_CONFIG_DIR" not in status


def test_show_masks_a_token_in_the_name_of_a_note(home):
    home.project("app", {f"{TOKEN}.md": "A lesson.\n"})
    shown = home.run("show", "app").stdout
    assert ".md" in shown and TOKEN not in shown


@pytest.mark.parametrize("form", ["text", "md"])
def test_the_report_for_reading_says_that_notes_were_lost(home, form):
    wiped(home, 7)
    assert "Needs attention: lost notes" in words(home.run("report", "--format", form))
    home.run("restore", "app", "--yes")
    assert "Needs attention" not in words(home.run("report", "--format", form))


def test_the_text_of_the_report_counts_moves_as_its_json_does(home):
    for name in ("old/a", "old/b"):
        home.project(name)
    home.run("scan")
    (home.work / "old").rename(home.work / "new")
    assert "What happened: 2 moved" in home.run("report").stdout
    assert home.json("report")["periods"][-1]["moved"] == 2
