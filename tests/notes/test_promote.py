import random
import shutil
import stat

import pytest
from markdown_it import MarkdownIt

from ccmemd.errors import Failure
from ccmemd.index.read import Reader
from ccmemd.notes.instruction_file import has_text, with_note
from ccmemd.notes.promote import plan_promotions
from ccmemd.projects.naming import find_store
from tests.cleanup.scripts import scan
from tests.support.home import NOTES

HEADING = "## Repo-specific additions\n\n"
ADDED = "<!-- from the note a.md -->\n\nFact.\n"


def planned(note, into=None):
    scan()
    with Reader() as reader:
        return plan_promotions(reader, find_store(reader, "~/w/app", "/"), [note], "/", into=into)


@pytest.mark.parametrize("into", ["app/NOTES.md", "app/docs/CLAUDE.md", "other/CLAUDE.md"])
def test_a_note_is_not_retired_into_a_file_that_its_sessions_do_not_load(home, into):
    _, store = home.project("app")
    home.workspace("app/docs")
    arguments = ["promote", "app", "build-tool", "--into", home.work / into, "--yes"]
    assert "cannot be retired" in home.run(*arguments, "--retire", code=1).stderr
    assert (store / "build-tool.md").exists() and not (home.work / into).exists()
    home.run(*arguments)


def test_promote_creates_the_file_adds_the_body_once_and_can_be_undone(home):
    workspace, store = home.project("app")
    file = workspace / "AGENTS.md"
    assert "--yes" in home.run("promote", "app", "build-tool", code=1).stderr
    assert "Builds run with make." in home.run("promote", "app", "build-tool", "--dry-run").stdout
    assert not file.exists()
    home.run("promote", "app", "build-tool", "--yes")
    assert "already holds" in home.run("promote", "app", "build-tool.md", "--yes").stdout
    expected = f"{HEADING}<!-- from the note build-tool.md -->\n\nBuilds run with make.\n"
    assert file.read_text() == expected
    assert stat.S_IMODE(file.stat().st_mode) == 0o644 and (store / "build-tool.md").exists()
    home.run("undo", "--yes")
    assert not file.exists()


def test_promote_writes_through_a_link_and_keeps_every_byte_that_was_there(home):
    workspace, _ = home.project("app")
    (workspace / "CLAUDE.md").write_bytes(before := b"\xef\xbb\xbf# Caf\xe9\r\n")
    (workspace / "AGENTS.md").symlink_to("CLAUDE.md")
    home.run("promote", "app", "build-tool", "--yes")
    after = (workspace / "CLAUDE.md").read_bytes()
    assert after.startswith(before) and after.endswith(b"\r\n\r\nBuilds run with make.\r\n")
    assert (workspace / "AGENTS.md").is_symlink()


def test_a_note_with_a_secret_is_refused_without_showing_it(home):
    token = "ghp_" + "a1B2" * 9
    workspace, _ = home.project("app", {"deploy.md": f"Deploy with\n{token}\n"})
    result = home.run("promote", "app", "deploy", "--yes", code=1)
    assert "secret" in result.stderr and "line 2" in result.stderr
    assert token not in result.stdout + result.stderr and not (workspace / "AGENTS.md").exists()


@pytest.mark.parametrize("name", ["x1.md", "X1", "./x1.md", "release steps", "RELEASE"])
def test_a_note_is_found_by_file_or_title_in_any_case(home, name):
    home.project("app", NOTES | {"x1.md": "\ufeff---\r\nname: Release steps\r\n---\r\nTag.\r\n"})
    (step,) = planned(name).steps
    assert step.after.content.endswith(b"x1.md -->\n\nTag.\n")


