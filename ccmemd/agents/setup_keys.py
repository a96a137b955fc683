"""The parts of `setup` that are one key of the config: `relink` and `conversations`.

A key that the user has set to off stays so, unless its part is asked for by name.
"""

import functools
import math

import tomlkit

from .. import config, locations
from ..refresh.set_aside import conversations_folder
from ..sessions.keep_limit import KeepLimit
from ..text.display import short_path
from ..text.times import DAY, duration_words
from .config_edit import is_given, set_key
from .setup_parts import PartProposal, SetupPart, SetupState

_KEYS = {SetupPart.RELINK: "relink.auto", SetupPart.CONVERSATIONS: "sessions.keep"}
_A_YEAR = 365 * DAY


def propose_relink(*, is_named: bool) -> PartProposal:
    sentence = "Notes and conversations follow a project that has moved, unasked."
    if config.load().relink_auto:
        return PartProposal(SetupPart.RELINK, SetupState.ON, sentence, [_place(SetupPart.RELINK)])
    return _switching_on(SetupPart.RELINK, True, sentence, is_named)


def propose_conversations(*, is_named: bool) -> PartProposal:
    part = SetupPart.CONVERSATIONS
    settings = config.load()
    copies = f"the copies are in {short_path(conversations_folder())}"
    if settings.sessions_keep:
        return PartProposal(
            part, SetupState.ON, _kept(settings.sessions_keep), [_place(part), copies]
        )
    # A period shorter than the one that was last in force would delete copies.
    earlier = KeepLimit.load(settings).asked.get(locations.config_file(), 0)
    seconds = math.inf if earlier is None else max(earlier, _A_YEAR)
    value = "forever" if seconds == math.inf else f"{math.ceil(seconds / DAY)}d"
    return _switching_on(part, value, _kept(seconds), is_named, copies)


def propose_relink_removal() -> PartProposal:
    sentence = "A project that has moved is relinked only when you ask."
    return _switching_off(SetupPart.RELINK, config.load().relink_auto, sentence)


def propose_conversations_removal() -> PartProposal:
    is_on = bool(config.load().sessions_keep)
    sentence = "No new conversation is kept. The copies that exist stay."
    return _switching_off(SetupPart.CONVERSATIONS, is_on, sentence)


def _switching_on(
    part: SetupPart, value: str | bool, sentence: str, is_named: bool, *more_places: str
) -> PartProposal:
    key = _KEYS[part]
    if is_given(key) and not is_named:
        sentence = f"You have switched it off. `ccmemd setup {part}` switches it on."
        return PartProposal(part, SetupState.OFF, sentence, [_place(part)])
    place = f"{key} = {tomlkit.item(value).as_string()} in {short_path(locations.config_file())}"
    add_steps = functools.partial(set_key, key=key, value=value)
    return PartProposal(part, SetupState.OFF, sentence, [place, *more_places], add_steps=add_steps)


def _switching_off(part: SetupPart, is_on: bool, sentence: str) -> PartProposal:
    if not is_on:
        return PartProposal(part, SetupState.OFF, "It is off.")
    add_steps = functools.partial(set_key, key=_KEYS[part], value=None)
    return PartProposal(part, SetupState.ON, sentence, [_place(part)], add_steps=add_steps)


def _place(part: SetupPart) -> str:
    return f"{_KEYS[part]} in {short_path(locations.config_file())}"


def _kept(seconds: float) -> str:
    periods = {math.inf: "ever", _A_YEAR: "a year"}
    period = periods.get(seconds) or duration_words(seconds)
    return f"Conversations are kept for {period}, redacted, though Claude Code deletes them."
