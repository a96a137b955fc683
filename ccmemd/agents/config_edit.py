"""Setting one key of the config file, with the user's comments and layout kept."""

from typing import Any

import tomlkit

from .. import config, locations
from ..claude.files import as_text
from ..claude.text_file import TextFile, plain
from ..plans.plan import Plan


def plan_setting(summary: str, key: str, value: str | bool) -> Plan:
    """Return the plan that sets a key, given as `table.name`. It is empty if nothing changes."""
    plan = Plan(summary)
    if getattr(config.load(), key.replace(".", "_")) == value:
        return plan
    before = plan.read(locations.config_file()) or b""
    document = tomlkit.parse(plain(as_text(before)))
    dotted_key = _as_spelled(document, key)
    if dotted_key in document:
        document[dotted_key] = value
    else:
        table_name, name = key.split(".")
        table = document.setdefault(_as_spelled(document, table_name), tomlkit.table())
        table[_as_spelled(table, name)] = value
    edited = TextFile(before).rewritten(TextFile(tomlkit.dumps(document)).lines)
    plan.write(locations.config_file(), edited, is_shown=True)
    return plan


def _as_spelled(table: Any, name: str) -> str:
    """Return the name as the table spells it, since the config is read without regard to case."""
    return next((key for key in table if key.lower() == name), name)
