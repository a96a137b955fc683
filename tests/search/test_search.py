import os
import random
import shutil
import stat

import pytest

from ccmemd.errors import Failure
from ccmemd.index.database import Index
from ccmemd.index.read import Reader
from ccmemd.search import hits, snippets, tables
from tests.checks.support import TOKEN, scan, write

pytestmark = pytest.mark.slow

NOTES = {
    "deploy.md": "---\nname: deploy\ndescription: Releases: how\ntype: project\n---\nTag first.\n",
    "sub/style.md": "\ufeff---\r\nmetadata:\r\n  type: Feedback\r\n---\r\nAsk when deploying.\r\n",
    "syntax.md": 'Say "dry-run" AND wait, NOT now; use --force in the café\0here.\n',
    "zh.md": "使用redis缓存数据库连接\n",
    "ja.md": "データベースの設定を変更する\n",
    "ko.md": "배포는 금요일에 하지 않는다\n",
    "\udcff.md": b"latin \xe9 bytes\n",
}


def search(*words, **filters):
    with Reader() as reader:
        return hits.search(reader, words, **filters)[0]


def files(*words, **filters):
    return [hit.file for hit in search(*words, **filters)]


def marked(snippet):
    return [text for text, is_hit in snippet.pieces() if is_hit]


@pytest.fixture
def folder(home):
    _, folder = home.project("app", NOTES)
    scan()
    return folder


def test_words_of_any_script_are_found_and_highlighted(folder):
    for query, file, highlights in [
        ("缓存", "zh.md", ["缓存"]),
        ("数据库 连接", "zh.md", ["数据库连接"]),
        ("接", "zh.md", ["接"]),
        ("Redis", "zh.md", ["redis"]),
        ("用redis缓", "zh.md", ["用redis缓"]),
        ("設定", "ja.md", ["設定"]),
        ("データベース", "ja.md", ["データベース"]),
        ("배포", "ko.md", ["배포"]),
        ("cafe\u0301 HERE", "syntax.md", ["café", "here"]),
        ("release", "deploy.md", ["Releases"]),
        ("latin", "\udcff.md", ["latin"]),
    ]:
        assert [(hit.file, marked(hit.snippet)) for hit in search(query)] == [(file, highlights)]
    assert files("据连") == files("缓存", "absent") == []


def test_nothing_in_a_query_is_syntax(folder):
    for query in ['"dry-run', "dry-run", "--force", "AND", "wait NOT now", "say*", "(use:", "^say"]:
        assert files(query) == ["syntax.md"], query
    assert files("tag OR wait") == files('"') == files("-") == files("body:tag") == []
    chance = random.Random(6)
    pieces = [*"\"'*^:(){}+-,\\ \0\udcff字ー\u0301", "AND", "NEAR", "tag"]
    found_by_chance = {"deploy.md", "syntax.md", "ja.md"}
    for _ in range(300):
        assert set(files("".join(chance.choices(pieces, k=5)))) <= found_by_chance
    with pytest.raises(Failure, match="at most 1,000"):
        files("word " * 300)


def test_a_name_outranks_a_mention_and_the_index_line_comes_last(folder):
    write(folder, {"MEMORY.md": "- [Deploy](deploy.md)\n"})
    scan()
    assert files("deploy") == ["deploy.md", "sub/style.md", "MEMORY.md"]
    assert files("deploy", note_type="FEEDBACK") == ["sub/style.md"]
    assert files("deploy", limit=1) == ["deploy.md"]


def test_the_tables_follow_edits_renames_deletions_and_returns(folder):
    assert files("tag") == ["deploy.md"]
    write(folder, {"deploy.md": "Branch first."})
    (folder / "zh.md").rename(folder / "cache.md")
    (folder / "ko.md").unlink()
    scan()
    assert files("tag", deleted=True) == files("배포") == []
    assert files("branch") == ["deploy.md"]
    assert files("缓存", deleted=True) == ["cache.md"]
    assert [(h.file, bool(h.deleted_at)) for h in search("배포", deleted=True)] == [("ko.md", True)]
    write(folder, {"ko.md": NOTES["ko.md"]})
    scan()
    assert [(h.file, h.deleted_at) for h in search("배포", deleted=True)] == [("ko.md", None)]
    shutil.rmtree(folder)
    scan()
    assert (files("branch"), files("branch", deleted=True)) == ([], ["deploy.md"])


