"""Plans that write or retire a note together with its line in MEMORY.md."""

import itertools
import json
import os
import re
import unicodedata
from typing import NamedTuple

from . import secrets
from .claude import entries, loading, notes, settings
from .claude.files import MEMORY_INDEX, as_text, is_note, is_note_name, list_files, read_regular
from .claude.places import LOG_KINDS
from .errors import Failure
from .index.reader import Reader
from .index.records import Store
from .index.selection import NoStore, current_root, find_store, store_at
from .locations import absolute
from .plans import Plan
from .words import shell_word, short_path

LONGEST_TEXT = 100_000
_NAME, _TITLE, _SUMMARY = 40, 40, 100  # characters, at most


class Target(NamedTuple):
    folder: str
    label: str
    root: str
    workspace: str | None
    store: Store | None  # None if Claude Code has written nothing there yet

    @property
    def folders(self) -> tuple[str, str]:
        return self.folder, os.path.realpath(self.folder)


def find_target(reader: Reader, wanted: str | None) -> Target:
    """A store, or the folder in which a live workspace's first note belongs."""
    stores = reader.every_store()
    directory = os.path.realpath(os.getcwd() if wanted is None else absolute(wanted))
    is_folder = wanted is None or bool(wanted) and os.path.isdir(directory)
    # A folder's path must not be taken for a part of some other store's.
    is_path = wanted is None or is_folder and ("/" in wanted or wanted in (".", "..", "~"))
    is_known = any(directory in (s.real_folder, s.folder.removesuffix("/memory")) for s in stores)
    if wanted is not None and (not is_path or is_known and not _is_workspace(directory, stores)):
        try:
            store = find_store(reader, wanted)
            return Target(store.folder, store.label, store.root, store.path, store)
        except NoStore:
            if not is_folder:
                raise
    root = current_root(reader)
    folder = settings.memory_folder_in_this_shell(root, directory)
    found = store_at(stores, folder)
    return Target(folder, found.label if found else short_path(directory), root, directory, found)


def _is_workspace(directory: str, stores: list[Store]) -> bool:
    return any(store.path == directory for store in stores)


def plan_addition(target: Target, text: str, note_type: str) -> Plan:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").strip()
    _refuse_bad_text(text)
    if target.store and target.store.kind in LOG_KINDS:
        raise Failure(f"{target.label} is a log, with no MEMORY.md", "Choose another store.")
    # What goes into the file's name and into every session must not be the secret itself.
    gist = " ".join(secrets.redact(text).lstrip("#>*- \n").partition("\n\n")[0].split())
    gist = re.sub(r"-{3,}", "—", gist) or "Note"  # the client ends frontmatter at three hyphens
    plan, summary = Plan(f"Add a note to {target.label}"), _shortened(gist, _SUMMARY)
    index = _read_index(plan, target)
    linked = {entries.inside(link.target, target.folders) for link in notes.links(index)}
    for number in itertools.count(1):
        name = name_for(gist) + (f"-{number}" if number > 1 else "")
        file, content = f"{name}.md", _note(name, summary, note_type, text)
        path = f"{target.folder}/{file}"
        # A dead link's name is taken too: its line describes a note that may yet be restored.
        is_free = not os.path.lexists(path) and file not in linked
        if is_free or _text_at(path) == as_text(content):
            break
    plan.write(path, content)
    if file not in linked:
        index = entries.with_entry(index, _shortened(gist, _TITLE), file, summary)
        _write_index(plan, target, index)
    _warn_of_addition(plan, target, text, index)
    return plan


def plan_removal(target: Target, wanted: str) -> Plan:
    if target.store is None:
        remedy = "Name a store with --store; `ccmemd search` shows where a note is."
        raise Failure(f"Claude Code has no notes for {target.label} yet", remedy)
    plan, folders = Plan(""), target.folders
    index, files = _read_index(plan, target), _notes_in(target)
    listed = filter(None, (entries.inside(link.target, folders) for link in notes.links(index)))
    dead = [f for f in listed if is_note_name(f) and not os.path.lexists(f"{folders[0]}/{f}")]
    file = _note_meant(target, wanted, files, dead)
    if file == MEMORY_INDEX:
        raise Failure("MEMORY.md is the store's index, not a note", "Name one of its notes.")
    plan.summary = f"Remove {file} from {target.label}"
    directory = entries.Directory({*files, *dead}, folders)
    directory.learn_name(file, notes.parse(_text(plan, target, file)).name)
    # The line goes first, so that an interruption leaves no link to nothing.
    if (shorter := entries.without_entry(index, file, directory)) != index:
        _write_index(plan, target, shorter)
    plan.remove(f"{target.folder}/{file}")
    return plan


