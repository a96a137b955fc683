"""Tests that need their own mounts, or a user whom permissions bind."""

import functools
import os
import subprocess
import sys

from .home import require, require_program


def require_namespaces():
    require_program("unshare", "nsenter")
    works = subprocess.run(["unshare", "--map-root-user", "--mount", "true"]).returncode == 0
    require(works, "user namespaces are not available")


def without_privileges():
    """A command prefix under which even root is refused what a file's mode refuses."""
    if os.geteuid() != 0:
        return []
    require_program("setpriv")
    return ["setpriv", "--bounding-set=-all", "--inh-caps=-all"]


class Mounts:
    """A private mount namespace, in which the home's commands run from now on."""

    def __init__(self, home, *, as_root=False):
        require_namespaces()
        require(not as_root or os.geteuid() == 0, "this kind of mount needs root")
        user = [] if as_root else ["--map-root-user"]
        keeper = ["unshare", *user, "--mount", "sh", "-c", "echo; exec cat"]
        process = home.start(keeper, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        process.stdout.readline()
        user = [] if as_root else ["--user", "--preserve-credentials"]
        self.enter = ["nsenter", f"--target={process.pid}", *user, "--mount"]
        home.prefix = [*self.enter, *home.prefix]

    def run(self, *command):
        subprocess.run([*self.enter, *map(str, command)], check=True, capture_output=True)

    def tmpfs(self, point, source="tmpfs", size="20m"):
        self.run("mkdir", "-p", point)
        self.run("mount", "-t", "tmpfs", "-o", f"size={size}", source, point)

    def write(self, file, text):
        self.run("sh", "-c", 'printf %s "$1" > "$0"', file, text)


@functools.cache
def _patched(statements):
    return f"import sys\n{statements}\nfrom ccmemd.cli.entry import main\nmain()"


def program_after(statements):
    """The real program, started after some Python has run in its process."""
    return [sys.executable, "-P", "-c", _patched(statements)]
