"""`check --dismiss`, and what each surface makes of it."""

import os

import pytest

from ccmemd.index import backups
from tests.attention.surfaces import concerns, health, hook, page, run_as_printed, text_of, words
from tests.notices.inbox import Inbox
from tests.support.daemon import Daemon

from .support import TOKEN, filler, indexed, point_memory, write

OTHER_TOKEN = TOKEN[:-4] + "Zz9Y"
DEAD = "- [Gone](gone.md) — hint\n"


def found(home, *arguments):
    listed = home.json("check", *arguments, "--fail-on", "never")
    return [(finding["code"], finding["file"]) for finding in listed]


def test_a_dismissal_outlasts_a_line_that_moves_and_ends_when_the_cause_changes(home):
    _, store = home.project("app", indexed({"a.md": f"Key: {TOKEN}\n"}))
    said = words(home.run("check", "app", "--dismiss", "a"))
    assert "Dismissed 1 finding" in said and TOKEN not in said
    write(store, {"a.md": f"A new first line.\n\nThe made-up key: {TOKEN}\n"})
    assert "1 dismissed" in home.run("check", "--fail-on", "advice").stdout
    write(store, {"a.md": f"The made-up key: {OTHER_TOKEN}\n"})
    assert ("secret", "a.md") in found(home)
    assert home.json("status")["findings"]["errors"] == 1


def test_a_fault_that_was_mended_and_comes_back_is_reported_again(home):
    _, store = home.project("app", {"MEMORY.md": filler(170)})
    home.run("check", "app", "--dismiss", "index-near-limit")
    write(store, {"MEMORY.md": filler(175)})
    assert found(home) == []
    write(store, {"MEMORY.md": filler(20)})
    home.run("scan")
    write(store, {"MEMORY.md": filler(170)})
    assert found(home) == [("index-near-limit", "MEMORY.md")]


def test_all_shows_the_dismissed_and_the_printed_command_takes_it_back(home):
    home.project("app", {"MEMORY.md": DEAD, "a.md": "One\n", "b.md": "Two\n"})
    said = home.run("check", "app", "--dismiss", "DEAD-LINK", "a.md").stdout
    assert found(home) == found(home, "app") == [("unindexed", "b.md")]
    everything = home.json("check", "--all", "--fail-on", "warning")
    assert [one["dismissed"] for one in everything] == [True, True, False]
    assert "[dead-link] dismissed" in words(home.run("check", "--all"))
    assert home.json("status")["findings"]["warnings"] == 0
    assert "already" in home.run("check", "app", "--dismiss", "a.md").stdout

    run_as_printed(home, said.splitlines()[-1].removeprefix("  ccmemd "))
    assert len(found(home)) == 3
    assert home.json("status", "--cached")["findings"]["warnings"] == 1


@pytest.mark.parametrize(
    ("arguments", "left"),
    [
        (["app", "--dismiss", "MEMORY.md:2"], [1]),
        (["app", "--dismiss", "gone"], [2]),
        (["--dismiss", "gone.md", "lost.md"], []),
        (["--dismiss=gone.md", "lost.md", "--yes", "app"], []),
        (["app", "--dismiss", "dead-link", "--dry-run"], [1, 2]),
    ],
)
def test_a_finding_is_named_by_its_line_or_by_the_note_that_it_is_about(home, arguments, left):
    home.project("app", {"MEMORY.md": DEAD + "- [Lost](lost.md)\n"})
    home.run("check", *arguments)
    assert [finding["line"] for finding in home.json("check")] == left


def test_a_word_that_names_nothing_or_notes_of_two_stores_dismisses_nothing(home):
    home.project("app", {"MEMORY.md": DEAD})
    home.project("blog", {"MEMORY.md": DEAD})
    typo = home.run("check", "app", "--dismiss", "dead-link", "dead-lnk", code=1).stderr
    assert "no finding matches dead-lnk" in typo and "  dead-link" in typo
    assert "in 2 stores" in home.run("check", "--dismiss", "gone.md", code=1).stderr
    home.run("check", "app", "--dismiss", code=2)
    home.run("check", "app", "--fix", "--dismiss", "dead-link", code=2)
    assert len(found(home)) == 2
    home.run("check", "app", "--dismiss", "dead-link")
    assert [one["store"][-4:] for one in home.json("check")] == ["blog"]


