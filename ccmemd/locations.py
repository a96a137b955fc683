"""Where Claude Code's folder and our own files are, and how paths relate."""

import os
import sys
from collections.abc import Iterator

MOST_LINKS = 40  # followed on the way to one path, as the kernel has it
REMOTE_VARIABLE = "CLAUDE_CODE_REMOTE_MEMORY_DIR"
_USUAL = {"XDG_DATA_HOME": "~/.local/share", "XDG_CONFIG_HOME": "~/.config"}


def home() -> str:
    return os.path.realpath(os.path.expanduser("~"))


def absolute(path: str, here: str = "") -> str:
    """The absolute form of a path. A relative one counts from `here`."""
    return os.path.abspath(os.path.join(here, os.path.expanduser(path)))


def in_real_folder(path: str) -> str:
    """The path with the links above it resolved. If it is a link itself, it stays one."""
    return os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))


def default_root() -> str:
    return absolute(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude")


def remote_root() -> str | None:
    """Where this environment has memory kept instead, if anywhere."""
    folder = os.environ.get(REMOTE_VARIABLE)
    return absolute(folder) if folder else None


def data_home() -> str:
    return _xdg("XDG_DATA_HOME")


def config_home() -> str:
    return _xdg("XDG_CONFIG_HOME")


def data_folder() -> str:
    return os.path.join(data_home(), "ccmemd")


def mirror_folder() -> str:
    return os.path.join(data_folder(), "mirror")


def index_file() -> str:
    return os.path.join(data_folder(), "index.db")


def derived_folder() -> str:
    """The folder of the search tables, which are made from other data and may be deleted."""
    return os.path.join(data_folder(), "derived")


def config_file() -> str:
    return os.path.join(config_home(), "ccmemd", "config.toml")


def program() -> list[str]:
    """The command that starts this installation, whatever PATH holds later.

    A link is kept as it is: an installer's link outlasts the environment that it points into.
    """
    if os.path.basename(sys.argv[0]) == "ccmemd":
        is_plain = ".." not in sys.argv[0].split("/")  # abspath misreads `..` after a link
        return [(os.path.abspath if is_plain else os.path.realpath)(sys.argv[0])]
    return [sys.executable, "-P", "-m", "ccmemd.cli"]


def environment() -> dict[str, str]:
    """The variables with which a later process finds the same folders as this one."""
    return {"CLAUDE_CONFIG_DIR": default_root()} | {name: _xdg(name) for name in _USUAL}


def chosen_folders() -> dict[str, str]:
    """The XDG variables that move our files, for a program that will not inherit this shell's."""
    return {name: _xdg(name) for name, usual in _USUAL.items() if _xdg(name) != absolute(usual)}


def make_private(folder: str) -> str:
    os.makedirs(folder, mode=0o700, exist_ok=True)
    return folder


def make_data_folder() -> str:
    return make_private(data_folder())


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def is_same_file(one: str, other: str) -> bool:
    """Whether two paths lead to one file or folder. A path that cannot be seen leads to none."""
    try:
        return os.path.samefile(one, other)
    except OSError:
        return False


def path_and_parents(path: str) -> Iterator[str]:
    """An absolute path, then each of its ancestors up to `/`."""
    while len(path) > 1:
        yield path
        path = path.rpartition("/")[0]
    yield "/"


def _xdg(variable: str) -> str:
    value = os.environ.get(variable, "")
    return value if os.path.isabs(value) else absolute(_USUAL[variable])
