"""Where `tidy` suggests that a workspace went, and where it holds back."""

import shutil
from contextlib import nullcontext

import pytest

from benchmarks.tidy import suggestions
from ccmemd.index.read import Reader
from ccmemd.text import progress
from ccmemd.tidy.agenda import draw_up
from ccmemd.whereabouts.guesses import Whereabouts
from tests.support.hook import SILENCE, Session
from tests.support.stores import git

from .first_day import FILES, STOCK, agenda, backdate, folder, lost

pytestmark = pytest.mark.slow

GUESS, GONE = "probably-moved", ("gone", None)


def repository(home, name):
    git(path := folder(home, name), "init", "-b", "main")
    git(path, "add", ".")
    git(path, "commit", "-m", "Begin")
    return path


def test_a_generated_home_has_nine_in_ten_found_and_none_wrong():
    results = suggestions(seed=0)
    findable = [one for one in results if one.lost.went_to]
    assert sum(one.is_found for one in findable) >= 0.9 * len(findable) > 0
    assert [one for one in results if one.is_wrong] == []


def test_a_renamed_and_moved_folder_is_found_but_the_guess_is_never_moved_to(home, ccmemd):
    lost(home, "books")
    folder(home, "other/accounts")
    folder(home, "other/books", ["src/shelves.py", *STOCK])
    assert agenda(ccmemd, home) == {"books": (GUESS, "other/accounts")}
    assert home.verdict("books")["moved_to"] is None


@pytest.mark.parametrize("files", [FILES, STOCK, []])
def test_a_stranger_that_shares_only_the_name_and_stock_files_is_not_suggested(home, ccmemd, files):
    lost(home, "books", files)
    folder(home, "other/books", STOCK, branch="main")
    assert agenda(ccmemd, home) == {"books": GONE}


def test_a_branch_tells_two_of_one_name_apart_even_after_it_was_deleted(home, ccmemd):
    lost(home, "books", STOCK, branch="feat/vat")
    repository(home, "a/books")
    git(right := repository(home, "b/books"), "checkout", "-b", "feat/vat")
    git(right, "checkout", "main")
    git(right, "branch", "-d", "feat/vat")
    assert agenda(ccmemd, home) == {"books": (GUESS, "b/books")}


def test_notes_alone_find_a_store_whose_name_fits_several_paths(home, ccmemd):
    text = f"\ufeffSee `{FILES[0]}:12`, rounding.py and\r\n~/w/my_books/{FILES[2]}.\r\n"
    home.store("my_books", {"MEMORY.md": text}, cwd=False)
    folder(home, "other/accounts", branch="main")
    assert home.verdict("my_books")["status"] == "UNRESOLVED"
    assert agenda(ccmemd, home) == {"my-books": (GUESS, "other/accounts")}


def test_siblings_vouch_for_a_workspace_of_which_nothing_is_known(home, ccmemd):
    home.workspace("src/stayed")
    for name in ("a", "b"):
        lost(home, f"src/{name}", [f"{file}.{name}" for file in FILES])
        folder(home, f"work/{name}", [f"{file}.{name}" for file in FILES])
    lost(home, "src/quiet", [])
    lost(home, "src/unlike")
    for name in ("work/quiet", "other/quiet", "work/unlike"):
        folder(home, name, STOCK)
    found = agenda(ccmemd, home)
    assert found["src-quiet"] == (GUESS, "work/quiet") and found["src-unlike"] == GONE


@pytest.mark.parametrize(("days_ago", "expected"), [(300, GONE), (5, (GUESS, "fork"))])
def test_a_project_that_was_in_use_at_the_same_time_is_another(home, ccmemd, days_ago, expected):
    lost(home, "books")
    folder(home, "fork")
    backdate(home.store("fork"), days_ago)
    assert agenda(ccmemd, home) == {"books": expected}


def test_two_folders_that_fit_alike_are_named_and_neither_is_proposed(home, ccmemd):
    lost(home, "books")
    for name in ("a/books", "b/books", ".Trash/books"):
        folder(home, name)
    assert agenda(ccmemd, home) == {"books": ("unresolved", None)}
    assert "Several folders fit: ~/w/a/books, ~/w/b/books." in ccmemd("tidy").text


def test_a_fresh_clone_of_a_witnessed_repository_is_a_guess(home, ccmemd):
    git(first := repository(home, "books"), "remote", "add", "origin", "git@example.invalid:b")
    home.store("books")
    ccmemd("scan")
    shutil.copytree(first, home.work / "other/accounts")
    shutil.rmtree(first)
    assert agenda(ccmemd, home) == {"books": (GUESS, "other/accounts")}


