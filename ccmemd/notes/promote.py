"""The plan that copies a note into a repository's AGENTS.md or CLAUDE.md, or the user's own."""

import os
import posixpath
from collections.abc import Collection, Iterator, Sequence

from .. import secrets
from ..claude import notes
from ..claude.files import MEMORY_INDEX, decode, encode
from ..claude.instructions import Instructions
from ..claude.repository import checkout_of
from ..errors import Failure
from ..index.read import Reader, Store, workspaces
from ..locations import absolute, is_within
from ..plans.plan import Plan
from ..projects.exclusion_refusals import require_included
from ..projects.loaded import Destination
from ..projects.note_naming import find_note, present_notes
from ..secrets import gate
from ..text.display import count, named, short_path
from ..text.words import spaced_words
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
    mirrored: Collection[int] = (),
) -> Plan:
    """The plan that copies notes into an instruction file.

    `is_global` chooses the file that every session on this machine loads. `retire` removes the
    notes, and with `is_global` their copies in every project too, except from the `mirrored`
    stores (by id): the deletion would reach other machines, and that file would not.
    """
    require_included(store, "promoted")
    plan = Plan("")
    among = present_notes(reader, store)
    files = list(dict.fromkeys(find_note(store, among, one, here, by_part=True) for one in wanted))
    for file in files:
        path = f"{store.folder}/{file}"
        if plan.state(path) != plan.found(path):
            continue  # it was retired as another's copy
        if is_global:
            target = _add_for_every_session(plan, reader, store, file)
        else:
            target = _add_for_workspace(plan, reader, store, file, into, here)
        _add_remarks(plan, target, is_global=is_global, retire=retire)
        if retire and is_global:
            _retire_everywhere(plan, reader, store, file, mirrored)
        elif retire:
            _require_loaded(plan, reader, store, target)
            add_removal(plan, reader, Destination.of(store), file)
    _drop_repeated_advice(plan)
    plan.summary = f"Promote {one_or_count(files, 'note')} into {short_path(target)}"
    return plan


def add_promotion(plan: Plan, reader: Reader, store: Store, wanted: str) -> None:
    """Add the steps that copy a note, as the plan leaves it, into its repository's file."""
    file = find_note(store, present_notes(reader, store), wanted, "/", by_part=True)
    target = _add_for_workspace(plan, reader, store, file, None, "/")
    _add_remarks(plan, target, is_global=False, retire=False)
    _drop_repeated_advice(plan)


def _add_remarks(plan: Plan, target: str, *, is_global: bool, retire: bool) -> None:
    if plan.state(target) == plan.found(target):
        return
    if not retire:
        plan.remarks.append("The note stays in the store.")
    if not is_global:
        plan.remarks.append("Commit the file for others to see it.")


def _drop_repeated_advice(plan: Plan) -> None:
    plan.remarks = list(dict.fromkeys(plan.remarks))
    plan.warnings = list(dict.fromkeys(plan.warnings))


def _require_loaded(plan: Plan, reader: Reader, store: Store, target: str) -> None:
    """Refuse to retire a note if a session that has it now would not get it from `target`."""
    workspace = store.path
    if not store.exists or workspace is None:
        return
    root = lessons.root_of(reader, store)
    inner = (start for start in _starts(reader, store, target) if is_within(start, workspace))
    for start in dict.fromkeys([workspace, *inner]):
        missed = promote_target.not_loaded(root, target, _text(plan, target), start)
        if missed:
            raise Failure(
                f"the note cannot be retired. {missed}",
                "Nothing was done. Leave out --retire, or name another file with --into.",
            )


