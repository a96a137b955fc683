"""Keeping what a tool read from a credentials file, or wrote to one, out of a session's turns.

The secret detector knows a value by its shape. In such a file any value may be a secret, so these
rules go by the file's name.
"""

import re

from ..claude.files import is_never_opened

WITHHELD = "[redacted credentials file]"
# Those that other programs keep, besides the ones that ccmemd itself never opens.
_OTHER_FILES = re.compile(
    r"(?:^|/)(?:[._]netrc|\.npmrc|\.pypirc|\.pgpass|\.my\.cnf|\.htpasswd|\.dev\.vars|\.s3cfg"
    r"|\.vault[-_](?:token|pass\w*)|\.git-credentials|\.?secrets?|kubeconfig|environ"
    r"|\.docker/config\.json|\.kube/config|gh/hosts\.yml|rclone\.conf|\.ssh/.*|\.?secrets/[^.]*"
    r"|[^/]*\.env\.[^/]*|[^/]*\.(?:p12|pfx|jks|keystore|tfvars|tfstate)"
    r"|[^/]*(?:credentials?|secrets?|service[-_]?account)[^/]*"
    r"\.(?:json|ya?ml|toml|ini|cfg|conf|properties|txt|csv|xml)"
    r"|\.?credentials)$"
)
# Without one of these a text names no such file, which is quick to see.
_HINT = re.compile(
    r"env|\.key|\.pem|id_[rde]|auth\.json|\.claude\.json|credential|secret|account|\.ssh/|\.tf"
    r"|netrc|npmrc|pypirc|pgpass|\.cnf|htpasswd|\.vars|s3cfg|vault|kube|\.docker/|hosts\.yml"
    r"|rclone|\.p12|\.pfx|\.jks"
)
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
    r"|.*(?:--env[-_]file|\bdotenv -[ef])\b"
)
_WRITES = re.compile(r"<<|>(?!&|\s*/dev/null)|\b(?:tee|sed|sponge|dd)\b")
_BETWEEN_COMMANDS = re.compile(r"&&|\|\||[;|\n]|\$\(")

_MATCH_LINE = re.compile(r"\s*([^\s:]{1,300}?)(?::|-\d+-)")  # as grep prints one
_HEADING = re.compile(
    r"(?:diff --git \S+ |\+\+\+ |--- |[=#*-]{2,}>? ?|File: )?([^\s:=]+):?(?: ?<?[=#*-]{2,})?\s*"
)
_ASSIGNMENT = re.compile(r"(?m)^((?:\d+[:-]|[+-]|export )?[A-Z][A-Z0-9_]{2,}=)\S.*")


def is_credentials_file(path: str) -> bool:
    """Whether the path, or a pattern of paths, has the name of one."""
    name = path.replace("\\", "/").lower().rstrip("*?.")[-_LONGEST_NAME:]
    if _CODE.fullmatch(name):
        return False
    return is_never_opened(name) or bool(_OTHER_FILES.search(name))


def named_in(text: str) -> list[str]:
    """The credentials files that a command line or a tool's arguments name."""
    if not _HINT.search(text.lower()):
        return []
    names = []
    for word in _WORD.finditer(text):
        if not _HINT.search(word[0].lower()) or not is_credentials_file(word[0]):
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


def without_quoted_content(output: str) -> str:
    """The output of a search or a diff of many files, without what it shows of credentials files.

    `grep -h` and `cat *` name no file, so the value of every line like an env file's goes too.
    """
    output = _ASSIGNMENT.sub(r"\1[redacted value]", output)
    if not _HINT.search(output.lower()):
        return output
    kept = []
    for line in output.split("\n"):
        if not _HINT.search(line.lower()):
            kept.append(line)
            continue
        heading = _HEADING.fullmatch(line)
        if heading and named_in(heading[1]):
            return "\n".join([*kept, line, WITHHELD])
        match = _MATCH_LINE.match(line)
        kept.append(f"{match[1]}: {WITHHELD}" if match and named_in(match[1]) else line)
    return "\n".join(kept)