def _refuse_bad_text(text: str) -> None:
    if text in ("", "-"):
        raise Failure("the note has no text", 'For example: ccmemd note add "Builds run with make"')
    if len(text) > LONGEST_TEXT:
        raise Failure(f"a note can be at most {LONGEST_TEXT:,} characters", "Split it up.")
    if re.search("[\0\ud800-\udfff]", text):
        raise Failure("the text is not UTF-8", "Convert it, for example with iconv.")


def _shortened(text: str, most: int) -> str:
    if len(text) <= most:
        return text
    return (text[:most].rpartition(" ")[0] or text[: most - 1]).rstrip(",.;:") + "…"


def slug(text: str) -> str:
    """Its words as a file's name spells them."""
    plain = unicodedata.normalize("NFC", text).lower().replace("'", "")
    return "-".join(re.findall(r"[^\W_]+", plain))


def name_for(gist: str) -> str:
    name = _shortened(slug(gist).replace("-", " "), _NAME).rstrip("…").replace(" ", "-")
    # On a disk that ignores case, memory.md would be MEMORY.md.
    return f"{name}-note" if name in ("memory", "claude") else name or "note"


def _note(name: str, summary: str, note_type: str, text: str) -> bytes:
    fields = f"name: {_yaml(name)}\ndescription: {_yaml(summary)}\nmetadata:\n  type: {note_type}"
    return f"---\n{fields}\n---\n\n{text}\n".encode()


def _yaml(text: str) -> str:
    is_plain = re.fullmatch(r"[^\W\d_][\w ,.()/'-]*", text)
    is_keyword = text.lower() in ("true", "false", "null", "yes", "no", "on", "off", "y", "n")
    return text if is_plain and not is_keyword else json.dumps(text, ensure_ascii=False)


def _warn_of_addition(plan: Plan, target: Target, text: str, index: str) -> None:
    if kinds := sorted({secret.kind for secret in secrets.find(text)}):
        plan.warn(
            f"The note holds a secret ({', '.join(kinds)}), which Claude will be able to read."
        )
    if (line := loading.load(index).first_dropped) is not None:
        plan.warn(f"Claude Code cuts MEMORY.md off at line {line}, so it will not see this entry.")
    if target.store and target.store.status == "ORPHANED":
        plan.warn("This store's workspace is gone, so no session will load the note.")
    elif target.workspace and (source := settings.switched_off_by(target.root, target.workspace)):
        plan.warn(f"Memory is switched off there, by {short_path(source)}.")


def _notes_in(target: Target) -> list[str]:
    """Team notes are a store of their own, with their own MEMORY.md."""
    assert target.store
    if target.folder == target.store.root:
        raise Failure(f"{target.label} is Claude Code's own file", "Edit or delete it by hand.")
    team = f"{target.folder}/team"
    listing = list_files(target.folder, [team] if os.path.exists(f"{team}/{MEMORY_INDEX}") else [])
    return sorted(file[0] for file in listing.files if is_note(file))


def _note_meant(target: Target, wanted: str, files: list[str], dead: list[str]) -> str:
    """By its path in the store, its file's name or stem, or the name in its frontmatter."""
    path, known = entries.inside(wanted, target.folders) or "", list(dict.fromkeys(files + dead))
    key = _key(path)
    matches = (
        [file for file in known if file == path]
        or [file for file in known if _key(file) == key]
        or [file for file in known if _key(os.path.basename(file)) == key]
        or [file for file in files if _key(_name_in(target, file)) == _key(wanted) != ""]
    )
    if len(matches) > 1:
        listed = "\n".join(f"  {shell_word(file)}" for file in matches)
        raise Failure(f"{wanted} matches {len(matches)} notes:", listed)
    if not matches:
        assert target.store
        remedy = f"`ccmemd show {target.store.argument}` lists its notes."
        raise Failure(f"{target.label} has no note {wanted}", remedy)
    return matches[0]


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold().removesuffix(".md")


def _name_in(target: Target, file: str) -> str:
    return notes.parse(_text_at(f"{target.folder}/{file}")).name or ""


def _text_at(path: str) -> str:
    """Empty unless it is a regular file that can be read."""
    try:
        return as_text(read_regular(path))
    except OSError:
        return ""


def _text(plan: Plan, target: Target, file: str) -> str:
    """With every byte kept, so that it can be written back."""
    return (plan.read(f"{target.folder}/{file}") or b"").decode("utf-8", "surrogateescape")


def _read_index(plan: Plan, target: Target) -> str:
    if "\0" in (index := _text(plan, target, MEMORY_INDEX)):
        path = short_path(f"{target.folder}/{MEMORY_INDEX}")
        raise Failure(f"{path} is not UTF-8, so Claude cannot read it either", "Save it as UTF-8.")
    return index


def _write_index(plan: Plan, target: Target, index: str) -> None:
    plan.write(f"{target.folder}/{MEMORY_INDEX}", index.encode("utf-8", "surrogateescape"))