def test_words_do_not_outlive_the_text_that_the_index_let_go_of(home, folder):
    write(folder, {"old.md": "xylophonist"})
    scan()
    assert files("xylophonist") == ["old.md"]
    (folder / "old.md").unlink()
    scan()
    [hit] = search("xylophonist", deleted=True)
    with Index() as index, index.write() as connection:
        held = f"SELECT digest FROM v_events WHERE version = '{hit.version}'"
        connection.exec_driver_sql(f"DELETE FROM contents WHERE digest = ({held})")
    assert files("xylophonist", deleted=True) == []
    assert b"ylophon" not in (home.data / "derived/notes.db").read_bytes()


def test_starting_afresh_after_many_edits_changes_no_result(folder, monkeypatch):
    monkeypatch.setattr(tables, "_MOST_LEFTOVERS", 1)
    for word in ("alpha", "beta", "gamma", "delta", "omega"):
        write(folder, {"deploy.md": word})
        scan()
        assert (files(word), files("tag")) == (["deploy.md"], [])


def test_a_snippet_is_cut_around_the_words_and_never_through_a_secret():
    text = "alpha " + "filler " * 60 + f"alpha {TOKEN} omega " + "filler " * 60
    for width in range(30, 200, 7):
        assert TOKEN[4:10] not in snippets.snippet(text, ["alpha", TOKEN], width).text
    snippet = snippets.snippet(text, ["omega alpha"])
    assert marked(snippet) == ["alpha", "omega"]
    assert snippet.text.startswith("…filler") and snippet.text.endswith("filler…")


def test_the_command_shows_orphans_ages_and_highlights(home):
    home.project("app", {"a.md": f"Deploy with {TOKEN} \x1b[2J[bold]"})
    os.utime(home.store("gone", {"b.md": "Deploy by hand"}) / "b.md", (1e9, 1e9))
    shown = home.run("search", "deploy", env={"FORCE_COLOR": "1", "COLUMNS": "40"}).stdout
    assert "\x1b[1;33mDeploy\x1b[0m" in shown and "days ago" in shown and "ORPHANED" in shown
    assert TOKEN not in shown and "\\x1b[2J[bold]" in shown
    [hit] = home.json("search", "deploy", "--store", "gone")
    assert (hit["store"], hit["file"]) == (home.folder_of("gone").parent.name, "b.md")
    assert (hit["snippet"], hit["highlights"]) == ("Deploy by hand", [[0, 6]])
    assert hit["modified_at"] == "2001-09-09T01:46:40Z"
    assert "--limit 0" in home.run("search", "deploy", "-n", "1").stderr
    assert "No note matches" in home.run("search", "-absent").stdout


@pytest.mark.parametrize("spared", [0, 8192])
def test_damaged_tables_are_private_and_made_again(home, folder, spared):
    assert files("tag") == ["deploy.md"]
    file = home.data / "derived/notes.db"
    content = file.read_bytes()
    file.write_bytes(content[:spared].ljust(len(content), b"\xaa"))
    assert [hit["file"] for hit in home.json("search", "tag")] == ["deploy.md"]
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


def test_a_word_far_into_a_long_note_is_highlighted():
    text = "x" * 9000 + " filler" * 3000 + " needle and thread"
    assert marked(snippets.snippet(text, ["needle", "threads"])) == ["needle", "thread"]


def test_wide_characters_are_wrapped_by_the_cells_they_take(home):
    home.project("app", {"a.md": "数据库" * 20 + " --no-verify"})
    shown = home.run("search", "--", "--no-verify", env={"COLUMNS": "62"}).stdout
    assert shown.splitlines()[1:] == [*["  " + "数据库" * 10] * 2, "  --no-verify"]


@pytest.mark.parametrize("name", ["a?b#c%20d", "\udcff"])
def test_the_data_folder_may_have_any_name(home, name):
    home.project("app")
    found = home.json("search", "builds", env={"XDG_DATA_HOME": str(home.path / name)})
    assert [hit["file"] for hit in found] == ["build-tool.md", "MEMORY.md"]
    assert (home.path / name / "ccmemd/derived/notes.db").is_file()


def test_codexs_notes_are_found_and_followed_as_they_change(home, folder):
    (memories := home.path / ".codex/memories").mkdir(parents=True)
    (note := memories / "MEMORY.md").write_text("Workers run on ARM.")
    [hit] = home.json("search", "workers")
    assert (hit["agent"], hit["folder"], hit["snippet"]) == (
        "codex",
        str(memories),
        note.read_text(),
    )
    assert home.run("search", "workers").stdout.startswith("Codex  MEMORY.md")
    assert home.json("search", "workers", "--store", "app") == []
    note.write_text("Builders run on RISC-V.")
    assert (files("workers"), files("builders")) == ([], ["MEMORY.md"])
    note.unlink()
    assert files("builders") == []
