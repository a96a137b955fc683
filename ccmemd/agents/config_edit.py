"""Setting or deleting one key of the config file, with the user's comments and layout kept."""

import os
from typing import Any

import tomlkit

from .. import config, locations
from ..claude.files import as_text, read_or_none
from ..claude.text_file import TextFile, plain
from ..plans.plan import Plan


def is_given(key: str) -> bool:
    """Whether the config file has a key, given as `table.name`, even with its default value."""
    table, name = _place_of(_parse(read_or_none(locations.config_file(), follow=True)), key)
    return name in table


def set_key(plan: Plan, key: str, value: str | bool | None) -> None:
    """Add the step that sets a key, or with None deletes it."""
    config.load()  # a config that is not valid is not edited
    file = locations.config_file()
    before = plan.read(file)
    document = _parse(before)
    table_name = _as_spelled(document, key.partition(".")[0])
    table, name = _place_of(document, key)
    if value is None:
        table.pop(name, None)
        if _is_blank(document.get(table_name)):
            del document[table_name]
    elif name in table or table_name in document:
        table[name] = value
    else:
        document[table_name] = {name: value}
    text = tomlkit.dumps(document)
    if not text.strip() and not os.path.islink(file):
        plan.remove(file)
    else:
        lines = TextFile(text.rstrip("\n") + "\n").lines
        plan.write(file, TextFile(before or b"").rewritten(lines), is_shown=True)


def _parse(content: bytes | None) -> tomlkit.TOMLDocument:
    return tomlkit.parse(plain(as_text(content or b"")))


def _place_of(document: tomlkit.TOMLDocument, key: str) -> tuple[Any, str]:
    """The table that has a key or would get it, and the key's name there."""
    if _as_spelled(document, key) in document:
        return document, _as_spelled(document, key)
    table_name, name = key.split(".")
    table = document.get(_as_spelled(document, table_name), {})
    return table, _as_spelled(table, name)


def _is_blank(table: Any) -> bool:
    """Whether a table has neither a key nor a comment."""
    return table is not None and not table and "#" not in tomlkit.dumps({"table": table})


def _as_spelled(table: Any, name: str) -> str:
    """Return the name as the table spells it, since the config is read without regard to case."""
    return next((key for key in table if key.lower() == name), name)