def _retire_everywhere(
    plan: Plan, reader: Reader, store: Store, file: str, mirrored: Collection[int]
) -> None:
    """Remove a note and those that say the same, where no other machine depends on them."""
    body = _body_of(plan, store, file)
    words = set(spaced_words(body))
    staying = []
    for holder, copy in [*_copies(plan, reader, store, file), (store, file)]:
        which = f"{copy} in {holder.label}"
        its_body = _body_of(plan, holder, copy)
        own = [word for word in spaced_words(its_body) if word not in words]
        if holder.id in mirrored:
            staying.append(which)
        elif lessons.has_words_exchanged(body, its_body):
            plan.warn(f"{which} stays: two words have changed places, so it may say the opposite.")
        elif own:
            shown = [word for word in spaced_words(secrets.redact(its_body)) if word not in words]
            plan.warn(f"{which} stays: only it has the words {named(list(dict.fromkeys(shown)))}.")
        else:
            add_removal(plan, reader, Destination.of(holder), copy)
    if staying:
        plan.remarks.append(
            f"Mirrored notes stay, since other machines do not get this file: {named(staying)}. "
            "Once you have promoted it on each, `ccmemd note remove` takes a note off all of them."
        )


def _copies(plan: Plan, reader: Reader, store: Store, file: str) -> Iterator[tuple[Store, str]]:
    """The other notes that, as the plan leaves them, say the same as this one."""
    body = _body_of(plan, store, file)
    wording = lessons.wording_of(body)
    for copy in lessons.copies_of(reader, lessons.root_of(reader, store), body):
        now = lessons.wording_of(_body_of(plan, copy.store, copy.file))
        is_itself = (copy.store.notes_folder, copy.file) == (store.notes_folder, file)
        if not is_itself and wording and now and wording.is_like(now):
            yield copy.store, copy.file


def _add_for_every_session(plan: Plan, reader: Reader, store: Store, file: str) -> str:
    """Add a note to the user's own CLAUDE.md, and return that file."""
    target = f"{lessons.root_of(reader, store)}/CLAUDE.md"
    body = _promotable_body(plan, store, file)
    document = _text(plan, target)
    if not _holder(plan, {target: document}, file, body, store.name):
        document = instruction_file.with_note(document, file, body, store.name)
        _write(plan, target, document, body, mode=None)
    return target


def _add_for_workspace(
    plan: Plan, reader: Reader, store: Store, file: str, into: str | None, here: str
) -> str:
    """Add a note to the file that `into` or its repository calls for, and return that file."""
    root = lessons.root_of(reader, store)
    place = absolute(into, here) if into else _repository(store)
    is_folder = os.path.isdir(place) or bool(into and into.endswith("/"))
    target, reason = promote_target.choose(root, place) if is_folder else (place, None)
    if is_within(os.path.realpath(target), store.notes_folder):
        raise Failure(f"{short_path(target)} is inside the store", "Name a file in a repository.")
    body = _promotable_body(plan, store, file)
    document = _text(plan, target)
    starts = _starts(reader, store, target)
    # The choice changes as instruction files come and go, so the note may be in another by now.
    documents = {target: document} | (_loaded_beside(root, target) if is_folder else {})
    holder = _holder(plan, documents, file, body)
    if holder:
        plan.warnings += promote_target.warnings(root, holder, documents[holder], starts)
        return holder
    with_note = instruction_file.with_note(document, file, body)
    document = promote_target.with_agents_imported(root, target, with_note)
    if reason:
        plan.remarks.append(reason)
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
    links = len(notes.links(body) + notes.wiki_links(body))
    if links:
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


def _body_of(plan: Plan, store: Store, file: str) -> str:
    return notes.parse(_text(plan, f"{store.folder}/{file}")).body


def _promotable_body(plan: Plan, store: Store, file: str) -> str:
    """A note's text below its frontmatter. It fails for a note that must not be promoted."""
    text = _text(plan, f"{store.folder}/{file}")
    if posixpath.basename(file) == MEMORY_INDEX and notes.links(text):
        raise Failure(f"{file} lists the notes, and its links would lead nowhere", "Name a note.")
    objection = gate.objection(file, encode(text))
    if objection:
        raise Failure(
            f"{secrets.redact(file)} cannot be promoted: {objection.why}",
            f"Others would read it there, so nothing was done. {objection.remedy}",
        )
    body = notes.parse(text).body
    if not body.strip():
        raise Failure(f"{file} has no text below its frontmatter")
    return body
