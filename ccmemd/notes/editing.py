"""Plans that write or retire a note together with its line in MEMORY.md."""

import itertools
import json
import os
import re
import unicodedata
from collections.abc import Sequence

from .. import secrets
from ..claude import entries, loading, notes, settings
from ..claude.files import MEMORY_INDEX, as_text, decode, encode, is_note_name, read_or_none
from ..claude.text_file import plain
from ..errors import Failure
from ..index.read import Reader
from ..locations import absolute
from ..plans.plan import Plan
from ..projects.loaded import Destination
from ..projects.naming import find_destination, store_holding
from ..projects.note_naming import find_note, present_notes
from ..secrets import gate
from ..text.display import count, short_path
from .overflow import is_overflow_name, is_overflow_note

LONGEST_TEXT = 100_000
_LONGEST_NAME = 40  # characters
_LONGEST_TITLE = 40
_LONGEST_SUMMARY = 100


def plan_addition(target: Destination, text: str, note_type: str) -> Plan:
    """The plan of `note add`."""
    text = plain(text).strip()
    _refuse_bad_text(text)
    if target.store and not target.store.kind.traits.has_memory_index:
        raise Failure(f"{target.label} is a log, with no MEMORY.md", "Choose another store.")
    # What goes into the file's name and into every session must not be the secret itself.
    gist = " ".join(secrets.redact(text).lstrip("#>*- \n").partition("\n\n")[0].split())
    gist = re.sub(r"-{3,}", "—", gist) or "Note"  # the client ends frontmatter at three hyphens
    plan = Plan(f"Add a note to {target.label}")
    summary = _shortened(gist, _LONGEST_SUMMARY)
    index = _read_index(plan, target)
    linked = {entries.inside(link.target, target.folders) for link in notes.links(index)}
    for number in itertools.count(1):
        name = name_for(gist) + (f"-{number}" if number > 1 else "")
        file = f"{name}.md"
        content = _note(name, summary, note_type, text)
        path = f"{target.folder}/{file}"
        # A dead link's name is taken too: its line describes a note that may yet be restored.
        is_free = not os.path.lexists(path) and file not in linked
        if is_free or as_text(read_or_none(path) or b"") == as_text(content):
            break
    plan.write(path, content)
    if file not in linked:
        index = entries.with_entry(index, _shortened(gist, _LONGEST_TITLE), file, summary)
        plan.write(f"{target.folder}/{MEMORY_INDEX}", encode(index))
    _warn_of_addition(plan, target, text, index)
    return plan


def notes_with_stores(
    reader: Reader, names: Sequence[str], store: str | None, here: str
) -> list[tuple[Destination, str]]:
    """Each note with its store: the one named, else the one that its path is in, else `here`'s."""
    found = []
    for name in names:
        held = store_holding(reader, absolute(name, here)) if store is None else None
        if held:
            holder, file = held
            found.append((Destination.of(holder), file))
        else:
            found.append((find_destination(reader, store, here), name))
    return found


def plan_removals(reader: Reader, wanted: Sequence[tuple[Destination, str]], here: str) -> Plan:
    """The plan of `note remove`."""
    plan = Plan("")
    # All are named first, since a dead link can no longer be named once its line has gone.
    named = [(target, _find(plan, reader, target, one, here)[0]) for target, one in wanted]
    notes_of = {(target.folder, file): (target, file) for target, file in named}
    for target, file in notes_of.values():
        add_removal(plan, reader, target, file)
    files = one_or_count([file for _, file in notes_of], "note")
    labels = one_or_count(list({target.label for target, _ in named}), "store")
    plan.summary = f"Remove {files} from {labels}"
    return plan


def one_or_count(names: Sequence[str], noun: str) -> str:
    """The only name, or else how many there are, for a plan's summary."""
    return names[0] if len(names) == 1 else count(len(names), noun)


def add_removal(plan: Plan, reader: Reader, target: Destination, wanted: str) -> None:
    """Add the steps that retire a note and its line."""
    file, files = _find(plan, reader, target, wanted, "/")
    directory = entries.Directory(files, target.folders)
    directory.learn_name(file, notes.parse(_text(plan, target, file)).name)
    # The line goes first, so that an interruption leaves no link to nothing.
    for index in (MEMORY_INDEX, *sorted(filter(is_overflow_name, files - {file}))):
        text = _text(plan, target, index)
        is_ours = index == MEMORY_INDEX or is_overflow_note(index, text)
        shorter = entries.without_entries(text, [file], directory) if is_ours else text
        if shorter != text:
            plan.write(f"{target.folder}/{index}", encode(shorter))
    plan.remove(f"{target.folder}/{file}")


