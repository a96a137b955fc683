"""Mending what `frontmatter_damage` finds. The body, and every other line, stays as it is."""

import json
import re
import textwrap

from . import notes
from .frontmatter_damage import EMPTY, cut_values

_KEY = re.compile(r"([\w-]++)[ \t]*+:")

Fields = dict[str, list[str]]  # each key's lines


def with_cut_values_quoted(text: str) -> str:
    """The note with each cut value in quotes, and on one line as YAML would have folded it."""
    fields = _fields(_block(text))
    for key in {cut.key for cut in cut_values(text)}:
        comments = [line for line in fields[key][1:] if line[:1] not in " \t"]
        own = (line.strip() for line in fields[key] if line not in comments)
        value = " ".join(filter(None, own)).partition(":")[2].strip()
        fields[key] = [f"{key}: {json.dumps(value, ensure_ascii=False)}", *comments]
    return _with_block(text, fields)


def with_fields_of(text: str, earlier: str) -> str:
    """The note with each field of an earlier version that is missing or empty now."""
    now = _fields(_block(text))
    old = _fields(_block(earlier))
    if notes.parse(text).type:
        old.pop("type", None)
    if len(now.get("metadata", ())) > 1 and len(old.get("metadata", ())) > 1:
        margin = re.sub(r"\S.*", "", now["metadata"][1]) or "  "
        inner = (
            _fields(textwrap.dedent("\n".join(f["metadata"][1:])).split("\n")) for f in (now, old)
        )
        now["metadata"][1:] = [margin + line for ls in _filled(*inner).values() for line in ls]
    return _with_block(text, _filled(now, old))


def _filled(now: Fields, old: Fields) -> Fields:
    kept = {k: ls for k, ls in now.items() if k not in old or _value(ls) not in EMPTY}
    return {key: lines for key, lines in old.items() if _KEY.match(lines[0])} | kept


def _value(lines: list[str]) -> str:
    return "".join(lines).partition(":")[2].strip()


def _block(text: str) -> list[str]:
    return [line.removesuffix("\r") for _, line in notes.frontmatter_lines(text)]


def _fields(lines: list[str]) -> Fields:
    """The lines of each key. Earlier lines of a repeated key get a name that no key has."""
    runs: list[list[str]] = []
    for line in lines:
        if _KEY.match(line) or not runs:
            runs.append([])
        runs[-1].append(line)
    keys = [run[0].partition(":")[0].strip() for run in runs]
    last_run = {key: number for number, key in enumerate(keys)}
    fields = {}
    for number, key in enumerate(keys):
        name = key if last_run[key] == number else f"{key} {number}"
        fields[name] = runs[number]
    return fields


def _with_block(text: str, fields: Fields) -> str:
    numbered = notes.frontmatter_lines(text)
    lines = text.split("\n")
    first_number, first_line = numbered[0]
    last_number, _ = numbered[-1]
    ending = "\r" if first_line.endswith("\r") else ""
    block = [line + ending for run in fields.values() for line in run]
    lines[first_number - 1 : last_number] = block
    return "\n".join(lines)