@pytest.mark.parametrize(
    ("place", "way"),
    [
        ("spike", "witnessed"),
        ("spike", "still listed"),
        ("books/.claude/worktrees/vat", "pruned"),
        ("books-vat", "pruned"),
    ],
)
def test_a_removed_worktree_is_offered_to_its_main_checkout(home, ccmemd, place, way):
    git(main := repository(home, "books"), "worktree", "add", "-b", "feat/vat", home.work / place)
    lost(home, place, branch="feat/vat")
    if way == "witnessed":
        ccmemd("scan")
    shutil.rmtree(home.work / place)
    if way != "still listed":
        git(main, "worktree", "prune")
    assert list(agenda(ccmemd, home).values()) == [("worktree", "books")]
    ccmemd("tidy", "--yes")
    assert not home.folder_of("books").exists()


def test_a_damaged_transcript_loses_no_clue(home, ccmemd):
    (transcript,) = lost(home, "books").parent.glob("*.jsonl")
    with transcript.open("ab") as stream:
        stream.write(b'\0\xff{"file_path":"\\ud800\\u0000"}\n{"file_path":"\\x"}{"gitBranch":"to')
    folder(home, "other/accounts")
    assert agenda(ccmemd, home) == {"books": (GUESS, "other/accounts")}


def test_a_search_that_stops_early_says_so_and_leaves_the_json_whole(home):
    lost(home, "books")
    result = home.run("tidy", "--json", "--search-for", "0s")
    assert "stopped early" in result.stderr and result.stdout.startswith('[{"group": "gone"')
    assert home.run("tidy", "--json").stderr == ""


def test_the_search_reports_its_progress(home, ccmemd):
    lost(home, "books")
    for number in range(600):
        home.workspace(f"other/{number}")
    ccmemd("scan")
    counts = []
    token = progress.display.set(lambda _: nullcontext(lambda done, total: counts.append(done)))
    with Reader() as reader:
        draw_up(reader, 60)
    progress.display.reset(token)
    assert counts[:3] == [0, 256, 512]


def test_a_secret_in_a_mentioned_name_is_masked(home):
    token = "ghp_" + "a1B2" * 9
    files = [f"keys/{token}.json"]
    lost(home, "books", files)
    folder(home, "other/books", files)
    for options in ([], ["--json"]):
        text = home.run("tidy", *options).stdout
        assert "1 mentioned file" in text and token not in text


def clone(home, name, remote, files=()):
    git(path := folder(home, name, files), "init", "-b", "main")
    git(path, "remote", "add", "origin", remote)
    return path


@pytest.mark.parametrize(
    ("note", "expected"),
    [
        ("The code is at https://github.com/acme/books.", (GUESS, "other/accounts")),
        ("See [it](https://github.com/Acme/books/pull/12)", (GUESS, "other/accounts")),
        ("Clone `git@work:acme/books.git`", (GUESS, "other/accounts")),
        ("GitHub repo: acme/books", (GUESS, "other/accounts")),
        ("origin is git@github.com:acme/parser.git", (GUESS, "other/parser")),
        ("The repository is https://code.example.com/acme/shelf.", (GUESS, "other/shelf")),
        ("We push the news to https://code.example.com/acme/shelf.", GONE),
        ("We read https://github.com/acme/parser for ideas.", GONE),
        ("The upstream repo is git@github.com:acme/books.git", GONE),
        ("The remote is git@github.com:globex/books.git", GONE),
    ],
)
def test_the_remote_that_the_notes_give_as_the_projects_own_finds_it(home, ccmemd, note, expected):
    backdate(home.store("books", {"MEMORY.md": note}), 200)
    clone(home, "other/accounts", "git@github.com:acme/books.git")
    clone(home, "other/parser", "https://github.com/acme/parser")
    clone(home, "other/shelf", "git@code.example.com:acme/shelf.git")
    assert agenda(ccmemd, home) == {"books": expected}


def test_a_checkout_with_that_remote_but_none_of_the_files_is_named_and_not_proposed(home, ccmemd):
    note = "Remote: git@github.com:acme/ledger.git\nSee vat/rates.py and payroll/slips.py.\n"
    backdate(home.store("books", {"MEMORY.md": note}), 200)
    clone(home, "other/accounts", "https://github.com/acme/ledger")
    assert agenda(ccmemd, home) == {"books": ("unresolved", None)}
    assert "--to ~/w/other/accounts" in ccmemd("tidy").text