@pytest.mark.parametrize(
    ("note", "cause"),
    [
        ("nothing", "no note matches"),
        ("../../secret.md", "no note matches"),
        ("build", "matches 2 notes"),
        ("build-empty", "no text"),
        ("MEMORY.md", "lists the notes"),
        ("wide", "not UTF-8"),
        ("huge", "over 1 MB"),
    ],
)
def test_what_cannot_be_promoted_is_refused_with_its_cause(home, note, cause):
    more = {"build-empty.md": "---\nname: e\n---\n", "wide.md": "x".encode("utf-16")}
    home.project("app", NOTES | more | {"huge.md": "x" * (2**20 + 1)})
    with pytest.raises(Failure, match=cause):
        planned(note)


def test_a_note_that_was_edited_after_its_promotion_is_not_added_again(home):
    workspace, _ = home.project("app")
    (workspace / "AGENTS.md").write_text(with_note("", "build-tool.md", "An older wording."))
    with pytest.raises(Failure, match="promoted before"):
        planned("build-tool")


def test_a_moved_store_promotes_into_the_new_place_and_a_gone_one_needs_into(home):
    workspace, _ = home.project("app")
    scan()
    workspace.rename(moved := home.work / "shop")
    assert planned("build-tool").steps[0].path == str(moved / "AGENTS.md")
    shutil.rmtree(moved)
    with pytest.raises(Failure, match="is ORPHANED"):
        planned("build-tool")
    assert planned("build-tool", "~/w/other").steps[0].path == str(home.work / "other/AGENTS.md")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# App", f"# App\n\n{HEADING}{ADDED}"),
        (f"{HEADING}Old.\n## Next\n", f"{HEADING}Old.\n\n{ADDED}\n## Next\n"),
        (f"{HEADING}### Deeper\n\n# Next\n", f"{HEADING}### Deeper\n\n{ADDED}\n# Next\n"),
        (
            "\ufeff## repo-specific Additions ##\n",
            f"\ufeff## repo-specific Additions ##\n\n{ADDED}",
        ),
        (f"```\n{HEADING}```\n", f"```\n{HEADING}```\n\n{HEADING}{ADDED}"),
        ("~~~\nopen", f"~~~\nopen\n~~~\n\n{HEADING}{ADDED}"),
    ],
)
def test_the_note_goes_at_the_end_of_the_section(before, after):
    assert with_note(before, "a.md", "\nFact.\n\n") == after


def test_a_note_s_headings_go_below_the_section_s_and_its_code_stays_as_it_is():
    text = with_note("", "a.md", "# One\n\nTwo\n---\n```sh\n# a comment")
    assert text.endswith("### One\n\n#### Two\n```sh\n# a comment\n```\n")


def test_only_whole_lines_count_as_already_there():
    assert has_text("x\r\n  Use make \r\n", "Use  make\n")
    assert not has_text("Use makeself\n", "Use make")


def test_any_document_gains_the_note_under_one_section_and_loses_nothing():
    chance = random.Random(3)
    pieces = ["# A", "## B", "### C", HEADING, "```", "text", "---", "- item", "", "> q", "\ufeffé"]

    def some():
        return "".join(p + chance.choice(["\n", "\r\n"]) for p in chance.choices(pieces, k=6))

    for _ in range(300):
        document, body = some(), "Fact.\n" + some()
        result = with_note(document, "a.md", body)
        remaining = iter(result)
        assert all(character in remaining for character in document)
        assert has_text(result, body)
        above = MarkdownIt().render(result.removeprefix("\ufeff")).partition("<!-- from")[0]
        assert above.rpartition("<h2>")[2].startswith("Repo-specific additions</h2>")


def test_every_line_that_will_be_committed_is_shown_first(home):
    lines = [f"    fact {number}" for number in range(60)]
    home.project("app", {"long.md": "\n".join(["Facts:", *lines])})
    shown = home.run("promote", "app", "long", "--dry-run").stdout.splitlines()
    assert {f"+{line}" for line in lines} <= {line.strip() for line in shown}


def test_into_with_a_trailing_slash_is_a_folder_even_if_it_is_new(home):
    workspace, _ = home.project("app")
    home.run("promote", "app", "build-tool", "--into", "docs/", "--yes", cwd=workspace)
    assert "Builds run with make." in (workspace / "docs/AGENTS.md").read_text()
