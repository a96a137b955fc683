"""Made-up prose, and Claude Code transcripts in which most bytes are tool output, as in real ones.

In the public transcripts that `recall_work` was run on, a megabyte has 47 commands, 14 edits and
14 KB of the agent's prose. These have somewhat more of each.
"""

import json
import random
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

_SYLLABLES = [consonant + vowel for consonant in "bdkmt" for vowel in "aeiou"]
_COMMON = ["the", "a", "to", "of", "and", "we", "use", "build", "test", "deploy", "cache", "always"]
_FAILING = 0.15  # of the commands

Record = dict[str, object]


class Prose:
    def __init__(self) -> None:
        self.random = random.Random(1)
        self._rare = ["".join(self.random.choices(_SYLLABLES, k=3)) for _ in range(5000)]
        words = self.random.choices(_COMMON * 300 + self._rare, k=600_000)
        self._lines = [" ".join(words[at : at + 12]) + "." for at in range(0, len(words), 12)]
        self._code = [self._line_of_code() for _ in range(20_000)]

    def text(self, size: int) -> str:
        return "\n".join(self.random.choices(self._lines, k=size // 50 + 2))[:size]

    def code(self, size: int) -> str:
        return "\n".join(self.random.choices(self._code, k=size // 50 + 2))[:size]

    def word(self) -> str:
        return self.random.choice(self._rare)

    def uuid(self) -> str:
        return str(uuid.UUID(int=self.random.getrandbits(128)))

    def _line_of_code(self) -> str:
        first, second, third, fourth = self.random.choices(self._rare, k=4)
        argument = self.random.choice(("key", "token", "path", "name", "size", "limit"))
        number = self.random.randrange(1000)
        return f"    {first}_{second} = {third}{fourth.title()}({argument}=cache.{first}[{number}])"


def lines(prose: Prose, folder: Path, session: str, at: float, size: int) -> Iterator[str]:
    """The lines of a transcript of about `size` bytes."""
    stamp = time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(at))
    common = {"cwd": str(folder), "sessionId": session, "version": "2.1.358", "timestamp": stamp}
    parent = None
    while True:
        for record in _exchange(prose, folder):
            link = {"uuid": prose.uuid(), "parentUuid": parent}
            parent = link["uuid"]
            line = json.dumps(record | link | common, separators=(",", ":")) + "\n"
            yield line
            size -= len(line)
            if size <= 0:
                return


def _exchange(prose: Prose, folder: Path) -> Iterator[Record]:
    """A prompt and the work on it, in about 50 KB."""
    file = f"{folder}/src/{prose.word()}/{prose.word()}.py"
    yield _message("user", prose.text(200))
    yield _message("assistant", [{"type": "text", "text": prose.text(120)}])
    for _ in range(2):
        yield from _call(prose, "Read", {"file_path": file}, prose.code(6500))
    edit = {"file_path": file, "old_string": prose.code(400), "new_string": prose.code(900)}
    yield from _call(prose, "Edit", edit, prose.code(900))
    for _ in range(3):
        command = (
            f"make {prose.word()} FILES=src/{prose.word()}.py --{prose.word()} 2>&1 | tail -40"
        )
        arguments = {"command": command, "description": prose.text(40)}
        fails = prose.random.random() < _FAILING
        yield from _call(prose, "Bash", arguments, prose.code(1500), fails=fails)
    yield _message("assistant", [{"type": "text", "text": prose.text(900)}])


def _call(
    prose: Prose, tool: str, arguments: dict[str, str], output: str, *, fails: bool = False
) -> Iterator[Record]:
    call = f"toolu_{prose.uuid()}"
    yield _message(
        "assistant", [{"type": "tool_use", "id": call, "name": tool, "input": arguments}]
    )
    result = {"type": "tool_result", "tool_use_id": call, "content": output, "is_error": fails}
    yield _message("user", [result]) | {"toolUseResult": {"stdout": output}}


def _message(role: str, content: object) -> Record:
    return {"type": role, "message": {"role": role, "content": content}}
