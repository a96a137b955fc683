"""Every command names stores and notes in the same way."""

import pytest

pytestmark = pytest.mark.slow

NOTES = {
    "MEMORY.md": "- [Shipping day](release.md) — Fridays\n",
    "release.md": "---\nname: How we release\n---\nOn Fridays.\n",
}


@pytest.fixture
def store(home, ccmemd):
    _, store = home.project("shop", NOTES)
    ccmemd("scan")
    (store / "release.md").write_text(NOTES["release.md"].replace("Fri", "Mon"))
    return store


@pytest.mark.parametrize("name", ["how we release", "Shipping day", "RELEASE", "release.md"])
def test_a_title_or_a_name_means_the_same_note_in_every_command(ccmemd, store, name):
    assert "+On Mondays." in ccmemd("diff", "shop", name).text
    for command in ("restore", "forget", "promote"):
        assert "release.md" in ccmemd(command, "shop", name, "--dry-run").text
    assert "remove release.md" in ccmemd("note", "remove", name, "--store=shop", "--dry-run").text


def test_a_deleted_note_keeps_its_title(ccmemd, store):
    (store / "release.md").unlink()
    ccmemd("restore", "shop", "How we release", "--yes")
    assert (store / "release.md").exists()


@pytest.mark.parametrize("name", ["release.md", "How we release", "{store}/release.md"])
def test_inside_a_workspace_a_note_needs_no_store(home, ccmemd, store, monkeypatch, name):
    name = name.format(store=store)
    monkeypatch.chdir(home.work / "shop")
    assert "+On Mondays." in ccmemd("diff", name).text
    assert "Forget release.md in ~/w/shop" in ccmemd("forget", name, "--dry-run").text
    ccmemd("restore", name, "--yes")
    assert (store / "release.md").read_text() == NOTES["release.md"]
    assert "no note matches other.md" in ccmemd("restore", "other.md", code=1).text
    assert "no store matches blog" in ccmemd("restore", "blog", code=1).text


def test_an_exact_folder_name_wins_over_a_longer_one(home, ccmemd, store):
    home.project("shop-hotfix")
    assert "1 store checked" in ccmemd("check", "shop").text
    assert home.json("show", "SHOP")["path"] == str(home.work / "shop")
    assert "matches 2 stores" in ccmemd("check", "sho", code=1).text
