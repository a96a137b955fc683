"""Choosing the file that sessions will load, and saying which sessions will not."""

import os

from ..claude.instructions import CLAUDE_FILES, SHARED_CLAUDE_FILES, Instructions
from ..claude.text_file import TextFile
from ..locations import is_within
from ..text.display import short_path


def choose(root: str, folder: str) -> tuple[str, str | None]:
    """The file in a folder to add to, and the reason if that is not its AGENTS.md."""
    session = Instructions(root, folder)
    agents = f"{folder}/AGENTS.md"
    claude_files = session.claude_files()
    # An import does not count here, since it fails in a session started in a subfolder.
    if not claude_files or os.path.realpath(agents) in map(os.path.realpath, claude_files):
        return agents, None
    # A link that leads out of the folder would give the note to other projects, and not to git.
    own = [f"{os.path.realpath(folder)}/{name}" for name in SHARED_CLAUDE_FILES]
    own = [file for file in own if is_within(os.path.realpath(file), os.path.realpath(folder))]
    own = [file for file in own if not session.is_excluded(file)]
    target = next((file for file in own if file in claude_files), own[0] if own else agents)
    if target == agents:
        return agents, None
    if session.loads(agents):
        return target, "AGENTS.md is not used: its import fails in sessions in a subfolder."
    return target, f"AGENTS.md is not used: {short_path(claude_files[0])} switches it off."


def folder_served(target: str) -> str:
    """Where sessions start that an instruction file is meant for."""
    return os.path.realpath(os.path.dirname(target).removesuffix("/.claude") or "/")


def with_agents_imported(root: str, target: str, document: str) -> str:
    """The text of a first CLAUDE.md, with an import of each AGENTS.md that it switches off."""
    folder = folder_served(target)
    before = Instructions(root, folder)
    after = Instructions(root, folder, {os.path.realpath(target): document})
    new = set(after.claude_files()) - set(before.claude_files())
    own = [f"{folder}/{name}" for name in CLAUDE_FILES]
    shared = {f"{folder}/{name}" for name in SHARED_CLAUDE_FILES}
    if new.isdisjoint(own) or not shared.isdisjoint(before.claude_files()):
        return document
    lost = [f for f in before.agents_files() if is_within(f, folder) and not after.loads(f)]
    start = os.path.dirname(os.path.realpath(target))
    ending = TextFile(document).newline
    lines = "".join(f"{ending}@{os.path.relpath(file, start)}{ending}" for file in lost)
    return document + lines


def warnings(root: str, target: str, document: str, starts: list[str]) -> list[str]:
    """Which sessions will not load the file, or will lose another, and why.

    `starts` are the folders in which sessions begin, the main one first.
    """
    planned = {os.path.realpath(target): document}
    found: dict[str, str] = {}
    name = short_path(target)
    for start in starts:
        before = Instructions(root, start)
        after = Instructions(root, start, planned)
        where = f"Sessions started in {short_path(start)}"
        missed = not_loaded(root, target, document, start)
        if missed:
            found.setdefault(_why_not_loaded(after, target, start), missed)
        for file in before.agents_files():
            if before.loads(file) and not after.loads(file):
                lost = f"{where} will no longer load {short_path(file)}: {name} switches it off."
                found.setdefault(file, lost)
    return list(found.values())


def not_loaded(root: str, target: str, document: str, start: str) -> str | None:
    """Why sessions that begin in a folder will not load the file, or None if they will."""
    session = Instructions(root, start, {os.path.realpath(target): document})
    if session.loads(target):
        return None
    cause = _why_not_loaded(session, target, start)
    return f"Sessions started in {short_path(start)} will not load {short_path(target)}: {cause}."


def _why_not_loaded(session: Instructions, target: str, start: str) -> str:
    if session.is_excluded(target):
        return "claudeMdExcludes in the settings names it"
    if not target.endswith(("/AGENTS.md", *(f"/{name}" for name in CLAUDE_FILES))):
        return "Claude Code does not look for that name, and no CLAUDE.md imports it"
    if not is_within(start, folder_served(target)):
        return "it is not in that folder or one above it"
    claude_files = session.claude_files()
    if claude_files:
        return f"{short_path(claude_files[0])} switches AGENTS.md off"
    return "Claude Code finds no text in it"
