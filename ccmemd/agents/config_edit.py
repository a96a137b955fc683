"""Setting one key of the config file, with the user's comments and layout kept."""

import codecs
from typing import Any

import tomlkit

from .. import config, locations
from ..claude.files import as_text
from ..plans.plan import Plan


def plan_setting(summary: str, key: str, value: str | bool) -> Plan:
    """`key` is `table.name`. The plan is empty if the key has that value already."""
    plan, file = Plan(summary), locations.config_file()
    if getattr(config.load(), key.replace(".", "_")) == value:
        return plan
    before = plan.read(file) or b""
    text = as_text(before)
    document = tomlkit.parse(text.replace("\r\n", "\n"))
    table_name, name = key.split(".")
    if (quoted := _as_spelled(document, key)) in document:
        document[quoted] = value
    else:
        table = document.setdefault(_as_spelled(document, table_name), tomlkit.table())
        table[_as_spelled(table, name)] = value
    edited = tomlkit.dumps(document).replace("\n", "\r\n" if "\r\n" in text else "\n")
    mark = codecs.BOM_UTF8 if before.startswith(codecs.BOM_UTF8) else b""
    plan.write(file, mark + edited.encode(), is_shown=True)
    return plan


def _as_spelled(table: Any, name: str) -> str:
    """The config is read without regard to letter case."""
    return next((key for key in table if key.lower() == name), name)
