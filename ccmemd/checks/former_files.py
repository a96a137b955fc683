"""The files that git knows a workspace to have had."""

import os
import subprocess

_PATIENCE = 5  # seconds
_LISTINGS = (
    "ls-tree -r -z --name-only HEAD",
    "log -z --max-count=5000 --format= --name-only --relative --no-renames --diff-filter=D"
    " --no-show-signature HEAD",
)


def committed_files(workspace: str) -> str | None:
    """Present and deleted ones, each between / and NUL. None if git knows of none."""
    # A partial clone must not go to the network for an object that it lacks.
    environment = {name: value for name, value in os.environ.items() if name[:4] != "GIT_"}
    environment |= {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
    names = []
    for listing in _LISTINGS:
        try:
            output = subprocess.run(
                ["git", "-C", workspace, *listing.split()],
                env=environment,
                input=b"",
                capture_output=True,
                timeout=_PATIENCE,
                check=True,
            ).stdout
        except (OSError, subprocess.SubprocessError):
            break
        names += os.fsdecode(output).split("\0")
    return "".join(f"/{name}\0" for name in names if name) or None
