"""The overview that `review` opens with, and what it says of findings."""

import pytest

from tests.checks.support import TOKEN, filler, indexed, write
from tests.support.terminal import Terminal

NOTES = indexed({"a.md": "One\n", "b.md": "Two\n", "c.md": "Three\n"})


def told(home):
    """By file, the codes of the findings that its change made and answered."""
    return {
        item["file"]: tuple([one["code"] for one in item[key]] for key in ("makes", "answers"))
        for item in home.json("review")
    }


def scanned(home, notes):
    _, store = home.project("app", notes)
    home.run("scan")
    return store


def test_a_change_is_one_line_however_long_it_is_and_diff_has_the_rest(home):
    store = scanned(home, NOTES)
    write(store, {"a.md": "One\n- **Use** [pnpm](https://pnpm.io)\n" + filler(99)})
    write(store, {"new.md": f"---\ndescription: The key is {TOKEN}\n---\nText\n"})
    overview = home.run("review").stdout
    first, second = (" ".join(line.split()) for line in overview.splitlines()[3:5])
    assert first.startswith("1 created +4 new.md [secret] makes unindexed The key is [redacted")
    assert second == "2 modified +100 a.md + Use pnpm"
    assert len(overview.splitlines()) == 7
    whole = home.run("review", "--diff").stdout
    assert "+- fact 98" in whole and "Makes:   [unindexed] new.md:1" in whole
    assert TOKEN not in whole


def test_a_change_is_summed_up_by_its_text_and_by_metadata_only_if_nothing_else_changed(home):
    def note(kind, text):
        return f"---\nmetadata:\n  type: {kind}\n---\n{text}\n"

    store = scanned(home, indexed({"a.md": note("user", "One"), "b.md": note("user", "Two")}))
    write(store, {"a.md": note("project", "First"), "b.md": note("project", "Two")})
    write(store, {"new.md": note("project", "No deploys on Fridays.")})
    overview = " ".join(home.run("review").stdout.split())
    assert "a.md + First" in overview
    assert "b.md + type: project" in overview
    assert "new.md makes unindexed + No deploys on Fridays." in overview


def test_a_finding_goes_to_the_change_that_accounts_for_it(home):
    conflict = "<<<<<<< ours\nx\n=======\ny\n>>>>>>> theirs\n"
    store = scanned(home, NOTES | {"c.md": conflict, "loose.md": "Loose\n"})
    (store / "a.md").unlink()
    write(store, {"b.md": "---\ntype: odd\n---\nTwo\n", "c.md": "x\n"})
    write(store, {"MEMORY.md": NOTES["MEMORY.md"] + "- [Loose](loose.md)\n"})
    assert told(home) == {
        "a.md": (["dead-link"], []),
        "b.md": (["frontmatter"], []),
        "c.md": ([], ["conflict-markers"]),
        "MEMORY.md": ([], ["unindexed"]),
    }
    home.run("check", "app", "--dismiss", "frontmatter")
    assert told(home)["b.md"] == ([], [])


def test_a_finding_that_only_moves_or_grows_is_neither_made_nor_answered(home):
    odd = "---\ntype: odd\n---\nText\n"
    store = scanned(home, {"MEMORY.md": filler(230), "a.md": odd, "b.md": f"{odd}More\n"})
    write(store, {"MEMORY.md": filler(240), "a.md": odd.replace("type", "name: a\ntype")})
    (store / "b.md").rename(store / "c.md")
    assert told(home) == dict.fromkeys(["MEMORY.md", "a.md", "c.md"], ([], []))


@pytest.mark.slow
@pytest.mark.parametrize(("last_key", "waiting"), [("a", 0), ("q", 2)])
def test_one_change_can_be_picked_from_the_overview_by_its_number(home, last_key, waiting):
    store = scanned(home, NOTES)
    write(store, {name: f"Changed {name}\n" for name in ("a.md", "b.md", "c.md")})
    picked = home.json("review")[1]["file"]
    terminal = Terminal(home, "review", "--yes")
    for key in ("2", "r", last_key):
        terminal.wait_for("?").type(key, "\n")
    assert terminal.finish().count("(2/3)") == 1
    assert [
        name for name in NOTES if name[0] != "M" and (store / name).read_text() == NOTES[name]
    ] == [picked]
    assert len(home.json("review")) == waiting


def test_a_change_says_that_it_makes_or_answers_a_contradiction(home):
    never = "Never mock the database in tests.\n"
    store = scanned(home, NOTES | {"a.md": never})
    write(store, {"b.md": "Always mock the database in tests.\n", "c.md": "Three, and four\n"})
    assert told(home) == {"b.md": (["contradiction"], []), "c.md": ([], [])}
    home.run("review", "--done")
    write(store, {"b.md": "Two\n\nAlways mock the database in tests.\n"})
    assert told(home) == {"b.md": ([], [])}
    write(store, {"a.md": "One\n"})
    assert told(home) == {"a.md": ([], ["contradiction"]), "b.md": ([], [])}


def test_a_review_of_very_many_stores_says_that_it_did_not_check_them_all(home):
    stores = [home.project(f"app-{number:02}", NOTES)[1] for number in range(26)]
    home.run("scan")
    write(stores[7], {"new.md": "New\n"})
    home.run("scan")
    for store in stores[:7] + stores[8:]:
        write(store, {"new.md": "New\n"})
    unchecked = [item["store"][-2:] for item in home.json("review") if item["makes"] is None]
    assert unchecked == ["07"] and "only for the 25 stores" in home.run("review").stdout
    assert "makes unindexed" in home.run("review", "app-07").stdout