def line_for(file: str, text: str) -> str:
    """The line in MEMORY.md for a note that exists, from its description or its first words."""
    # What cannot be searched for secrets is not quoted, and a stray NUL must not hide one.
    text = secrets.redact(text.replace("\0", "")) if gate.is_readable(encode(text)) else ""
    note = notes.parse(text)
    title = " ".join(notes.title(file, text).split())
    prose = (line.strip("#>*- \t\r") for line in notes.without_code(note.body).split("\n"))
    gist = note.description or next((one for one in prose if one and one != title), title)
    gist = " ".join(gist.split()).replace("`", "")
    return entries.with_entry(
        "", _shortened(title, _LONGEST_TITLE), file, _shortened(gist, _LONGEST_SUMMARY)
    )


def _find(
    plan: Plan, reader: Reader, target: Destination, wanted: str, here: str
) -> tuple[str, set[str]]:
    """The note to remove, and all that could be named: the store's notes and its dead links."""
    store = target.store
    if store is None:
        remedy = "Name a store with --store; `ccmemd search` shows where a note is."
        raise Failure(f"Claude Code has no notes for {target.label} yet", remedy)
    if store.folder == store.root:
        raise Failure(f"{target.label} is Claude Code's own file", "Edit or delete it by hand.")
    folders = target.folders
    present = present_notes(reader, store)
    links = notes.links(_read_index(plan, target))
    for older in filter(is_overflow_name, present):
        links += notes.links(_text(plan, target, older))
    listed = filter(None, (entries.inside(link.target, folders) for link in links))
    dead = [f for f in listed if is_note_name(f) and not os.path.lexists(f"{folders[0]}/{f}")]
    among = {**dict.fromkeys(dead, bytes), **present}
    file = find_note(store, among, wanted, here)
    if file == MEMORY_INDEX:
        raise Failure("MEMORY.md is the store's index, not a note", "Name one of its notes.")
    return file, set(among)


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
    """A text's words as a file's name spells them."""
    lower = unicodedata.normalize("NFC", text).lower().replace("'", "")
    return "-".join(re.findall(r"[^\W_]+", lower))


def name_for(gist: str) -> str:
    """The name, without `.md`, of a note that begins with these words."""
    name = _shortened(slug(gist).replace("-", " "), _LONGEST_NAME).rstrip("…").replace(" ", "-")
    # On a disk that ignores case, memory.md would be MEMORY.md.
    return f"{name}-note" if name in ("memory", "claude") else name or "note"


def _note(name: str, summary: str, note_type: str, text: str) -> bytes:
    fields = f"name: {_yaml(name)}\ndescription: {_yaml(summary)}\nmetadata:\n  type: {note_type}"
    return f"---\n{fields}\n---\n\n{text}\n".encode()


def _yaml(text: str) -> str:
    is_plain = re.fullmatch(r"[^\W\d_][\w ,.()/'-]*", text)
    is_keyword = text.lower() in ("true", "false", "null", "yes", "no", "on", "off", "y", "n")
    return text if is_plain and not is_keyword else json.dumps(text, ensure_ascii=False)


def _warn_of_addition(plan: Plan, target: Destination, text: str, index: str) -> None:
    kinds = sorted({secret.kind for secret in secrets.find(text)})
    if kinds:
        plan.warn(
            f"The note holds a secret ({', '.join(kinds)}), which Claude will be able to read."
        )
    line = loading.load(index).first_dropped
    if line is not None:
        unseen = f"Claude Code cuts MEMORY.md off at line {line}, so it will not see this entry."
        plan.warn_of_cut_off(target.folder, unseen)
    if target.store and target.store.is_orphaned:
        plan.warn("This store's workspace is gone, so no session will load the note.")
    elif target.workspace:
        source = settings.switched_off_by(target.root, target.workspace)
        if source:
            plan.warn(f"Memory is switched off there, by {short_path(source)}.")


def _text(plan: Plan, target: Destination, file: str) -> str:
    """A note's text with every byte kept, so that it can be written back."""
    return decode(plan.read(f"{target.folder}/{file}") or b"")


def _read_index(plan: Plan, target: Destination) -> str:
    index = _text(plan, target, MEMORY_INDEX)
    if "\0" in index:
        path = short_path(f"{target.folder}/{MEMORY_INDEX}")
        raise Failure(f"{path} is not UTF-8, so Claude cannot read it either", "Save it as UTF-8.")
    return index
