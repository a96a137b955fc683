"""Keeping what a tool read from a credentials file, or wrote to one, out of a session's turns.

The secret detector knows a value by its shape. In such a file any value may be a secret, so these
rules go by the file's name.
"""

import re

from ..claude import credential_names
from ..secrets.command_lines import WITHHELD_VALUE

WITHHELD = "[redacted credentials file]"
_HINTS = (*credential_names.HINTS, *credential_names.TOOL_FOLDERS)
_WORD = re.compile(r"[\w.~/\\*?@+-]+")
_LONGEST_NAME = 300
_CODE = re.compile(r"(?:process|meta|deno|bun|os)\.env(?:\..*)?")
_PLAIN_WORDS = ("credentials", "secret", "secrets", "environ", "kubeconfig")
_READERS = "cat|bat|less|more|head|tail|type|cp|mv|source|diff"
_AFTER_READER = re.compile(rf"(?:\b(?:{_READERS})(?: -\S+)* |[<>] ?)['\"]?$")

# Uses of the file that put none of its content on the command line.
_HARMLESS_USE = re.compile(
    r"\s*(?:sudo |if |! )*"
    rf"(?:{_READERS}|\.|\[\[?|test|ls|rm|chmod|touch|stat|wc|git|grep|rg|find)\s"
    r"|.*--env[-_]file\b"
)
_WRITES = re.compile(r"<<|>(?!&|\s*/dev/null)|\b(?:tee|sed|sponge|dd)\b")
_BETWEEN_COMMANDS = re.compile(r"&&|\|\||[;|\n]|\$\(")

# Commands that write to a store of secrets, up to the first argument that may be a value.
_SETS_A_SECRET = re.compile(
    r"\bsecrets?[ :](?:set|put|add|create)\b"
    r"|\b(?:create secret|config:set|kv put|env[ :](?:set|add))\b"
    r"|\b(?:dotenvx? set|put-secret-value|create-secret|put-parameter|add-generic-password)\b"
    r"|\bconfig(?:ure)? set \S{0,200}(?:secret|token|password|key)\w{0,30}",
    re.IGNORECASE,
)

_MATCH_LINE = re.compile(r"\s*([^\s:]{1,300}?)(?::|-\d+-)")  # as grep prints one
_HEADING = re.compile(
    r"(?:diff --git \S+ |\+\+\+ |--- |[=#*-]{2,}+>? ?|File: )?"
    r"([^\s:=]{1,300}):?(?: ?<?[=#*-]{2,}+)?\s*+"
)
# Also as `cat -n`, a diff, `set -x`, `export -p` and `docker inspect` print one.
_ASSIGNMENT = re.compile(
    r"(?m)^([ \t]*+(?:\d++[:\t-]|[+-]++ ?)?(?:export |declare -x |\")?[A-Z][A-Z0-9_]{2,}+=)\S.*"
)


def is_credentials_file(path: str) -> bool:
    """Whether the path, or a pattern of paths, has the name of one."""
    name = path.replace("\\", "/").lower().rstrip("*?.")[-_LONGEST_NAME:]
    if _CODE.fullmatch(name):
        return False
    *folders, file = name.split("/")
    if any(folder in credential_names.TOOL_FOLDERS for folder in folders):
        return True
    is_among_secrets = bool(folders) and folders[-1] in credential_names.OTHER_FOLDERS
    return credential_names.is_credentials_name(file) or (is_among_secrets and "." not in file)


def named_in(text: str) -> list[str]:
    """The credentials files that a command line or a tool's arguments name."""
    if not _may_name_one(text):
        return []
    names = []
    for word in _WORD.finditer(text):
        if not _may_name_one(word[0]) or not is_credentials_file(word[0]):
            continue
        before = text[max(0, word.start() - 40) : word.start()]
        if word[0].lower() not in _PLAIN_WORDS or _AFTER_READER.search(before):
            names.append(word[0])
    return names


def without_written_content(command: str, files: list[str]) -> str:
    """A command that names these files, cut down to its program if it may write to them."""
    uses = [part for part in _BETWEEN_COMMANDS.split(command) if named_in(part)]
    if not _WRITES.search(command) and all(map(_HARMLESS_USE.match, uses)):
        return command
    program = re.match(r"\s*([\w./-]+)(?:\s|$)", command)
    words = [program[1]] if program else []
    return " ".join([*words, files[0], WITHHELD])


def without_stored_secret(command: str) -> str:
    """A command that puts a value into a store of secrets, cut down to the words that say so.

    The value may come from an argument, a pipe or a variable, so none of the rest is safe.
    """
    setting = _SETS_A_SECRET.search(command)
    if not setting:
        return command
    program = re.search(
        r"(?<![^\s|;&])[\w-]+ $", command[max(0, setting.start() - 40) : setting.start()]
    )
    return f"{program[0] if program else ''}{setting[0]} {WITHHELD_VALUE}"


def without_quoted_content(output: str) -> str:
    """The output of a search or a diff of many files, without what it shows of credentials files.

    `grep -h` and `cat *` name no file, so the value of every line like an env file's goes too.
    """
    output = _ASSIGNMENT.sub(rf"\1{WITHHELD_VALUE}", output)
    if not _may_name_one(output):
        return output
    kept = []
    for line in output.split("\n"):
        if not _may_name_one(line):
            kept.append(line)
            continue
        heading = _HEADING.fullmatch(line)
        if heading and named_in(heading[1]):
            return "\n".join([*kept, line, WITHHELD])
        match = _MATCH_LINE.match(line)
        kept.append(f"{match[1]}: {WITHHELD}" if match and named_in(match[1]) else line)
    return "\n".join(kept)


def _may_name_one(text: str) -> bool:
    return any(map(text.lower().__contains__, _HINTS))
