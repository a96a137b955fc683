"""Reading one of Claude Code's settings files as the client does, and why it may refuse one."""

import codecs
import json
import os
from typing import Any, NamedTuple, NoReturn

from .files import read_or_none

DIRECTORY_KEY = "autoMemoryDirectory"
# A value of another type makes the client drop the whole file.
_TYPES = {DIRECTORY_KEY: (str, "a string"), "autoMemoryEnabled": (bool, "true or false")}


class Fault(NamedTuple):
    cause: str  # never quotes the file, which may hold keys
    line: int = 1


class SettingsFile(NamedTuple):
    path: str
    values: dict[str, Any]  # empty if there is a fault
    text: str = ""
    fault: Fault | None = None

    def line_of(self, key: str) -> int:
        return self.text.count("\n", 0, max(0, self.text.rfind(f'"{key}"'))) + 1


def read(path: str) -> SettingsFile:
    content = read_or_none(path, follow=True, limit=1 << 20)
    if content is None:
        return SettingsFile(path, {}, fault=_why_unreadable(path))
    # The client honours this byte order mark, which PowerShell writes.
    encoding = "utf-16" if content.startswith(codecs.BOM_UTF16_LE) else "utf-8-sig"
    text = content.decode(encoding, "replace" if encoding == "utf-16" else "surrogateescape")
    file = SettingsFile(path, {}, text)
    try:
        values = _DECODER.decode(text) if text.strip() else {}
    except json.JSONDecodeError as error:
        return file._replace(fault=_syntax_fault(error))
    except (ValueError, RecursionError):
        return file._replace(fault=Fault("it is not valid JSON"))
    if not isinstance(values, dict):
        return file._replace(fault=Fault("it is not a JSON object"))
    for key, (kind, wanted) in _TYPES.items():
        if values.get(key) is not None and not isinstance(values[key], kind):
            return file._replace(fault=Fault(f"{key} must be {wanted}", file.line_of(key)))
    return file._replace(values=values)


def _refuse(constant: str) -> NoReturn:
    """Python takes NaN and Infinity for JSON, and the client does not."""
    raise ValueError(constant)


_DECODER = json.JSONDecoder(parse_constant=_refuse)


def _why_unreadable(path: str) -> Fault | None:
    """Why a file cannot be read. None if there is none, or only ccmemd declines to open it."""
    if not os.path.lexists(path):
        return None
    if not os.path.exists(path):
        return Fault("it is a link that leads nowhere")
    return None if os.access(path, os.R_OK) else Fault("it is not readable")


def _syntax_fault(error: json.JSONDecodeError) -> Fault:
    before = error.doc[: error.pos].rstrip()
    rest = error.doc[error.pos :]
    line = error.lineno
    # Python 3.13 points at a trailing comma, and earlier versions at the bracket after it.
    if before.endswith(",") and rest.startswith(("}", "]")):
        cause = "a trailing comma"
        line = before.count("\n") + 1
    elif "trailing comma" in error.msg:
        cause = "a trailing comma"
    elif rest.startswith(("//", "/*", "#")):
        cause = "a comment"
    elif rest.startswith("<<<<<<<"):
        cause = "a merge conflict"
    elif not rest:
        cause = "it ends too early"
    else:
        cause = f"{error.msg[0].lower()}{error.msg[1:].removesuffix(' at')} at column {error.colno}"
    return Fault(f"it is not valid JSON ({cause})", line)
