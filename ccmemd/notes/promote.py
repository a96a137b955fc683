"""The plan that copies a note into a repository's AGENTS.md or CLAUDE.md."""

import os
import posixpath

from .. import secrets
from ..claude import notes
from ..claude.files import MEMORY_INDEX
from ..claude.instructions import Instructions
from ..claude.places import Kind
from ..claude.repository import checkout_of
from ..errors import Failure
from ..index.read import Reader, Store, workspaces
from ..locations import absolute, is_within
from ..plans.plan import Plan
from ..projects.loaded import current_root
from ..projects.note_naming import find_note, present_notes
from ..text.display import count, short_path
from . import instruction_file, promote_target

LARGEST = 1 << 20
_SHARED = 0o644


def plan_promotion(reader: Reader, store: Store, wanted: str, into: str | None, here: str) -> Plan:
    file = find_note(store, present_notes(reader, store), wanted, here, by_part=True)
    target = absolute(into, here) if into else _repository(store)
    root, reason = current_root(reader) if store.kind == "remote" else store.root, None
    if is_chosen := os.path.isdir(target) or bool(into and into.endswith("/")):
        target, reason = promote_target.choose(root, target)
    if is_within(os.path.realpath(target), store.notes_folder):
        raise Failure(f"{short_path(target)} is inside the store", "Name a file in a repository.")
    plan = Plan(f"Promote {file} into {short_path(target)}")
    body = _body(file, _text(plan, f"{store.folder}/{file}"))
    document = _text(plan, target)
    starts = _starts(reader, store, target)
    # The choice changes as instruction files come and go, so the note may be in another by now.
    documents = {target: document} | (_loaded_beside(root, target) if is_chosen else {})
    if holder := next(
        (f for f, t in documents.items() if instruction_file.has_text(t, body)), None
    ):
        plan.remarks.append(f"{short_path(holder)} already holds this note.")
        plan.warnings += promote_target.warnings(root, holder, documents[holder], starts)
        return plan
    if holder := next(
        (f for f, t in documents.items() if instruction_file.marker(file) in t), None
    ):
        raise Failure(
            f"{file} was promoted before, and it or {short_path(holder)} has changed since",
            "Edit the text there, or delete it with its comment line and promote it again.",
        )
    with_note = instruction_file.with_note(document, file, body)
    document = promote_target.with_agents_imported(root, target, with_note)
    content = document.encode("utf-8", "surrogateescape")
    # All of it is shown, since the detector can miss a secret.
    plan.write(target, content, mode=None if os.path.exists(target) else _SHARED, is_shown=True)
    plan.remarks += [reason] if reason else []
    plan.remarks.append("The note stays in the store. Commit the file for others to see it.")
    if document != with_note:
        plan.warn(
            f"{os.path.basename(target)} switches AGENTS.md off, so it imports it. "
            "The import does not reach sessions that are started in a subfolder."
        )
    plan.warnings += promote_target.warnings(root, target, document, starts)
    if links := len(notes.links(body) + notes.wiki_links(body)):
        plan.warn(f"The note has {count(links, 'link')} that may lead nowhere from there.")
    return plan


def _starts(reader: Reader, store: Store, target: str) -> list[str]:
    """Where sessions that should get the note begin: the top, then the subfolders in use."""
    folder = promote_target.folder_served(target)
    workspace = store.path if store.exists else store.moved_to
    top = checkout_of(folder) or folder
    if workspace and (is_within(workspace, folder) or is_within(folder, workspace)):
        top = workspace if top == folder or is_within(workspace, top) else top
    launches = sorted(
        one.directory for one in workspaces.launches(reader) if is_within(one.directory, top)
    )
    return list(dict.fromkeys([top, *filter(os.path.isdir, launches)]))


def _loaded_beside(root: str, target: str) -> dict[str, str]:
    """The texts of the other files in its folder that a session there loads."""
    folder = promote_target.folder_served(target)
    session = Instructions(root, folder)
    others = sorted(session.loaded() - {os.path.realpath(target)})
    shared = (f for f in others if is_within(f, folder) and not f.endswith("/CLAUDE.local.md"))
    return {file: session.text(file) for file in shared}


def _repository(store: Store) -> str:
    workspace = store.path if store.exists else store.moved_to
    if workspace is None:
        state = "belongs to no workspace" if store.exists else f"is {store.status}"
        raise Failure(f"{store.label} {state}", "Name the file to add to with --into FILE.")
    if os.path.isfile(f"{workspace}/HEAD") and os.path.isdir(f"{workspace}/objects"):
        remedy = "Name the file in one of its worktrees with --into FILE."
        raise Failure(f"{short_path(workspace)} is a bare repository", remedy)
    # An agent's or a custom store can be found in a subfolder of its repository.
    return workspace if store.kind == Kind.PROJECT else checkout_of(workspace) or workspace


def _text(plan: Plan, path: str) -> str:
    content = plan.read(path) or b""
    if len(content) > LARGEST:
        raise Failure(f"{short_path(path)} is over 1 MB, the limit for promote")
    if b"\0" in content:
        raise Failure(f"{short_path(path)} is not UTF-8 text", "Save it as UTF-8 and try again.")
    return content.decode("utf-8", "surrogateescape")


def _body(file: str, text: str) -> str:
    if posixpath.basename(file) == MEMORY_INDEX and notes.links(text):
        raise Failure(f"{file} lists the notes, and its links would lead nowhere", "Name a note.")
    if found := secrets.find(text):
        raise Failure(
            f"{file} holds what looks like a secret ({found[0].kind}, line {found[0].line})",
            "The file would be committed, so nothing was done. Take the secret out first.",
        )
    if secrets.find(file):
        raise Failure("the note's file name looks like a secret", "Rename the note first.")
    if not (body := notes.parse(text).body).strip():
        raise Failure(f"{file} has no text below its frontmatter")
    return body
