"""Tests that need their own mounts, or a user whom permissions bind."""

import functools
import os
import subprocess
import sys

from .home import PROGRAM, require, require_program, require_working


def require_namespaces():
    require_working("user namespaces", "unshare", "--map-root-user", "true")


def without_privileges():
    """A command prefix under which even root is refused what a file's mode refuses."""
    if os.geteuid() != 0:
        return []
    prefix = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"]
    # Without CAP_SETPCAP, setpriv reports success and drops nothing.
    dropped = ["grep", "-q", "^CapEff:.0*$", "/proc/self/status"]
    require_working("a way for root to drop its privileges", *prefix, *dropped)
    return prefix


class Mounts:
    """A private mount namespace, in which the home's commands run from now on."""

    def __init__(self, home, *, as_root=False):
        require_program("nsenter", "mount", "umount")
        require(not as_root or os.geteuid() == 0, "this kind of mount needs root")
        user = [] if as_root else ["--map-root-user"]
        trial = ["unshare", *user, "--mount", "mount", "-t", "tmpfs", "tmpfs", "/dev"]
        require_working("mounts in a private namespace", *trial)
        keeper = ["unshare", *user, "--mount", "sh", "-c", "echo; exec cat"]
        process = home.start(keeper, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        process.stdout.readline()
        user = [] if as_root else ["--user", "--preserve-credentials"]
        self.enter = ["nsenter", f"--target={process.pid}", *user, "--mount"]
        # Entering a namespace leaves a chroot, and with it the program.
        self.require("a way to enter a namespace", "test", "-x", PROGRAM)
        home.prefix = [*self.enter, *home.prefix]

    def run(self, *command):
        subprocess.run([*self.enter, *map(str, command)], check=True, capture_output=True)

    def require(self, what, *command):
        """Run a command that the machine may refuse, and skip the test if it does."""
        result = subprocess.run([*self.enter, *map(str, command)], capture_output=True)
        require(result.returncode == 0, f"this machine does not offer {what}")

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
