"""What the page says was learned, in Chromium."""

import time

import pytest

pytestmark = pytest.mark.slow


def note(title, body="The body is private."):
    return f"---\nname: {title}\ndescription: A private description\n---\n{body}\n"


def test_it_lists_what_sessions_wrote_but_not_what_was_found_or_relinked(home, page, ccmemd):
    workspace, store = home.project("app", {"old.md": note("Old"), "kept.md": note("Kept")})
    home.project("quiet")
    ccmemd("scan")
    (store / "before.md").write_text(note("Before the move"))
    (store / "MEMORY.md").write_text("- [Before](before.md)\n")
    ccmemd("scan")
    workspace.rename(home.work / "shop")
    ccmemd("relink", "~/w/app", "--yes")
    ccmemd("scan")
    (home.folder_of("shop") / "old.md").write_text(note("Old", "Corrected."))
    ccmemd("scan")
    page.show(time.time())
    assert "1 new note and 1 revised, in 1 project." in page.text("#learned")
    assert page.each("#learned li > div") == [
        "Old revised in ~/w/shop",
        "Before the move new in ~/w/shop",
    ]


def test_what_a_project_learned_stays_listed_once_another_has_its_old_path(home, page, ccmemd):
    workspace, store = home.project("app")
    home.project("quiet")
    ccmemd("scan")
    (store / "before.md").write_text(note("Before the move"))
    ccmemd("scan")
    workspace.rename(home.work / "shop")
    workspace.mkdir()
    ccmemd("relink", "~/w/app", "--yes")
    page.show(time.time())
    assert page.each("#learned li > div") == ["Before the move new in ~/w/shop"]


def test_only_masked_titles_of_notes_that_remain_are_in_the_file(home, page, ccmemd):
    token = "ghp_" + "a8Kq3ZxP0mW7vLc2Rt9YbN4sHd6JfE1gUo5X"
    _, store = home.project("app")
    ccmemd("scan")
    (store / "a.md").write_text(note(f"<img src=x> uses {token}"))
    (store / "b.md").write_text(note("Regretted"))
    ccmemd("scan")
    (store / "b.md").unlink()
    ccmemd("scan")
    page.show(time.time())
    (title,) = page.each("#learned .title")
    assert title.startswith("<img src=x> uses [redacted ")
    source = page.file.read_text("utf-8")
    assert [word for word in (token, "private", "Regretted") if word in source] == []
