"""What `check` keeps of a large store changes no finding, and holds none of its words."""

import os

import pytest

from ccmemd.checks import kept_readings
from tests.citations.support import commit

from .support import indexed, write

pytestmark = pytest.mark.slow
NOTES = {
    "jobs.md": "# Jobs\n\nA line that is wrapped, and goes on to say that\n  we call `run_job`.\n",
    "seed.md": "先运行 `make seed`，再看jobs.py里的内容。\n",
    "tests.md": "Never mock the database in tests.\n",
    "long.md": "A zebra stood here for a while.\n" * 400,
}


@pytest.fixture
def app(home):
    workspace, store = home.project("app", indexed(NOTES))
    commit(workspace, {"jobs.py": "def run_job(): ...\n", "Makefile": "seed:\n"})
    commit(workspace, {"jobs.py": None, "Makefile": ""})
    return workspace, store


def found(home):
    return sorted((one["code"], one["file"], one["line"]) for one in home.json("check"))


def kept_files(home):
    return list(home.data.glob("derived/citations/*"))


def test_a_second_check_finds_the_same_without_parsing_a_note(home, app, monkeypatch):
    first = found(home)
    assert first == [
        ("stale-command", "seed.md", 1),
        ("stale-name", "jobs.md", 4),
        ("stale-reference", "seed.md", 1),
    ]
    monkeypatch.delattr(kept_readings, "citations_in")
    monkeypatch.delattr(kept_readings, "contradictions")
    assert found(home) == first


def test_a_changed_note_is_read_again(home, app):
    _, store = app
    found(home)
    write(
        store, {"jobs.md": "Call `run_job`.\n", "seed.md": "Always mock the database in tests.\n"}
    )
    for _ in range(2):
        contradiction, stale = found(home)
        assert contradiction[0] == "contradiction"
        assert stale == ("stale-name", "jobs.md", 1)


def test_an_unchanged_note_is_compared_with_the_new_head(home, app):
    workspace, _ = app
    found(home)
    commit(workspace, {"jobs.py": "def run_job(): ...\n"})
    assert found(home) == [("stale-command", "seed.md", 1)]


def test_no_word_of_a_note_is_kept(home, app):
    _, store = app
    write(store, {"tests.md": "Never call `feedZebra` in zebra/pen.py.\n"})
    found(home)
    assert len(kept_files(home)) == 4
    assert not any("zebra" in file.read_text().lower() for file in kept_files(home))


def test_it_goes_with_a_forgotten_note(home, app):
    workspace, _ = app
    found(home)
    home.run("forget", workspace, "tests.md", "--yes")
    assert kept_files(home) == []


def test_it_goes_when_the_project_is_excluded(home, app):
    workspace, _ = app
    found(home)
    home.configure(f'exclude = ["{workspace}"]')
    home.run("check")
    assert kept_files(home) == []


def test_files_that_a_power_cut_left_empty_change_no_finding(home, app):
    first = found(home)
    assert kept_files(home)
    for file in kept_files(home):
        file.write_bytes(b"")
    assert found(home) == first


def test_a_file_that_nothing_has_renewed_for_months_is_removed(home, app):
    forgotten = home.data / "derived/citations/of-a-deleted-repository.json"
    forgotten.parent.mkdir(parents=True)
    forgotten.touch()
    os.utime(forgotten, (0, 0))
    found(home)
    assert kept_files(home) and not forgotten.exists()