def test_a_pair_is_dismissed_by_either_name_and_stays_so_when_the_two_swap(home):
    _, store = home.project("app", indexed({"a.md": "The same.\n", "b.md": "The same.\n"}))
    os.utime(store / "a.md", (1, 1))
    assert found(home) == [("duplicate", "b.md")]
    home.run("check", "app", "--dismiss", "a.md")
    os.utime(store / "a.md")
    os.utime(store / "b.md", (1, 1))
    assert found(home) == [] and found(home, "--all") == [("duplicate", "a.md")]


def test_a_repeated_lesson_that_is_dismissed_in_one_project_is_silent_in_all(home):
    lesson = "Always run the linter before you commit, and never push straight to main.\n"
    for name in ("app", "blog", "shop"):
        home.project(name, indexed({f"{name}.md": lesson}))
    home.run("check", "shop", "--dismiss", "repeated-lesson")
    assert found(home) == found(home, "blog") == []


def test_a_finding_outside_the_stores_can_be_dismissed(home):
    home.project("app")
    point_memory(home.root, "relative")
    assert home.json("status")["findings"]["warnings"] == 1
    home.run("check", "--dismiss", "~/.claude/settings.json")
    assert found(home) == [] and home.json("status", "--cached")["findings"]["warnings"] == 0


def test_fix_mends_the_others_of_a_kind_and_leaves_the_dismissed(home):
    notes = indexed({"kept.md": "Kept\n", "old-1.md": "First\n", "old-2.md": "Second\n"})
    _, store = home.project("app", notes | {"a.md": "One\n", "b.md": "Two\n"})
    home.run("scan")
    for number in (1, 2):
        (store / f"old-{number}.md").rename(store / f"new-{number}.md")
    home.run("check", "app", "--dismiss", "a.md", "old-1.md", "new-1.md")
    home.run("check", "--fix", "--yes")
    index = (store / "MEMORY.md").read_text()
    assert "(b.md)" in index and "(new-2.md)" in index and "(old-1.md)" in index
    assert "(a.md)" not in index and "(new-1.md)" not in index
    assert found(home) == [] and "mended" not in words(home.run("tidy"))


def _secret(home):
    _, store = home.project("app")
    home.run("scan")
    write(store, {"build-tool.md": f"Key: {TOKEN}\n"})


def _kept_secret(home):
    _secret(home)
    home.run("scan")
    write(home.folder_of("app"), {"build-tool.md": "No key\n"})


def _clobber(home):
    _, store = home.project("app", indexed({f"n{n}.md": f"Fact {n}\n" for n in range(6)}))
    home.run("scan")
    write(store, {"MEMORY.md": "- something else\n"})


def _overflow(home):
    home.project("app", {"MEMORY.md": filler(230)})


TROUBLES = [
    (_secret, "secret", "secret"),
    (_kept_secret, "secret-kept", "kept-secret"),
    (_clobber, "lost-entry", "clobbered"),
    (_overflow, "index-overflow", "overflow"),
]


@pytest.mark.parametrize(("arrange", "code", "kind"), TROUBLES)
def test_a_dismissal_holds_on_every_surface_and_follows_a_relink(home, arrange, code, kind):
    arrange(home)
    assert concerns(home, kind)
    home.run("check", "app", "--dismiss", code)

    def assert_silent(name):
        for command in (["status"], ["show", name]):
            kinds = {concern["kind"] for concern in home.json(*command)["concerns"]}
            assert kinds <= {"unreviewed"}
        assert found(home) == []
        assert "no errors or warnings in the notes" in text_of(page(home))
        assert "Nothing is wrong" in health(home, name)
        assert "--fix" not in words(home.run("tidy"))
        assert hook(home, name) == {}

    assert_silent("app")
    (home.work / "app").rename(home.work / "shop")
    home.run("relink", home.work / "app", "--to", home.work / "shop", "--yes")
    assert_silent("shop")
    home.run("check", "shop", "--undismiss", code)
    assert code in dict(found(home))


def test_a_shared_store_that_is_meant_can_be_dismissed(home):
    home.workspace("a-b")
    home.project("a_b")
    home.transcript("a-b")
    assert concerns(home, "shared-store") and health(home, "a_b").count("[shared-store]") == 1
    home.run("check", "--dismiss", "shared-store")
    assert home.json("status")["concerns"] == []


