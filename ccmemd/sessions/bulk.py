"""Cutting a huge record down before it is parsed, which can take twenty times its size."""

import re

from ..claude.damaged_lines import JSON_TOKEN

LARGEST_VALUE = 1 << 20
_DEEPEST = 500
_ENCODED = re.compile(rb'"[A-Za-z0-9+/=:;,]{4096,}+"')  # base64, bare or as a data: URL
_QUOTE = ord('"')


def without_bulk(line: bytes) -> bytes:
    """A line of JSON without its pictures, and with null for each value that is still too large.

    The innermost values go first, so that a prompt survives the dump beside it.
    """
    if len(line) <= LARGEST_VALUE:
        return line
    kept, openings, position = bytearray(), list[int](), 0
    for token in JSON_TOKEN.finditer(line):
        start, end = token.span()
        kept += line[position:start]
        position = end
        if line[start] == _QUOTE:
            is_bulk = end - start > LARGEST_VALUE or _ENCODED.fullmatch(line, start, end)
            kept += b'""' if is_bulk else token[0]
        elif line[start] in b"[{" and len(openings) < _DEEPEST:
            openings.append(len(kept))
            kept += token[0]
        elif line[start] in b"]}" and openings:
            kept += token[0]
            if len(kept) - (opening := openings.pop()) > LARGEST_VALUE and openings:
                kept[opening:] = b"null"
        else:
            return b""
    return bytes(kept) if len(kept) <= 2 * LARGEST_VALUE else b""
