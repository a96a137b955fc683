"""What is connected, for bare `setup`."""

import os
from collections.abc import Callable

from .. import config
from ..errors import Failure
from ..recall import meaning, model_files
from ..refresh import daemon_state
from ..text.display import count, short_path
from . import codex_server, plugin
from .setup_parts import PartStatus, SetupPart, SetupState


def every_part(unit_file: str) -> list[PartStatus]:
    settings = config.load()
    return [
        _service(unit_file),
        _or_unavailable(SetupPart.CLAUDE, plugin.status),
        _or_unavailable(SetupPart.CODEX, codex_server.status),
        _or_unavailable(SetupPart.MEANING, lambda: _meaning(settings.recall_model)),
        _relink(settings),
    ]


def _or_unavailable(part: SetupPart, status: Callable[[], PartStatus]) -> PartStatus:
    try:
        return status()
    except Failure as failure:
        return PartStatus(
            part, SetupState.UNAVAILABLE, ". ".join(map(str, [failure.cause, *failure.advice]))
        )


def _service(unit_file: str) -> PartStatus:
    if daemon_state.read():
        how = "as a service" if os.path.exists(unit_file) else "but not as a service"
        return PartStatus(SetupPart.SERVICE, SetupState.ON, f"the daemon is running, {how}")
    if os.path.exists(unit_file):
        detail = "it is installed, but the daemon is not running"
        return PartStatus(SetupPart.SERVICE, SetupState.INCOMPLETE, detail)
    detail = "keeps every version of a note, and sees moves happen"
    return PartStatus(SetupPart.SERVICE, SetupState.OFF, detail)


def _meaning(model: str) -> PartStatus:
    model_files.require_extra()
    if not model:
        detail = "lets recall match by meaning; downloads a model"
        return PartStatus(SetupPart.MEANING, SetupState.OFF, detail)
    try:
        embedded, passages = meaning.coverage(model)
    except Failure as failure:
        return PartStatus(SetupPart.MEANING, SetupState.INCOMPLETE, failure.cause)
    detail = f"{short_path(model)}, {embedded:,} of {count(passages, 'passage')} embedded"
    return PartStatus(SetupPart.MEANING, SetupState.ON, detail)


def _relink(settings: config.Config) -> PartStatus:
    if settings.relink_auto:
        return PartStatus(SetupPart.RELINK, SetupState.ON, "relink.auto is true")
    detail = "relink.auto has memory follow a moved project unasked"
    return PartStatus(SetupPart.RELINK, SetupState.OFF, detail)
