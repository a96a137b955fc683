"""The git remotes that a store's notes give as the project's own."""

import re
from collections.abc import Iterator

from ..claude.names import flatten
from ..claude.repository import bare_remote

_LONGEST_LINE = 1000
_ADDRESS = re.compile(r"(?<![\w.@/-])(?:\w+://)?(?:[\w.-]+@)?[\w-]+(?:\.[\w-]+)+[:/][\w.~/-]+")
_ALIASED = re.compile(r"(?<![\w.-])git@[\w-]+:[\w.~/-]+")
_WITHOUT_HOST = re.compile(
    r"(?i)\b(?:repo|repository|remote|origin|github|gitlab)(?: is)?[\s:`*\"']{1,6}"
    r"([\w-]+/[\w.-]*\w)(?![\w./-]*/)"
)
# On a host of any name, an address is a repository's if the words just before it say so.
_INTRODUCTION = re.compile(
    r"(?i)\b(?:repo|repository|git remote)(?: is| lives)?(?: at| on)?[\s:`*\"'<(]{1,6}$"
)
_LONGEST_INTRODUCTION = 40
_GIT_HOST = re.compile(r"(?:[\w-]+\.)*(?:git|github|gitlab|gitea|bitbucket|codeberg)\.(?!io/)")
_WEB_PAGE = re.compile(r"/(?:-|pulls?|issues|blob|tree|actions|wiki|releases|commits?)(?:/.*)?$")
_CALLED_OWN = re.compile(
    r"(?i)\b(?:remote|origin|push\w*|(?:the|this|our|git|github|gitlab) repo(?:sitory)?)\b"
    r"|^\W*repo(?:sitory)?\b"
)
_CALLED_ANOTHER = re.compile(
    r"(?i)\b(?:upstream|fork\w*|depend\w*|librar\w+|submodules?|vendor\w*|templates?|starter"
    r"|other|another|sibling|separate|related)\b"
)


def own_remotes(text: str, store_name: str) -> Iterator[str]:
    """Each as `host/path`, with an empty host if the notes name none.

    Notes also name the repositories of other projects. So a remote counts only if it has the
    workspace's name or its line calls it the project's, and never if the line calls it another's.
    """
    for whole_line in text.splitlines() if "/" in text else ():
        line = whole_line[:_LONGEST_LINE]
        if "/" not in line or _CALLED_ANOTHER.search(line):
            continue
        for remote in _remotes_in(line):
            has_name = store_name.endswith("-" + flatten(remote.rpartition("/")[2]))
            if has_name or _CALLED_OWN.search(line):
                yield remote


def _remotes_in(line: str) -> Iterator[str]:
    for found in [*_ADDRESS.finditer(line), *_ALIASED.finditer(line)]:
        address = found[0].rstrip("./")
        start = found.start()
        is_introduced = _INTRODUCTION.search(line, max(0, start - _LONGEST_INTRODUCTION), start)
        is_for_cloning = address.startswith(("git@", "ssh://")) or address.endswith(".git")
        remote = bare_remote(address)
        if is_for_cloning:
            yield remote
        elif (is_introduced or _GIT_HOST.match(remote)) and remote.count("/") >= 2:
            yield _WEB_PAGE.sub("", remote)
    for path in _WITHOUT_HOST.findall(line):
        yield "/" + path.removesuffix(".git")
