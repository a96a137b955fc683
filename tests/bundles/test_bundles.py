import json
import os
import shutil
import stat
import zipfile

import pytest

from ccmemd.bundles.format import Packed, read_bundle, write_bundle
from ccmemd.bundles.project_places import ProjectPlace
from ccmemd.errors import Failure
from ccmemd.plans.plan import State
from tests.support.home import NOTES, Home
from tests.support.stores import age, everything_in, files_in, git, repository

EXPECTED = {name: text.encode() for name, text in NOTES.items()}


@pytest.fixture
def laptop(home):
    """Another machine's home, which exports."""
    return Home(home.path.parent / "laptop")


def exported(laptop):
    laptop.run("export", "-o", "memory.zip")
    return laptop.path / "memory.zip"


def made(home, *, entries=(), note=(), store=(), head=()):
    """A bundle of one note for ~/w/app, with any part of it changed."""
    notes = [{"file": "a.md", "entry": "stores/1/a.md", "mtime_ns": 10**18} | dict(note)]
    one = {"name": "-x", "kind": "project", "path": "/x/w/app", "below_home": "w/app"}
    manifest = {"format": "ccmemd-bundle", "version": 1}
    manifest["stores"] = [one | {"notes": notes} | dict(store)]
    with zipfile.ZipFile(file := home.path / "made.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        whole = {"manifest.json": json.dumps(manifest | dict(head)), "stores/1/a.md": "a\n"}
        for entry, content in (whole | dict(entries)).items():
            archive.writestr(entry, content)
    return file


def test_workspaces_are_found_by_git_identity_and_else_by_their_path(home, ccmemd, laptop):
    repository(laptop.workspace("shop"), "https://ada:hunter2pass@example.com/ada/shop.git")
    repository(home.path / "code/store", "git@example.com:ada/shop")
    repository(home.workspace("shop"), "git@example.com:ada/unrelated")
    git(home.work, "clone", repository(laptop.workspace("local")), "cloned/local")
    laptop.store("shop"), laptop.store("local")
    odd = {os.fsdecode(b"caf\xe9.md"): b"\xff", "50%\\.md": b"", "team/MEMORY.md": b"t"}
    _, plain = laptop.project("plain", odd | {"photo.png": "p"})
    age(plain / "team/MEMORY.md", seconds=1000)
    home.workspace("plain")
    laptop.project("absent")
    (agent := laptop.root / "agent-memory/reviewer").mkdir(parents=True)
    (agent / "MEMORY.md").write_text("r")
    bundle = exported(laptop)
    assert stat.S_IMODE(bundle.stat().st_mode) == 0o600
    assert b"hunter2" not in zipfile.ZipFile(bundle).read("manifest.json")

    assert "w/absent was not imported" in ccmemd("import", bundle, "--yes").text
    assert files_in(home.folder_of(home.path / "code/store")) == EXPECTED
    assert files_in(home.folder_of("cloned/local")) == EXPECTED
    assert files_in(home.folder_of("plain")) == odd
    assert (home.folder_of("plain") / "team/MEMORY.md").stat().st_mtime_ns == 1000 * 10**9 + 123
    assert files_in(home.root / "agent-memory") == {"reviewer/MEMORY.md": b"r"}
    assert not home.folder_of("shop").exists()
    assert "Nothing to do" in ccmemd("import", bundle, "--yes").text
    ccmemd("undo", "--yes")
    assert not home.root.exists()


def test_several_clones_need_a_map_and_the_import_then_merges(home, ccmemd, laptop):
    repository(laptop.workspace("shop"), "https://example.com/shop")
    laptop.store("shop")
    for name in ("one", "two"):
        repository(home.workspace(name), "https://example.com/shop")
    bundle = exported(laptop)
    assert "several clones here (~/w/one, ~/w/two)" in ccmemd("import", bundle, "-y", code=1).text
    store = home.store("two", {"build-tool.md": "ninja", "MEMORY.md": "- [B](build-tool.md)\n"})
    ccmemd("import", bundle, "--map", f"{laptop.work}/shop/=~/w/two", "--yes")
    assert files_in(store)["build-tool-merged.md"] == EXPECTED["build-tool.md"]
    assert "](build-tool-merged.md)" in (store / "MEMORY.md").read_text()


@pytest.mark.parametrize("old", ["C:\\Users\\ada\\src", "C:/Users/ada/src/", "~/src"])
def test_a_map_takes_a_folder_above_in_any_spelling(home, ccmemd, old):
    home.workspace("app")
    bundle = made(home, store={"path": "C:\\Users\\ada\\src\\app", "below_home": "src/app"})
    ccmemd("import", bundle, "--map", f"{old}=~/w", "--yes")
    assert files_in(home.folder_of("app")) == {"a.md": b"a\n"}


def test_a_bad_map_is_named(home, ccmemd):
    assert "OLD=NEW" in ccmemd("import", made(home), "--map", "/x", code=2).text
    assert "matches no workspace" in ccmemd("import", made(home), "--map", "/y=~", code=1).text
    assert "not a folder" in ccmemd("import", made(home), "--map", "/x=~/no", code=1).text


def test_export_asks_before_a_file_is_replaced(home, ccmemd):
    home.project("app")
    home.project("clean")
    ccmemd("export", "clean", "-o", "all.zip", "--dry-run")
    assert not (bundle := home.path / "all.zip").exists()
    ccmemd("export", "clean", "-o", "all.zip")
    assert [store.place.below_home for store in read_bundle(str(bundle))] == ["w/clean"]
    assert "is replaced" in home.run("export", "clean", "-o", "all.zip", code=1).stdout
    ccmemd("export", "-o", "all.zip", "--yes")
    assert len(read_bundle(str(bundle))) == 2
    assert "not a regular file" in ccmemd("export", "-o", home.work, code=1).text


def test_a_deleted_workspace_is_exported_with_the_identity_last_seen(home, ccmemd):
    home.store(workspace := repository(home.workspace("app"), "https://example.com/app"))
    ccmemd("scan")
    shutil.rmtree(workspace)
    ccmemd("export", "-o", "all.zip")
    assert read_bundle(f"{home.path}/all.zip")[0].place.remote == "example.com/app"


def link_entry():
    header = zipfile.ZipInfo("stores/1/link.md")
    header.external_attr = (stat.S_IFLNK | 0o777) << 16
    return header


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"note": {"file": "../../CLAUDE.md"}}, "outside a store"),
        ({"note": {"file": "/a.md"}}, "outside a store"),
        ({"note": {"file": "run.sh"}}, "not a note"),
        ({"note": {"file": "a\0.md"}}, "no valid `file`"),
        ({"note": {"file": "\ud800.md"}}, "damaged"),
        ({"note": {"mtime_ns": 1 << 70}}, "impossible time"),
        ({"note": {"entry": "elsewhere"}}, "lacks elsewhere"),
        ({"entries": {"../a.md": ""}}, "outside a store"),
        ({"entries": {"stores\\..\\..\\a.md": ""}}, "outside a store"),
        ({"entries": {link_entry(): "a.md"}}, "is a link"),
        ({"entries": {"stores/1/a.md": 11 << 20}}, "larger than 10 MB"),
        ({"entries": {"padding": 101 << 20}}, "larger than 100 MB"),
        ({"entries": {"manifest.json": "[" * 100_000}}, "damaged"),
        ({"store": {"below_home": "../.."}}, "not below a home"),
        ({"store": {"kind": "agent-user", "agent": ".."}}, "outside a store"),
        ({"store": {"notes": 5}}, "no valid `notes`"),
        ({"head": {"version": 2}}, "newer ccmemd"),
    ],
)
def test_a_bad_bundle_is_refused_before_anything_is_written(home, ccmemd, change, message):
    home.project("app")
    before = everything_in(home.root)
    entries = {k: bytes(v) if type(v) is int else v for k, v in change.get("entries", {}).items()}
    bundle = made(home, **change | {"entries": entries})
    assert message in ccmemd("import", bundle, "--yes", code=1).text
    assert everything_in(home.root) == before


