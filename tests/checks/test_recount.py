import shutil

import pytest

from ccmemd import config
from ccmemd.checks import recount, rules, running
from ccmemd.index.database import Index
from ccmemd.index.read import Reader, checkups
from ccmemd.index.scan.scanner import Scanner
from tests.support.home import eventually_passes

from .support import TOKEN, filler, git, indexed, places, scan, write


def read(function):
    with Reader() as reader:
        return function(reader)


@pytest.fixture
def opened(monkeypatch):
    """The kept contents that are read from now on."""
    contents, content = [], Reader.content

    def spy(reader, digest):
        contents.append(content(reader, digest))
        return contents[-1]

    monkeypatch.setattr(Reader, "content", spy)
    return contents


def test_only_the_store_that_changed_is_read_again(home, opened):
    _, folder = home.project("one", {"a.md": "one"})
    home.project("two", {"a.md": "two"})

    def listings_have_settled():
        scan()
        assert all(row["fingerprint"] for row in home.sql("SELECT fingerprint FROM stores"))

    eventually_passes(listings_have_settled)
    opened.clear()
    scan()
    assert opened == []
    write(folder, {"a.md": TOKEN})
    scan()
    assert set(opened) - {None} == {TOKEN.encode(), b"one"}  # and the version that it replaced
    assert read(checkups.totals) == {"errors": 1, "warnings": 0}
    assert TOKEN not in str(home.sql("SELECT * FROM checkups"))


def test_the_overflow_token_lasts_for_one_spell(home):
    _, folder = home.project("app", {"MEMORY.md": filler(201)})
    tokens = []
    for count in (201, 230, 200, 201):
        write(folder, {"MEMORY.md": filler(count)})
        scan()
        tokens.append(list(read(checkups.overflowing).values()))
    assert tokens[0] == tokens[1] != tokens[3]
    assert list(map(len, tokens)) == [1, 1, 0, 1]
    shutil.rmtree(folder)
    assert places() == []
    assert read(checkups.overflowing) == {}


def test_a_full_scan_counts_what_changed_only_around_a_store(home):
    workspace, _ = home.project("mono/app")
    scan()
    git("init", workspace.parent)
    assert places() == [("not-loaded", "MEMORY.md", 1)]
    shutil.rmtree(workspace.parent / ".git")
    assert places() == []


def test_a_result_that_a_change_overtook_is_not_saved(home, monkeypatch):
    monkeypatch.setattr(recount, "_SLICE_SECONDS", -1)
    _, folder = home.project("app", indexed({"a.md": TOKEN}))
    with Index() as index:
        list(Scanner(index, config.load()).everything())
        paused = recount.catch_up(index, everything=False)
        next(paused)
        write(folder, {"a.md": "clean"})
        list(Scanner(index, config.load()).everything())
        list(recount.catch_up(index, everything=False))
        list(paused)
    assert read(checkups.totals) == {"errors": 0, "warnings": 0}


def test_a_workspace_whose_name_is_not_utf8_is_counted_too(home):
    home.project("caf\udce9", indexed({"a.md": "a"}) | {"\udcff.md": TOKEN})
    assert ("secret", "\udcff.md", 1) in places()


def test_one_new_file_adds_a_check_and_stores_already_counted_get_it(home, tmp_path, monkeypatch):
    home.project("app", indexed({"a.md": "TODO"}))
    assert places() == []
    (tmp_path / "todo.py").write_text(
        "from ccmemd.checks.findings import Problem, Aspect, Severity, check\n"
        "@check('todo', Severity.WARNING, Aspect.NOTE)\n"
        "def todo(checked, file, text):\n"
        "    return [Problem('Unfinished.', 'Finish it.')] * ('TODO' in text)\n"
    )
    monkeypatch.setattr(rules, "__path__", [*rules.__path__, str(tmp_path)])
    monkeypatch.setattr(running, "every_check", running.every_check.__wrapped__)
    assert places() == [("todo", "a.md", 1)]
