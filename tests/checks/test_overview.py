"""What `check` shows by default, with `--all`, and for one store."""

import pytest

from tests.attention.surfaces import health, run_as_printed, words

from .support import TOKEN, filler, indexed, write

DEAD = {"MEMORY.md": "- [Gone](gone.md)\n"}


def codes(home, *arguments):
    return [one["code"] for one in home.json("check", *arguments, "--fail-on", "never")]


def test_each_kind_is_one_line_and_the_worst_store_comes_first(home):
    home.project("a-untidy", {"MEMORY.md": "Nothing\n"} | {f"n{n}.md": f"{n}\n" for n in range(40)})
    home.project("b-one-warning", DEAD)
    home.project("c-two-warnings", {"MEMORY.md": "- [A](a.md)\n- [B](b.md)\n"})
    home.project("d-error", {"MEMORY.md": filler(230)})
    home.project("e-clean")
    lines = home.run("check", code=1, env={"COLUMNS": "80"}).stdout.splitlines()
    assert [line[4] for line in lines if line.startswith("~/w/")] == list("dcba")
    assert lines[7].startswith("  advice   40 unindexed  in 40 files: n0.md, n1.md")
    assert lines[8] == "" and max(map(len, lines)) <= 80
    assert "  ccmemd check ~/w/d-error" in lines
    for arguments in (["--all"], ["a-untidy"]):
        assert home.run("check", *arguments, code=None).stdout.count("[unindexed]") == 40


def test_an_orphan_shows_and_counts_only_its_secrets_unless_it_is_asked_for(home):
    store = home.store("gone", {"MEMORY.md": DEAD["MEMORY.md"] + filler(230)})
    write(store.parent, {"MEMORY.md": "- misplaced\n"})
    assert "1 orphan checked only for secrets" in words(home.run("check", "--fail-on", "advice"))
    assert home.json("status")["findings"] == {"errors": 0, "warnings": 0}
    everything = ["index-overflow", "dead-link", "misplaced-index"]
    assert codes(home, "--all") == codes(home, "gone") == everything
    home.run("check", "--all", code=1)

    home.store("also-gone", DEAD | {"key.md": f"{TOKEN}\n"})
    assert codes(home) == ["secret"]
    assert home.json("status")["findings"] == {"errors": 1, "warnings": 0}
    home.workspace("gone")
    assert home.json("status")["findings"] == {"errors": 2, "warnings": 2}


@pytest.mark.parametrize(
    ("value", "severity"),
    [
        ("See PR #12\ntype: user", "advice"),
        ("See PR #12\nmetadata:\n  type: user", "advice"),
        ("See PR #12\n  and the next", "warning"),
        ("See the\n  PR #12", "warning"),
    ],
)
def test_a_cut_description_is_a_warning_only_if_todays_client_cuts_it(home, value, severity):
    home.project("app", indexed({"a.md": f"---\ndescription: {value}\n---\nText\n"}))
    [finding] = home.json("check")
    assert (finding["code"], finding["severity"]) == ("cut-description", severity)
    assert "1 finding" in words(home.run("tidy"))
    home.run("check", "--fix", "--yes")
    assert codes(home) == []


def test_dead_links_among_the_older_entries_are_found_and_mended(home):
    _, store = home.project("app", indexed({f"n{n:03}.md": f"Fact {n}\n" for n in range(210)}))
    home.run("check", "--fix", "--yes")
    older = store / "older-entries.md"
    renamed, deleted = [f"n{n:03}.md" for n in range(210) if f"n{n:03}" in older.read_text()][:2]
    (store / renamed).rename(store / "new.md")
    (store / deleted).unlink()
    older.write_text(older.read_text() + "- [Never](never.md)\n")
    dead = [one for one in home.json("check") if one["code"] == "dead-link"]
    assert [one["notes"] for one in dead] == [[renamed], [deleted], ["never.md"]]
    assert {one["file"] for one in dead} == {"older-entries.md"}
    home.run("check", "--fix", "--yes")
    home.run(*dead[2]["command"][1:], "--yes")
    assert (store / deleted).exists() and "(new.md)" in older.read_text()
    assert codes(home) == ["over-recall-cap"]


def test_a_note_that_is_listed_by_its_name_in_backticks_is_not_unindexed(home):
    index = "The detail is in `test-hygiene`. Run `build` first.\n"
    home.project("app", {"MEMORY.md": index, "test-hygiene.md": "One\n", "build.md": "Two\n"})
    assert [one["file"] for one in home.json("check")] == ["build.md"]


def test_health_gives_each_remedy_once_and_a_way_to_dismiss_that_runs(home):
    _, store = home.project("app", {"MEMORY.md": "Nothing\n", "a.md": "One\n", "b.md": "Two\n"})
    home.run("scan")
    said = health(home, "app")
    assert str(store) in said and said.count("a line for it") == 1
    command = said.rpartition("`ccmemd ")[2].rstrip("`")
    run_as_printed(home, command.replace("FILE:LINE", "a.md:1"))
    assert [one["file"] for one in home.json("check")] == ["b.md"]
