"""Notes in UTF-16, as PowerShell's `>` writes them."""

import pytest

from tests.checks.support import TOKEN
from tests.support.stores import files_in

NOTE = "---\r\nname: deploy\r\ndescription: Über deploys\r\n---\r\nJenkins runs on Fridays.\r\n"
INDEX = "- [Build](build.md) — make\n"


def test_it_is_searched_recalled_shown_and_compared_as_text(home):
    _, store = home.project("app", {"deploy.md": f"{NOTE}Use {TOKEN}\r\n".encode("utf-16")})
    home.run("scan")
    (store / "deploy.md").write_bytes(NOTE.replace("Fridays", "Mondays").encode("utf-16"))
    for command in ("search jenkins", "recall jenkins", "note show app deploy", "diff app"):
        shown = home.run(*command.split()).stdout
        assert "runs on Mondays" in shown and TOKEN not in shown
    assert "[redacted" in shown
    assert "Über deploys" in home.run("note", "list", "app").stdout


@pytest.mark.parametrize("encoding", ["utf-16", "utf-32"])
def test_fix_saves_it_as_utf8_and_mends_what_that_uncovers(home, encoding):
    notes = {"MEMORY.md": INDEX.encode(encoding), "deploy.md": NOTE.encode(encoding)}
    _, store = home.project("app", notes | {"build.md": "Make."})
    before = files_in(store)
    home.run("check", "--fix", "--yes")
    assert (store / "deploy.md").read_bytes() == NOTE.encode()
    assert (store / "MEMORY.md").read_text() == f"{INDEX}- [deploy](deploy.md) — Über deploys\n"
    assert home.json("check") == []
    home.run("undo", "--yes")
    assert files_in(store) == before


@pytest.mark.parametrize(
    "content", [f"Use {TOKEN}\n".encode("utf-16"), NOTE.encode("utf-16") + b"appended\n"]
)
def test_fix_leaves_one_that_holds_a_secret_or_is_not_utf16_throughout(home, content):
    _, store = home.project("app", {"MEMORY.md": "- [A](a.md)\n", "a.md": content})
    home.run("check", "--fix", "--yes", code=None)
    assert (store / "a.md").read_bytes() == content
