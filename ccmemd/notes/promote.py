"""The plan that copies a note into a repository's AGENTS.md or CLAUDE.md, or the user's own."""

import os
import posixpath
from collections.abc import Sequence

from .. import secrets
from ..claude import notes
from ..claude.files import MEMORY_INDEX, decode, encode
from ..claude.instructions import Instructions
from ..claude.repository import checkout_of
from ..errors import Failure
from ..index.read import Reader, Store, workspaces
from ..locations import absolute, is_within
from ..plans.plan import Plan
from ..projects.loaded import Destination
from ..projects.note_naming import find_note, present_notes
from ..secrets import gate
from ..text.display import count, named, short_path
from . import instruction_file, lessons, promote_target
from .editing import add_removal, one_or_count

LARGEST = 1 << 20
_SHARED = 0o644


def plan_promotions(
    reader: Reader,
    store: Store,
    wanted: Sequence[str],
    here: str,
    *,
    into: str | None = None,
    is_global: bool = False,
    retire: bool = False,
) -> Plan:
    plan, among = Plan(""), present_notes(reader, store)
    files = list(dict.fromkeys(find_note(store, among, one, here, by_part=True) for one in wanted))
    for file in files:
        path = f"{store.folder}/{file}"
        if plan.state(path) == plan.found(path):  # else it was retired as another's copy
            target = add_promotion(
                plan, reader, store, file, here, into=into, is_global=is_global, retire=retire
            )
    plan.summary = f"Promote {one_or_count(files, 'note')} into {short_path(target)}"
    return plan


def add_promotion(
    plan: Plan,
    reader: Reader,
    store: Store,
    wanted: str,
    here: str = "/",
    *,
    into: str | None = None,
    is_global: bool = False,
    retire: bool = False,
) -> str:
    """Add the steps that copy a note, as the plan leaves it, into an instruction file.

    Returns that file. `is_global` chooses the one that every session loads. `retire` removes the
    note, and with `is_global` its copies in every project too.
    """
    file = find_note(store, present_notes(reader, store), wanted, here, by_part=True)
    root = lessons.root_of(reader, store)
    if is_global:
        target = _add_for_every_session(plan, store, file, f"{root}/CLAUDE.md")
    else:
        place = absolute(into, here) if into else _repository(store)
        is_folder = os.path.isdir(place) or bool(into and into.endswith("/"))
        target = _add_to_repository(plan, reader, store, file, root, place, is_folder)
    if plan.state(target) != plan.found(target):
        plan.remarks += ["The note stays in the store."] * (not retire)
        plan.remarks += ["Commit the file for others to see it."] * (not is_global)
    if retire and is_global:
        _retire_copies(plan, reader, store, file, root)
    if retire:
        add_removal(plan, reader, Destination.of(store), file)
    plan.remarks[:], plan.warnings[:] = dict.fromkeys(plan.remarks), dict.fromkeys(plan.warnings)
    return target


def _retire_copies(plan: Plan, reader: Reader, store: Store, file: str, root: str) -> None:
    body = notes.parse(_text(plan, f"{store.folder}/{file}")).body
    wording, words = lessons.wording_of(body), set(lessons.words_of(body))
    for copy in lessons.copies_of(reader, root, body):
        text = _text(plan, f"{copy.store.folder}/{copy.file}")
        now = lessons.wording_of(its_body := notes.parse(text).body)
        is_itself = (copy.store.notes_folder, copy.file) == (store.notes_folder, file)
        if is_itself or not (wording and now and wording.is_like(now)):
            continue
        which = f"{copy.file} in {copy.store.label}"
        if lessons.has_words_exchanged(body, its_body):
            plan.warn(f"{which} stays: two words have changed places, so it may say the opposite.")
            continue
        add_removal(plan, reader, Destination.of(copy.store), copy.file)
        if own := [w for w in lessons.words_of(secrets.redact(its_body)) if w not in words]:
            plan.warn(f"Only {which} has the words: {named(list(dict.fromkeys(own)))}.")


def _add_for_every_session(plan: Plan, store: Store, file: str, target: str) -> str:
    body, document = _body(file, _text(plan, f"{store.folder}/{file}")), _text(plan, target)
    if not _holder(plan, {target: document}, file, body, store.name):
        document = instruction_file.with_note(document, file, body, store.name)
        _write(plan, target, document, body, mode=None)
    return target


def _add_to_repository(
    plan: Plan, reader: Reader, store: Store, file: str, root: str, place: str, is_folder: bool
) -> str:
    target, reason = promote_target.choose(root, place) if is_folder else (place, None)
    if is_within(os.path.realpath(target), store.notes_folder):
        raise Failure(f"{short_path(target)} is inside the store", "Name a file in a repository.")
    body, document = _body(file, _text(plan, f"{store.folder}/{file}")), _text(plan, target)
    starts = _starts(reader, store, target)
    # The choice changes as instruction files come and go, so the note may be in another by now.
    documents = {target: document} | (_loaded_beside(root, target) if is_folder else {})
    if holder := _holder(plan, documents, file, body):
        plan.warnings += promote_target.warnings(root, holder, documents[holder], starts)
        return holder
    with_note = instruction_file.with_note(document, file, body)
    document = promote_target.with_agents_imported(root, target, with_note)
    plan.remarks += [reason] if reason else []
    if document != with_note:
        plan.warn(
            f"{os.path.basename(target)} switches AGENTS.md off, so it imports it. "
            "The import does not reach sessions that are started in a subfolder."
        )
    plan.warnings += promote_target.warnings(root, target, document, starts)
    _write(plan, target, document, body, mode=None if os.path.exists(target) else _SHARED)
    return target


def _holder(
    plan: Plan, documents: dict[str, str], file: str, body: str, store: str = ""
) -> str | None:
    """The instruction file that has the note's text already."""
    for path, text in documents.items():
        if instruction_file.has_text(text, body):
            plan.remarks.append(f"{short_path(path)} already holds this note.")
            return path
    for path, text in documents.items():
        if instruction_file.marker(file, store) in text:
            raise Failure(
                f"{file} was promoted before, and it or {short_path(path)} has changed since",
                "Edit the text there, or delete it with its comment line and promote it again.",
            )
    return None


def _write(plan: Plan, target: str, document: str, body: str, mode: int | None) -> None:
    # All of it is shown, since the detector can miss a secret.
    plan.write(target, encode(document), mode=mode, is_shown=True)
    if links := len(notes.links(body) + notes.wiki_links(body)):
        plan.warn(f"The note has {count(links, 'link')} that may lead nowhere from there.")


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
    return workspace if store.kind.traits.is_default else checkout_of(workspace) or workspace


def _text(plan: Plan, path: str) -> str:
    content = plan.read(path) or b""
    if len(content) > LARGEST:
        raise Failure(f"{short_path(path)} is over 1 MB, the limit for promote")
    if b"\0" in content:
        raise Failure(f"{short_path(path)} is not UTF-8 text", "Save it as UTF-8 and try again.")
    return decode(content)


def _body(file: str, text: str) -> str:
    if posixpath.basename(file) == MEMORY_INDEX and notes.links(text):
        raise Failure(f"{file} lists the notes, and its links would lead nowhere", "Name a note.")
    if objection := gate.objection(file, encode(text)):
        raise Failure(
            f"{secrets.redact(file)} cannot be promoted: {objection.why}",
            f"Others would read it there, so nothing was done. {objection.remedy}",
        )
    if not (body := notes.parse(text).body).strip():
        raise Failure(f"{file} has no text below its frontmatter")
    return body