def test_an_overflow_is_news_again_once_a_further_line_is_cut_off(home):
    _overflow(home)
    assert home.run("scan") and health(home, "app").count("overflow]") == 1
    home.run("check", "app", "--dismiss", "index-overflow")
    write(home.folder_of("app"), {"MEMORY.md": filler(231)})
    assert "cut off" in str(hook(home, "app")) and concerns(home, "overflow")


def test_a_dismissed_secret_still_does_not_leave_the_machine(home):
    _secret(home)
    said = words(home.run("check", "app", "--dismiss", "secret"))
    assert "promote still hold back" in said
    assert "secret" in home.run("promote", "app", "build-tool", "--yes", code=1).stderr
    assert "build-tool.md" in words(home.run("export", "-o", home.path / "all.zip", code=None))
    [change] = home.json("review")
    assert change["flags"] == [] and TOKEN not in home.run("review", "--diff").stdout


def test_forget_leaves_no_hash_of_a_dismissed_secret_in_the_index_or_a_backup(home):
    _secret(home)
    home.run("check", "app", "--dismiss", "secret")
    [dismissal] = home.sql("SELECT key FROM dismissals")
    backups.make(str(home.index), "daily")
    write(home.folder_of("app"), {"build-tool.md": "No key\n"})
    home.run("forget", "app", "build-tool.md", "--yes")
    files = [file for file in home.data.rglob("*") if file.is_file()]
    assert [file for file in files if dismissal["key"].encode() in file.read_bytes()] == []


@pytest.mark.slow
@pytest.mark.parametrize(("options", "sent"), [([], []), (["--dry-run"], [("secret", "app")])])
def test_a_notice_that_could_not_be_delivered_is_dropped_with_the_dismissal(home, options, sent):
    inbox = Inbox(home)
    inbox.broken.touch()
    _secret(home)
    home.run("scan", code=None)
    home.run("check", "app", "--dismiss", "secret", *options)
    inbox.broken.unlink()
    home.run("scan", clock="+1d")
    assert inbox.summary() == sent


@pytest.mark.slow
def test_beside_a_daemon_status_follows_a_dismissal_at_once(home):
    home.project("app", {"MEMORY.md": DEAD})
    Daemon(home)
    for option, warnings in (("--dismiss", 0), ("--undismiss", 1)):
        home.run("check", "app", option, "dead-link")
        assert home.json("status")["findings"]["warnings"] == warnings


def test_a_dismissal_goes_with_a_project_whose_path_another_has_taken(home):
    home.project("app", {"MEMORY.md": DEAD})
    home.run("check", "app", "--dismiss", "dead-link")
    (home.work / "app").rename(home.work / "shop")
    home.workspace("app")
    home.run("relink", home.work / "app", "--to", home.work / "shop", "--yes")
    home.run("scan")
    assert found(home, "shop") == [] and found(home, "shop", "--all") == [
        ("dead-link", "MEMORY.md")
    ]
    home.run("undo", "--yes")
    assert found(home) == [] and found(home, "--all") == [("dead-link", "MEMORY.md")]


def test_a_dismissal_holds_in_a_store_that_links_to_the_same_notes(home):
    _, store = home.project("app", {"MEMORY.md": DEAD})
    home.workspace("twin")
    home.transcript("twin")
    home.folder_of("twin").symlink_to(store)
    home.run("check", "twin", "--dismiss", "dead-link")
    assert "dead-link" not in dict(found(home))
    assert home.json("status")["findings"]["warnings"] == len(found(home))


@pytest.mark.parametrize("was_relinked_first", [False, True])
def test_two_projects_at_one_path_do_not_share_their_dismissals(home, was_relinked_first):
    notes = {"MEMORY.md": DEAD, "loose.md": "Loose."}
    workspace, _ = home.project("app", notes)
    home.run("check", "app", "--dismiss", "dead-link")
    workspace.rename(home.work / "shop")
    if was_relinked_first:
        home.run("relink", "~/w/app", "--yes")
    workspace.mkdir()
    home.run("relink", "~/w/app", "--yes")
    home.store("app", notes)
    home.run("check", "~/w/app", "--dismiss", "unindexed")
    assert found(home, "~/w/app") == [("dead-link", "MEMORY.md")]
    assert found(home, "~/w/shop") == [("unindexed", "loose.md")]