def test_an_entry_may_not_leave_the_store_through_a_link_that_is_there(home, ccmemd):
    _, store = home.project("app")
    (store / "docs").symlink_to(home.work / "other")
    bundle = made(home, note={"file": "docs/a.md"})
    assert "outside its store" in ccmemd("import", bundle, "--yes", code=1).text
    assert not files_in(home.work)


def test_a_bundle_cut_or_damaged_anywhere_is_refused_or_read_whole(home):
    file = made(home)
    whole, refused = file.read_bytes(), 0
    expected = read_bundle(str(file))
    for at in range(len(whole)):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :]):
            file.write_bytes(damaged)
            try:
                assert read_bundle(str(file)) == expected
            except Failure:
                refused += 1
    assert refused > len(whole)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (["a.md", "😀" * 100 + ".md"], "too long"),
        (["a.md", "x" * 300 + "/b.md"], "too long"),
        (["a.md", "a.md/b.md"], "a file and a folder"),
        (["a.md/b.md", "a.md"], "a file and a folder"),
    ],
)
def test_names_that_the_disk_would_refuse_halfway_are_refused_first(home, ccmemd, files, message):
    home.workspace("app")
    notes = ({file: State(b"text", 10**18, 0o600)} for file in files)
    stores = [
        Packed(ProjectPlace("-x", "project", None, "w/app", None, None, None), one) for one in notes
    ]
    write_bundle(bundle := f"{home.path}/odd.zip", stores)
    assert message in ccmemd("import", bundle, "--yes", code=1).text
    assert not home.folder_of("app").exists()


