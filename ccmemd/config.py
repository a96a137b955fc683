"""The optional config file."""

import json
import math
import os
from collections.abc import Callable
from typing import Any, NamedTuple

from . import locations
from .claude.files import read_or_none, read_regular
from .errors import Failure, explain
from .text.times import DAY, MINUTE, parse_duration

_LARGEST_FILE = 1 << 20


class UnknownExclusions(Failure):
    """The config is broken and may exclude something, so nothing must be copied."""


class Config(NamedTuple):
    """A key in a table is the field `table_key`. Durations are seconds."""

    roots: tuple[str, ...] | None = None
    shared_roots: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    rescan_every: float = 15 * MINUTE
    notify_grace: float = 30
    notify_remind_after: float = 30 * DAY
    notify_timeout: float = 20
    notify_desktop: bool = True
    notify_command: tuple[str, ...] = ()
    notify_urls: tuple[str, ...] = ()
    relink_auto: bool = False
    recall_model: str = ""
    sessions_keep: float | None = None  # unlike "0d", leaving it out deletes nothing
    mirror_auto: bool = True
    retention_scans: float = 7 * DAY
    retention_versions: float = 365 * DAY
    retention_deleted: float = math.inf
    sync_titan_command: tuple[str, ...] = ("titan", "mcp", "--agent", "ccmemd")
    sync_distill_command: tuple[str, ...] = ()


def _duration(value: object) -> float:
    if not isinstance(value, str):
        raise ValueError('must be a duration in quotes, such as "45s", "15m", "12h", "30d" or "2w"')
    return parse_duration(value)


def _interval(value: object) -> float:
    seconds = _duration(value)
    if seconds < 1:
        raise ValueError('must be "1s" or longer')
    return seconds


def _duration_or(endless: str) -> Callable[[object], float]:
    def parse(value: object) -> float:
        try:
            return math.inf if str(value).strip().lower() == endless else _duration(value)
        except ValueError as error:
            raise ValueError(f'{error}, or "{endless}"') from None

    return parse


def _flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError("must be true or false, without quotes")
    return value


def _text(value: object) -> str:
    if not isinstance(value, str) or "\0" in value:
        raise ValueError("must be text in quotes")
    return value.strip()


def _texts(value: object, example: str = '["json://localhost/notices"]') -> tuple[str, ...]:
    if not isinstance(value, list) or not all(isinstance(v, str) and "\0" not in v for v in value):
        raise ValueError(f"must be a list of strings, such as {example}")
    return tuple(value)


def _command(value: object) -> tuple[str, ...]:
    words = _texts(value, '["/path/to/program", "--flag"]')
    return (os.path.expanduser(words[0]), *words[1:]) if words else ()


def _folders(value: object, example: str = '["~/.claude"]') -> tuple[str, ...]:
    folders = _texts(value, example)
    for folder in folders:
        if not os.path.isabs(os.path.expanduser(folder)):
            raise ValueError(f"{folder!r} must begin with / or ~/")
    return tuple(map(locations.absolute, folders))


def _roots(value: object) -> tuple[str, ...]:
    folders = _folders(value)
    if not folders:
        raise ValueError('must name at least one folder, such as ["~/.claude"], or be left out')
    return folders


def _excluded_folders(value: object) -> tuple[str, ...]:
    folders = _folders(value, '["~/clients/acme"]')
    for folder in folders:
        # Taken as a name, a pattern would match nothing, and all would be copied in silence.
        if "*" in folder:
            raise ValueError(f"{folder!r} is a pattern: name the folder, which covers all below it")
    return folders


KEYS: dict[str, Callable[[object], Any]] = {
    "roots": _roots,
    "shared_roots": _folders,
    "exclude": _excluded_folders,
    "rescan_every": _interval,
    "notify.grace": _duration,
    "notify.remind_after": _duration_or("never"),
    "notify.timeout": _interval,
    "notify.desktop": _flag,
    "notify.command": _command,
    "notify.urls": _texts,
    "relink.auto": _flag,
    "recall.model": _text,
    "sessions.keep": _duration_or("forever"),
    "mirror.auto": _flag,
    "retention.scans": _duration_or("forever"),
    "retention.versions": _duration_or("forever"),
    "retention.deleted": _duration_or("forever"),
    "sync.titan_command": _command,
    "sync.distill_command": _command,
}


def load() -> Config:
    """The config. Its `exclude` also has what other config files exclude from the same index."""
    config = _load_file()
    others = _exclusions_by_file()
    others.pop(locations.config_file(), None)
    return config._replace(exclude=tuple(sorted(set(config.exclude).union(*others.values()))))


def share_exclusions() -> None:
    """Record what this config file excludes, so that a shell with another one heeds that too.

    It takes over what a file that has gone excluded as well, so a config can be moved.
    """
    own = _load_file().exclude
    before = _exclusions_by_file()
    after = {
        file: [folder for folder in folders if folder not in own or os.path.exists(file)]
        for file, folders in before.items()
    }
    after[locations.config_file()] = list(own)
    after = {file: folders for file, folders in after.items() if folders}
    if after != before:
        from .disk import atomic, locks

        with locks.held(os.path.join(locations.make_data_folder(), "excluded.lock")):
            atomic.write(_exclusions_file(), json.dumps(after, indent=2).encode() + b"\n")


def _exclusions_file() -> str:
    return os.path.join(locations.data_folder(), "excluded.json")


def _exclusions_by_file() -> dict[str, list[str]]:
    content = read_or_none(_exclusions_file())
    try:
        return {file: list(_folders(one)) for file, one in json.loads(content or b"{}").items()}
    except (ValueError, AttributeError):
        remedy = "Delete it, then run `ccmemd scan` with each config file that has `exclude`."
        raise UnknownExclusions(f"{_exclusions_file()} is damaged", remedy) from None


def _load_file() -> Config:
    file = locations.config_file()
    if not os.path.lexists(file):
        return Config()
    import tomllib

    try:
        document = tomllib.loads(
            read_regular(file, follow=True, limit=_LARGEST_FILE).decode("utf-8-sig")
        )
    except OSError as error:
        raise Failure(f"cannot read the config: {explain(error)}") from None
    except (ValueError, RecursionError) as error:
        raise Failure(f"{file}: not valid TOML in UTF-8: {error}") from None
    values = {}
    for key, value in _flatten(document).items():
        if key not in KEYS:
            raise Failure(f"{file}: unknown key {key}", _advice_on_unknown(key))
        try:
            values[key.replace(".", "_")] = KEYS[key](value)
        except ValueError as error:
            raise Failure(f"{file}: {key}: {error}") from None
    return Config(**values)


def excluded_folders() -> tuple[str, ...] | None:
    """`exclude` as the file has it now. None if it is broken, and does not speak of that key."""
    try:
        return load().exclude
    except UnknownExclusions:
        raise
    except Failure as failure:
        text = read_or_none(locations.config_file(), follow=True, limit=_LARGEST_FILE)
        if text is None or b"exclu" in text.lower().replace(b"\0", b""):
            raise UnknownExclusions(failure.cause, *failure.advice) from None
        return None


def _advice_on_unknown(key: str) -> str:
    table, _, name = key.partition(".")
    if name in KEYS:  # it was added at the end of a file that has tables, as `setup` leaves it
        return f"`{name}` stands below [{table}]. Move it to the top of the file."
    return f"Valid keys: {', '.join(KEYS)}"


def _flatten(document: dict[str, Any]) -> dict[str, object]:
    flat: dict[str, object] = {}
    for key, value in document.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{inner}".lower(): item for inner, item in value.items()}
        else:
            flat[key.lower()] = value
    return flat