@pytest.mark.parametrize("witnessed", [False, True])
def test_a_project_from_the_same_starter_with_another_remote_is_not_proposed(
    home, ccmemd, witnessed
):
    store = lost(home, "web")
    if witnessed:
        workspace = clone(home, "web", "git@github.com:acme/web.git")
        ccmemd("scan")
        shutil.rmtree(workspace)
    else:
        (store / "n.md").write_text("The remote is git@github.com:acme/web.git")
    clone(home, "globex/web", "git@github.com:globex/web.git", FILES)
    assert agenda(ccmemd, home)["web"][1] is None


def test_a_workspace_in_a_bare_mount_point_or_a_synced_root_still_gets_a_guess(home, ccmemd):
    home.workspace("nas")
    lost(home, "nas/books")
    folder(home, "other/accounts")
    assert agenda(ccmemd, home) == {"nas-books": (GUESS, "other/accounts")}
    (home.root / ".stfolder").mkdir()
    assert agenda(ccmemd, home) == {"nas-books": (GUESS, "other/accounts")}
    assert "Syncthing" in ccmemd("tidy").text


def about_stores(home):
    return [row for row in home.json("tidy") if row["group"] != "fixable"]


@pytest.mark.parametrize(
    ("inside", "settings"),
    [
        ("/workspaces/shop", '{\n  // "workspaceFolder": "/old",\n}'),
        ("/code/shop", '\ufeff{"workspaceFolder": "/code/${localWorkspaceFolderBasename}",}\r\n'),
        ("/workspace", '{"workspaceFolder": "/workspace/"}'),
    ],
)
def test_a_dev_containers_store_is_offered_to_the_folder_that_it_shows(home, inside, settings):
    shop, own = home.project("src/shop")
    backdate(own, 30)
    (shop / ".devcontainer").mkdir()
    (shop / ".devcontainer/devcontainer.json").write_text(settings)
    home.workspace("other/shop")
    for note in ("first.md", "second.md"):  # the container goes on writing after a relink
        home.store(inside, {note: f"The {note} from the container."})
        (row,) = about_stores(home)
        assert (row["group"], row["to"]) == (GUESS, str(shop))
        home.run(*row["command"][1:], "--yes")
        assert (own / note).exists() and about_stores(home) == []


def test_a_containers_folder_is_proposed_on_its_files_although_both_are_in_use(home):
    folder(home, "src/shop")
    backdate(home.store("src/shop"), 300)
    lost(home, "/workspaces/shop")
    assert [row["to"] for row in about_stores(home)] == [str(home.work / "src/shop")]


def test_by_its_name_alone_a_containers_folder_is_named_but_not_proposed(home, ccmemd):
    shop, _ = home.project("src/shop")
    home.store("/workspaces/shop")
    (row,) = about_stores(home)
    assert row["command"] is None and "~/w/src/shop" in row["why"]
    for surface in (["tidy"], ["show", "/workspaces/shop"]):
        text = ccmemd(*surface).text
        assert "ccmemd resolve /workspaces/shop --at ~/w/src/shop" in text and "relink" not in text
    assert "ccmemd relink" in ccmemd("resolve", "/workspaces/shop", "--at", shop).text
    assert about_stores(home) == []


def test_nothing_more_is_heard_of_a_containers_store_once_it_is_resolved(home):
    shop, own = home.project("src/shop")
    home.store("/workspaces/shop")
    home.run("resolve", "/workspaces/shop", "--at", shop)
    assert Session(home, shop).start() == SILENCE
    assert "not-loaded" not in [finding["code"] for finding in home.json("check")]
    assert {note["store"] for note in home.json("note", "list", "shop")} == {own.parent.name}


def test_a_guess_for_one_subject_is_the_one_that_it_gets_among_all(home, ccmemd):
    home.workspace("src/stayed")
    for name in ("a", "b"):
        lost(home, f"src/{name}", [f"{file}.{name}" for file in FILES])
        folder(home, f"work/{name}", [f"{file}.{name}" for file in FILES])
    lost(home, "src/quiet", [])
    folder(home, "work/quiet", STOCK)
    lost(home, "src/deleted")
    agenda(ccmemd, home)
    with Reader() as reader:
        stores = [store for store in reader.stores() if store.is_orphaned]
        together = list(map(Whereabouts(reader).of, stores))
        assert [Whereabouts(reader, subject=one).of(one) for one in stores] == together
    assert [bool(guess.folder) for guess in together] == [True, True, False, True]
