"""Installing and removing the Claude Code plugin. It loads from its folder, with no setting."""

import contextlib
import json
import os

from .. import locations
from ..claude import settings_file
from ..claude.files import as_text, list_files
from ..claude.text_file import plain
from ..disk.digests import digest_of
from ..errors import Failure
from ..plans.plan import Plan
from ..text.display import named, short_path
from . import plugin_files
from .plugin_files import MANIFEST, NAME
from .setup_parts import PartStatus, SetupPart, SetupState

# The digests of the files as ccmemd wrote them, to tell the user's edits from an older release's.
_RECORD = ".claude-plugin/installed.json"


def folder() -> str:
    return os.path.join(locations.default_root(), "skills", NAME)


def plan_install() -> Plan:
    """Return the plan that writes or updates the plugin. Files that the user edited stay."""
    plan = Plan("Connect Claude Code")
    if os.path.lexists(_path("SKILL.md")):
        cause = f"{short_path(folder())} holds a skill that ccmemd did not write"
        raise Failure(cause, "Nothing was done. Rename that folder first.")
    written = _recorded(plan)
    wanted = plugin_files.contents()
    for name in sorted(written.keys() - wanted.keys()):
        if not _is_edited(plan, name, written):
            plan.remove(_path(name), remark="no longer used")
    for name, content in wanted.items():
        if _digest(plan.read(_path(name))) == _digest(content):
            written[name] = _digest(content)
        elif _is_edited(plan, name, written):
            kept = f"{short_path(_path(name))} was edited, so it stays as it is."
            plan.warn(f"{kept} To have ccmemd's own, delete it and run this again.")
        else:
            plan.write(_path(name), content)
            written[name] = _digest(content)
    record = {name: written[name] for name in wanted if name in written}
    if record != _recorded(plan):
        plan.write(_path(_RECORD), plugin_files.as_file(record))
    if plan:
        plan.remarks.append("New sessions load it. Claude Code asks before a tool is first used.")
    for obstacle in _obstacles():
        plan.warnings.append(f"{obstacle[0].upper()}{obstacle[1:]}.")
    return plan


def plan_removal() -> Plan:
    """Return the plan that removes the plugin.

    The user's own files and edits stay. Without the manifest, Claude Code loads none of them.
    """
    plan = Plan("Disconnect Claude Code")
    written = _recorded(plan)
    if not written:
        written = {name: _digest(content) for name, content in plugin_files.contents().items()}
    elif _is_edited(plan, MANIFEST, written):
        plan.remove(_path(MANIFEST), remark="edited")
    for name in reversed(written):
        if not _is_edited(plan, name, written):
            plan.remove(_path(name))
    plan.remove(_path(_RECORD))
    removed = {step.path for step in plan.steps}
    names = [name for name, *_ in list_files(folder()).files]
    kept = sorted(name for name in names if os.path.realpath(_path(name)) not in removed)
    if kept:
        plan.warn(f"What you added or edited stays in {short_path(folder())}: {named(kept)}.")
    return plan


def remove_empty_folders() -> None:
    """Remove the folders that a removal emptied. Undoing the removal makes them again."""
    inner = [path for path, _, _ in os.walk(folder(), topdown=False)]
    for path in [*inner, os.path.dirname(folder())]:
        with contextlib.suppress(OSError):  # it is not empty, or it is a link
            os.rmdir(path)


def status() -> PartStatus:
    return PartStatus(SetupPart.CLAUDE, *_state_and_detail())


def _state_and_detail() -> tuple[SetupState, str]:
    if not os.path.exists(_path(MANIFEST)):
        return SetupState.OFF, "lets Claude Code recall past conversations"
    obstacles = _obstacles()
    if obstacles:
        return SetupState.UNAVAILABLE, obstacles[0]
    update = plan_install()
    if update:
        return SetupState.INCOMPLETE, "the plugin is another version's, or lacks a file"
    place = f"the plugin is in {short_path(folder())}"
    return SetupState.ON, f"{place}, with your edits" if update.warnings else place


def _obstacles() -> list[str]:
    """Return what would keep an installed plugin from working."""
    found = []
    settings = settings_file.read(os.path.join(locations.default_root(), "settings.json"))
    enabled = settings.values.get("enabledPlugins")
    if isinstance(enabled, dict) and enabled.get(f"{NAME}@skills-dir") is False:
        found.append(f"the plugin is disabled in {short_path(settings.path)}")
    return found


def _path(name: str) -> str:
    return os.path.join(folder(), name)


def _recorded(plan: Plan) -> dict[str, str]:
    """Return the digest of each file as ccmemd wrote it, by its path in the plugin."""
    found = plan.found(_path(_RECORD))
    try:
        record = dict(json.loads(as_text(found.content))) if found else {}
    except (ValueError, TypeError):
        return {}
    return {name: digest for name, digest in record.items() if _is_in_plugin(name)}


def _is_in_plugin(name: object) -> bool:
    if not isinstance(name, str) or "\0" in name:
        return False
    return locations.is_within(os.path.normpath(_path(name)), folder())


def _is_edited(plan: Plan, name: str, written: dict[str, str]) -> bool:
    found = plan.found(_path(name))
    is_changed = found is not None and _digest(found.content) != written.get(name)
    return is_changed or os.path.islink(_path(name))


def _digest(content: bytes | None) -> str:
    """Return a digest that ignores the byte order mark and line ends of a dotfiles checkout."""
    return digest_of(plain(as_text(content or b"")).encode())