def test_an_import_says_in_a_line_where_each_store_goes_and_what_is_new(home, ccmemd, laptop):
    laptop.project("app", NOTES | {"new.md": "new"}), laptop.project("absent")
    home.project("app")
    lines = home.run("import", exported(laptop), "--dry-run", env={"COLUMNS": "80"}).stdout
    assert "~/w/app, by its path below home: 1 of 3 files to bring" in lines.splitlines()
    assert f"  --map {laptop.work}/absent=PATH" in lines.splitlines()


def carry_back(home, ccmemd, laptop):
    ccmemd("export", "-o", "back.zip", "--yes")
    laptop.run("import", home.path / "back.zip", "--yes")


def test_edits_make_a_round_trip_with_no_duplicate_and_no_retired_note(home, ccmemd, laptop):
    _, there = laptop.project("app", {"a.md": "1\n2\n3\n", "b.md": "b\n", "old.md": "old\n"})
    home.workspace("app")
    ccmemd("import", exported(laptop), "--yes")
    here = home.folder_of("app")
    (here / "a.md").write_text("one\n2\n3\n")
    (here / "b.md").write_text("edited\n")
    (there / "a.md").write_text("1\n2\nthree\n")
    laptop.run("note", "remove", "old.md", "--store", "app", "--yes")
    carry_back(home, ccmemd, laptop)
    assert files_in(there) == {"a.md": b"one\n2\nthree\n", "b.md": b"edited\n"}
    laptop.run("undo", "--yes")
    carry_back(home, ccmemd, laptop)
    assert files_in(there) == {"a.md": b"one\n2\nthree\n", "b.md": b"edited\n"}


def test_a_note_that_was_kept_twice_is_not_brought_back_as_a_third(home, ccmemd, laptop):
    _, there = laptop.project("app", {"deploy.md": "make\n"})
    home.project("app", {"deploy.md": "just\n"})
    ccmemd("import", exported(laptop), "--yes")
    carry_back(home, ccmemd, laptop)
    assert files_in(there) == {"deploy.md": b"make\n", "deploy-merged.md": b"just\n"}
