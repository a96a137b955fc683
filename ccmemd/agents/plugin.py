"""Installing and removing the Claude Code plugin. It loads from its folder, with no setting."""

import contextlib
import functools
import os

from .. import config, locations
from ..claude import settings_file
from ..claude.files import list_files
from ..errors import Failure
from ..index.read import Reader
from ..plans.plan import Plan
from ..text.display import named, short_path
from . import plugin_files
from .plugin_files import MANIFEST, NAME
from .plugin_record import RECORD, InstalledPlugin, digest
from .setup_parts import PartProposal, SetupPart, SetupState

_ID = f"{NAME}@skills-dir"  # by which the client's settings name it
_DATA_FOLDER = f"plugins/data/{NAME}-skills-dir"  # the client makes this for it
_PURPOSE = "A plugin guards notes as they are written, and lets Claude recall past conversations."

_proposal = functools.partial(PartProposal, SetupPart.CLAUDE)


def is_installed() -> bool:
    return os.path.exists(InstalledPlugin(locations.default_root()).path(MANIFEST))


def propose() -> PartProposal:
    plugin = InstalledPlugin(locations.default_root())
    preview = Plan("")
    _add_install(preview)
    state = SetupState.ON
    sentence = _PURPOSE
    if not is_installed():
        state = SetupState.OFF
    elif preview:
        state = SetupState.INCOMPLETE
        sentence = "The plugin is brought up to date."
    settings = settings_file.read(os.path.join(plugin.root, "settings.json"))
    enabled = settings.values.get("enabledPlugins")
    if isinstance(enabled, dict) and enabled.get(_ID) is False:
        state = SetupState.UNAVAILABLE
        preview.warn(f"The plugin is disabled in {short_path(settings.path)}, so it does nothing.")
    changed = dict.fromkeys(os.path.basename(step.path) for step in preview.steps)
    changed.pop(os.path.basename(RECORD), None)
    place = short_path(plugin.folder) + (f": {', '.join(changed)}" if changed else "")
    return _proposal(state, sentence, [place], preview.warnings, _add_install if preview else None)


def propose_removal() -> PartProposal:
    """Propose to take the plugin out of this shell's root, and of every root that was scanned."""
    plugins = [InstalledPlugin(root) for root in _known_roots()]

    def add_steps(plan: Plan) -> None:
        for plugin in plugins:
            _add_removal(plan, plugin)

    def finish() -> None:
        for plugin in plugins:
            _remove_empty_folders(plugin)

    places = []
    warnings = []
    for plugin in plugins:
        preview = Plan("")
        _add_removal(preview, plugin)
        if preview or _is_empty_folder(os.path.join(plugin.root, _DATA_FOLDER)):
            places.append(short_path(plugin.folder))
            warnings += preview.warnings
    if not places:
        return _proposal(SetupState.OFF, "The plugin is not installed.")
    return _proposal(SetupState.ON, "The plugin is deleted.", places, warnings, add_steps, finish)


def _add_install(plan: Plan) -> None:
    """Add the steps that write or update the plugin. Files that the user edited stay."""
    plugin = InstalledPlugin(locations.default_root())
    if os.path.lexists(plugin.path("SKILL.md")):
        cause = f"{short_path(plugin.folder)} holds a skill that ccmemd did not write"
        raise Failure(cause, "Rename that folder first.")
    update = plugin.update_to(plugin_files.contents())
    for name in update.to_remove:
        plan.remove(plugin.path(name), remark="no longer used")
    for name, content in update.to_write.items():
        plan.write(plugin.path(name), content)
    for name in update.edited:
        kept = f"{short_path(plugin.path(name))} was edited, so it stays as it is."
        plan.warn(f"{kept} To have ccmemd's own, delete it and run this again.")
    if update.record != plugin.written:
        plan.write(plugin.path(RECORD), plugin_files.as_file(update.record))


def _add_removal(plan: Plan, plugin: InstalledPlugin) -> None:
    """The user's own files and edits stay. Without the manifest, Claude Code loads none of them."""
    if not os.path.isdir(plugin.folder):
        return
    if not plugin.written:
        plugin.written = {name: digest(text) for name, text in plugin_files.contents().items()}
    elif plugin.is_edited(MANIFEST):
        plan.remove(plugin.path(MANIFEST), remark="edited")
    for name in sorted(plugin.written, key=lambda name: name != MANIFEST):
        if not plugin.is_edited(name):
            plan.remove(plugin.path(name))
    plan.remove(plugin.path(RECORD))
    removed = {step.path for step in plan.steps}
    names = [name for name, *_ in list_files(plugin.folder).files]
    kept = sorted(name for name in names if os.path.realpath(plugin.path(name)) not in removed)
    if kept:
        plan.warn(f"What you added or edited stays in {short_path(plugin.folder)}: {named(kept)}.")


def _remove_empty_folders(plugin: InstalledPlugin) -> None:
    """Remove the folders that a removal emptied. Undoing the removal makes them again."""
    inner = [path for path, _, _ in os.walk(plugin.folder, topdown=False)]
    outer = [os.path.dirname(plugin.folder)] if inner else []
    data = os.path.join(plugin.root, _DATA_FOLDER)
    for path in [*inner, *outer, data, os.path.dirname(data)]:
        with contextlib.suppress(OSError):  # it is not empty, or it is a link
            os.rmdir(path)


def _is_empty_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.listdir(path)


def _known_roots() -> list[str]:
    """Those that are shared with another machine are left out: the plugin there may be its."""
    roots = {os.path.realpath(locations.default_root()): locations.default_root()}
    with contextlib.suppress(Failure), Reader() as reader:
        shared = set(map(os.path.realpath, config.load().shared_roots))
        for root in reader.roots():
            if os.path.realpath(root.path) not in shared:
                roots.setdefault(os.path.realpath(root.path), root.path)
    return list(roots.values())
