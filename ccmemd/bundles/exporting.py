"""Gathering stores for a bundle."""

import os
from typing import NamedTuple

from ..claude.files import LARGEST_KEPT, MEMORY_INDEX
from ..claude.kinds import INNER_FOLDER
from ..errors import Failure
from ..index.read import Reader, Store
from ..notes import copied_notes
from ..notes.left_overs import left_overs_among, ways_to_settle
from ..plans.plan import list_notes, look_at
from ..projects.exclusion_refusals import require_included
from ..projects.lineage import Lineage
from ..projects.naming import require_on_disk
from ..projects.occupancy import has_notes_of_another_folder
from ..projects.output_guard import checked_output
from ..projects.project import Projects
from ..secrets import gate, redact
from ..text.display import named, short_path
from .format import Packed
from .matching import AWAITS_RELINK
from .project_places import place_of
from .round_trip import earlier_digests


class Export(NamedTuple):
    stores: list[tuple[Store, Packed]]
    remarks: list[str]
    stopped: list[str]  # a sentence for each note that the gate stops


def checked_target(reader: Reader, target: str, here: str) -> str:
    """The real path of the bundle to write. It raises for one that cannot or may not be written."""
    file = checked_output(reader, target, here)
    if target == "-" or (os.path.exists(file) and not os.path.isfile(file)):
        raise Failure(f"{target} is not a regular file", "Give -o a file's name: memory.zip.")
    folder = os.path.dirname(file)
    if not os.access(folder, os.W_OK):
        raise Failure(f"{short_path(folder)} is not a folder that can be written to")
    return file


def gather(reader: Reader, chosen: list[Store]) -> Export:
    """What to pack of the chosen stores, or of all that another machine could use."""
    export = Export([], [], [])
    projects = Projects(reader)
    lineage = projects.lineage
    for store in chosen:
        require_on_disk(store)
        require_included(store, "exported")
        if not store.kind.traits.is_portable:
            raise Failure(f"{store.label} is a {store.kind} store, which cannot be exported alone")
    # An earlier store may hold notes that no relink has brought along yet.
    members = (member for store in chosen for member in lineage.members(store))
    chosen = [member for member in members if not member.is_removed]
    for store in {store.id: store for store in chosen or reader.stores()}.values():
        if store.kind.traits.subfolder and store.folder.endswith(f"/memory/{INNER_FOLDER}"):
            continue  # it goes along inside its project's store
        if not projects.counts(store):
            continue
        if store.is_excluded:
            export.remarks.append(f"Left out {store.label}: it is excluded in the config.")
            continue
        if not store.kind.traits.is_portable:
            export.remarks.append(f"Left out {store.label}: {store.kind}.")
            continue
        try:
            if has_notes_of_another_folder(reader, lineage, store):
                raise Failure(AWAITS_RELINK)
            _add(export, reader, lineage, store)
        except Failure as failure:
            if chosen:
                raise
            export.remarks.append(f"Left out {store.label}: {failure.cause}.")
    if not export.stores:
        reasons = map(redact, export.remarks + export.stopped)
        raise Failure("there are no notes to export", *reasons)
    return export


def _in_its_heir(reader: Reader, store: Store, heir: Store) -> set[str]:
    """Notes that an earlier relink copied to the project's live store."""
    if heir is store:
        return set()
    copied = copied_notes.surviving(reader, store, [heir])
    others = {file.file for file in reader.files(store.id) if file.is_note} - copied
    return copied - {MEMORY_INDEX} if others else copied


def _add(export: Export, reader: Reader, lineage: Lineage, store: Store) -> None:
    passed_over = _in_its_heir(reader, store, lineage.live(store))
    folder = store.notes_folder
    files, others = list_notes(folder)
    files = [file for file in files if file not in passed_over]
    large = [file for file in files if os.path.getsize(f"{folder}/{file}") > LARGEST_KEPT]
    for left, why in ((others, "not notes"), (large, f"over {LARGEST_KEPT >> 20} MB")):
        if left:
            export.remarks.append(f"Left out of {store.label}, as {why}: {named(left)}")
    states = {file: look_at(f"{folder}/{file}") for file in files if file not in large}
    found = {file: state for file, state in states.items() if state}
    left_overs = left_overs_among(reader, lineage, store, found)
    if left_overs.files:
        export.remarks.append(_about_left_overs(store, left_overs.files))
    notes = {}
    for file, state in left_overs.rest.items():
        objection = gate.objection(file, state.content)
        if objection:
            left_out = f"Left out {file} of {store.label}: {objection.why}."
            export.stopped.append(f"{left_out} {objection.remedy}")
        else:
            notes[file] = state
    if not notes:
        return
    earlier = earlier_digests(reader, store, notes)
    export.stores.append((store, Packed(place_of(reader, store), notes, earlier)))


def _about_left_overs(store: Store, files: list[str]) -> str:
    remark = f"Left out of {store.label} what a deleted project at that path wrote: {named(files)}."
    remedy = ways_to_settle(store)[-1]
    return str(remedy._replace(sentence=f"{remark} {remedy.sentence}"))
