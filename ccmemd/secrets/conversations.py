"""What must not leave a conversation: secrets, environment dumps and anything from ~/.ssh."""

import re
from collections import Counter
from typing import NamedTuple

from . import command_lines, find
from .formats import Stretch

SSH = "SSH material"
ENVIRONMENT = "environment dump"
_CODE = re.compile(r"```(?P<block>.*?)(?:```|\Z)|`(?P<span>[^`\n]++)`", re.DOTALL)
_VARIABLE = r"(?:export |declare -x )?(?:[A-Z_][A-Z0-9_]*+|_|npm_\w++|\w+_proxy)="
_ENTRY = r"[\"'][A-Z_][A-Z0-9_]*+[\"']: ?[\"'][^\"'\n]*+[\"'],?"
_DUMP = re.compile(
    rf"(?:^[ \t>]*+{_VARIABLE}.*+\n?){{3,}}+"  # env, export -p, an env file
    r"|(?:(?<!\S)[A-Z_][A-Z0-9_]*+=\S*+[ \t]*+){5,}+"  # the same on one line
    rf"|(?:{_ENTRY}\s*+){{4,}}+",  # os.environ, process.env
    re.MULTILINE,
)
_SSH_FOLDER = re.compile(r"(?<![\w.])\.ssh/")
_SSH_CONTENT = re.compile(
    r"(?:ssh-(?:rsa|dss|ed25519)|ecdsa-sha2-nistp\d+)(?:@openssh\.com)? AAAA"
    r"|^[ \t>]*+(?:HostName|IdentityFile|ProxyJump|ProxyCommand)[ \t=]++\S",
    re.MULTILINE,
)
_SSH_HINT = re.compile(r"ssh| AAAA|HostName|IdentityFile|Proxy[JC]")


class Redacted(NamedTuple):
    text: str
    kinds: Counter[str]
    removed: int  # characters


def redact(text: str) -> Redacted:
    """The text with `[redacted KIND]` for all that must not leave, and what was taken out."""
    spans = [Stretch(secret.start, secret.end, secret.kind) for secret in find(text)]
    if text.count("=") >= 3 or text.count(":") >= 4:
        for dump in _DUMP.finditer(text):
            spans.append(Stretch(dump.start(), dump.start() + len(dump[0].rstrip()), ENVIRONMENT))
    if _SSH_HINT.search(text):
        spans += _ssh_spans(text)
    if "`" in text:
        spans += _in_quoted_commands(text, spans)
    pieces = []
    position = 0
    removed = 0
    for start, end, kind in sorted(spans, key=lambda span: (span.start, -span.end)):
        if start >= position:
            pieces += [text[position:start], f"[redacted {kind}]"]
        removed += max(0, end - max(start, position))
        position = max(position, end)
    kinds = Counter(span.kind for span in spans)
    return Redacted("".join(pieces) + text[position:], kinds, removed)


def _in_quoted_commands(text: str, found: list[Stretch]) -> list[Stretch]:
    """Further credentials in Markdown code, where a message repeats or proposes a command."""
    covered = bytearray(len(text))
    for start, end, _ in found:
        covered[start:end] = b"\1" * (end - start)
    spans = []
    for code in _CODE.finditer(text):
        group = code.lastgroup or 0
        offset = code.start(group)
        for start, end in command_lines.credential_spans(code[group]):
            if not any(covered[offset + start : offset + end]):
                spans.append(Stretch(offset + start, offset + end, "value"))
    return spans


def _ssh_spans(text: str) -> list[Stretch]:
    """Lines that name a file in ~/.ssh, what they introduce, and what looks like such a file."""
    spans = []
    is_introduced = False
    for block in re.finditer(r"```.*?(?:```|\Z)|(?:(?!```|\n[ \t\r]*+\n).)++", text, re.DOTALL):
        if not block[0].strip():
            continue
        start = block.end() - len(block[0].lstrip())
        end = start + len(block[0].strip())
        mention = _SSH_FOLDER.search(text, start, end)
        if is_introduced or _SSH_CONTENT.search(block[0]):
            spans.append(Stretch(start, end, SSH))
        elif mention:
            # What follows in the paragraph may be the file's content.
            line_start = max(start, text.rfind("\n", start, mention.start()) + 1)
            spans.append(Stretch(line_start, end, SSH))
        is_introduced = bool(mention) and (text[end - 1] == ":" or text.startswith("\n```", end))
    return spans
