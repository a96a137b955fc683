"""`forget` follows a text into other versions, names and undo data."""

import contextlib
import re
import sqlite3
import zlib

import pytest

from ccmemd.index import backups
from ccmemd.index.database import Index
from ccmemd.plans.plan import Plan
from tests.support.stores import carry_out, files_in

pytestmark = pytest.mark.slow

TOKEN = "ghp" + "_q7Zt4Lw9Rb2Xn6Kd8Vm3Hs5Jc1Fy0Gp4Ue7Ta"
LINE = "The merger with Velvetwalrus closes in May"


def holders(home, text):
    """The files of ours that hold the text in any letter case, plain or compressed."""
    found = files_in(home.data)
    for file in [home.index, *home.data.glob("backups/*.db")]:
        with contextlib.closing(sqlite3.connect(f"file:{file}?mode=ro", uri=True)) as db:
            kept = [zlib.decompress(data) for (data,) in db.execute("SELECT data FROM contents")]
        found[f"{file.name}, unpacked"] = b"".join(kept)
    return [name for name, data in found.items() if text.lower().encode() in data.lower()]


def back_up():
    with Index() as index, index.locked():
        backups.make(index.file, backups.DAILY)


def offered(said):
    return re.search(r"(?m)^  ccmemd (forget --text-at \S+)$", said.raw)[1].split()


@pytest.mark.parametrize(("shared", "called"), [(TOKEN, "secret (GitHub token)"), (LINE, "text")])
def test_a_note_renamed_and_edited_between_scans_is_followed(home, ccmemd, shared, called):
    _, store = home.project("app", {"s.md": f"First\n{shared}\n", "keep.md": "Kept for good.\n"})
    ccmemd("scan")
    (store / "s.md").unlink()
    (store / "t.md").write_text(f"Second\n- {shared}\nMore\n")
    ccmemd("search", "second")
    back_up()
    (store / "t.md").write_text("Clean\n")
    said = ccmemd("forget", "app", "t.md", "--yes")
    assert f"Another note holds the same {called}, so it stays kept for s.md" in said.text
    assert shared not in said.text and "Erased, but for" in said.text
    assert shared not in ccmemd(*offered(said), "--yes").text
    assert holders(home, shared) == [] and holders(home, "Kept for good")
    assert "nothing is kept at" in ccmemd(*offered(said), "--yes", code=1).text


def test_undo_data_that_shares_only_the_secret_is_warned_of(home, ccmemd):
    _, store = home.project("app", {"s.md": f"Deploy with {TOKEN} daily\n", "keep.md": "k"})
    ccmemd("scan")
    plan = Plan("Edit")
    plan.write(f"{home.work}/app/AGENTS.md", f"GH={TOKEN}\n".encode())
    carry_out(plan)
    (store / "s.md").unlink()
    said = ccmemd("forget", "app", "s.md", "--yes")
    assert "Undo data holds the same secret (GitHub token)" in said.text
    ccmemd(*offered(said), "--yes")
    assert holders(home, TOKEN) == []


def test_shared_markup_and_frontmatter_are_no_reason_to_warn(home, ccmemd):
    common = "---\noriginSessionId: 0123456789abcdef\n---\n| --- | --- | --- |\n## Why\n"
    _, store = home.project("app", {"a.md": common + "One\n", "b.md": common + "Two\n"})
    ccmemd("scan")
    (store / "a.md").unlink()
    assert "Warning" not in ccmemd("forget", "app", "a.md", "--yes").text


def test_a_text_from_stdin_is_erased_from_every_store_and_backup(home, ccmemd):
    stores = [home.project(n, {"a.md": f"{n} {TOKEN}", "b.md": "b"})[1] for n in ("one", "two")]
    ccmemd("pin", "one", "--reason", f"has {TOKEN}")
    back_up()
    (stores[0] / "a.md").unlink()
    said = home.run("forget", "--text", "-", "--yes", input=f"{TOKEN}\n").stdout
    assert "a.md in ~/w/two: still on disk" in said and TOKEN not in said
    assert holders(home, TOKEN) == []
    (stores[1] / "a.md").write_text("Clean")
    ccmemd("scan")
    assert holders(home, TOKEN) == [] and holders(home, "Clean")


@pytest.mark.parametrize(
    "how",
    [
        ("app", "the-merger-with-velvetwalrus-closes-in"),
        ("app",),
        ("--text", LINE),
        ("--text", "Velvetwalrus"),
    ],
)
def test_the_words_of_an_added_note_go_from_names_lines_and_the_journal(home, ccmemd, how):
    home.project("app")
    ccmemd("note", "add", LINE, "--store", "app", "--yes")
    back_up()
    ccmemd("note", "remove", "the-merger-with-velvetwalrus-closes-in", "--store", "app", "--yes")
    back_up()
    ccmemd("forget", *how, "--yes")
    assert holders(home, "velvetwalrus") == []
    assert "forgotten-" in ccmemd("log", "app").text
    assert "forgotten" in ccmemd("undo", "--yes", code=1).text
    assert holders(home, "velvetwalrus") == []


def test_a_line_left_on_disk_is_warned_of_and_can_be_forgotten_later(home, ccmemd):
    _, store = home.project("app")
    index = (store / "MEMORY.md").read_bytes()
    ccmemd("note", "add", "Velvetwalrus pays", "--store", "app", "--yes")
    (store / "velvetwalrus-pays.md").unlink()
    said = ccmemd("forget", "app", "velvetwalrus-pays", "--yes").text
    assert "ccmemd note remove velvetwalrus-pays.md --store ~/w/app" in said
    ccmemd("note", "remove", "velvetwalrus-pays.md", "--store", "app", "--yes")
    assert "Warning" not in ccmemd("forget", "app", "velvetwalrus-pays", "--yes").text
    assert holders(home, "velvetwalrus") == []
    for file in store.iterdir():
        file.unlink()
    ccmemd("restore", "app", "--yes")
    assert (store / "MEMORY.md").read_bytes() == index


def test_it_wants_either_a_store_or_a_text_of_some_length(home, ccmemd):
    home.project("app")
    for arguments in ((), ("app", "--text", "make"), ("--text-at", "line 3")):
        ccmemd("forget", *arguments, "--yes", code=2)
    for text in ("", " \n", "a"):
        assert "at least 4" in ccmemd("forget", "--text", text, "--yes", code=1).text
