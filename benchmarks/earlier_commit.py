"""Installing an earlier commit apart from this checkout."""

import contextlib
import subprocess
import sysconfig
import tempfile
import venv
from collections.abc import Iterator
from pathlib import Path

_CHECKOUT = Path(__file__).parent.parent


class UnusableCommit(Exception):
    pass


@contextlib.contextmanager
def installed(commit: str) -> Iterator[str]:
    """The path of that commit's `ccmemd`, in an environment that is removed afterwards.

    So that only ccmemd differs, it is installed as `make` installs this checkout, and it uses this
    environment's libraries wherever they meet its requirements.
    """
    with tempfile.TemporaryDirectory(prefix="ccmemd") as folder:
        source = Path(folder, "source")
        environment = Path(folder, "venv")
        _unpack(commit, source)
        venv.create(environment, symlinks=True, with_pip=True)
        libraries = sysconfig.get_path("purelib", "venv", {"base": str(environment)})
        Path(libraries, "shared.pth").write_text(sysconfig.get_path("purelib"))
        command = [f"{environment}/bin/pip", "install", "--quiet", "--editable", str(source)]
        pip = subprocess.run(command, capture_output=True, text=True, check=False)
        if pip.returncode:
            raise UnusableCommit(f"{commit} cannot be installed:\n{pip.stderr.strip()}")
        yield f"{environment}/bin/ccmemd"


def _unpack(commit: str, target: Path) -> None:
    command = ["git", "archive", "--end-of-options", f"{commit}^{{commit}}"]
    archive = subprocess.run(command, cwd=_CHECKOUT, capture_output=True, check=False)
    if archive.returncode:
        raise UnusableCommit(f"{commit!r} is no commit of this clone; `git log` lists them")
    target.mkdir()
    subprocess.run(["tar", "-x"], cwd=target, input=archive.stdout, check=True)
