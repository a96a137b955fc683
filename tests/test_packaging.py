"""Each way of installing gives a program that works away from the checkout."""

import functools
import os
import re
import subprocess
import sys
import tempfile
import zipfile

import pytest

from tests.agents.test_server import Server
from tests.support import lowest_versions
from tests.support.home import CHECKOUT, require, require_working

pytestmark = pytest.mark.slow

SHIPPED = {"ccmemd": "ccmemd"} | {
    d: f"ccmemd/{d}" for d in ("cli", "daemon", "migrations", "systemd")
}


def run(*command, **variables):
    result = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@functools.cache
def can_download_packages():
    with tempfile.TemporaryDirectory() as folder:
        pip = [sys.executable, "-m", "pip", "download", "--retries=0", "--timeout=15", "--no-deps"]
        command = [*pip, "--no-cache-dir", "--dest", folder, "setuptools", "typer"]
        return subprocess.run(command, capture_output=True).returncode == 0


@pytest.fixture
def source(tmp_path):
    """A copy of the checkout as a repository of its own, so that no build touches the real one."""
    require_working(
        "the sources as a git checkout",
        "git",
        "-C",
        CHECKOUT,
        "ls-files",
        "--error-unmatch",
        "Makefile",
    )
    require(can_download_packages(), "pip cannot reach a package index")
    copy = tmp_path / "source"
    listed = run(
        "git", "-C", CHECKOUT, "ls-files", "-z", "--cached", "--others", "--exclude-standard"
    )
    for name in filter(lambda name: (CHECKOUT / name).is_file(), listed.split("\0")):
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        (copy / name).write_bytes((CHECKOUT / name).read_bytes())
    git = ["git", "-C", copy, "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for command in (["init"], ["add", "."], ["commit", "-m", "copy"]):
        run(*git, *command, GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1")
    return copy


def build_wheel(source):
    run(sys.executable, "-m", "build", "--wheel", source)
    return next(source.glob("dist/*.whl"))


@pytest.fixture(params=["folder", "wheel", "git"])
def installed(request, source, tmp_path, tmp_path_factory):
    """Before `home`, so that pip still finds the user's own settings."""
    what = {"folder": source, "git": f"git+file://{source}"}.get(request.param)
    folders = {f"PIPX_{name}": str(tmp_path / name) for name in ("HOME", "BIN_DIR", "MAN_DIR")}
    folders["PIPX_SHARED_LIBS"] = str(tmp_path_factory.getbasetemp() / "pip-for-pipx")
    install = [sys.executable, "-m", "pipx", "install", "--pip-args=--no-compile"]
    run(*install, what or build_wheel(source), **folders)
    source.rename(tmp_path / "moved-away")
    return tmp_path / "BIN_DIR/ccmemd"


def test_an_installed_program_works_with_no_extras(installed, home):
    home.prefix = [str(installed)]
    home.project("app")
    assert home.verdict("app")["status"] == "EXISTING"
    assert "Type=notify" in home.run("service", "print").stdout
    home.run("scan", clock="+3d")  # a first day has no charts
    assert "<svg" in home.run("report", "--format", "html", clock="+3d").stdout
    for command in (["--help"], ["check"], ["search", "make"], ["sessions"], ["recall", "make"]):
        home.run(*command)
    home.configure("", notify='desktop = false\nurls = ["no-such-service://x"]')
    assert "does not understand this URL" in home.run("notify-test", code=1).stdout
    *_, adding = home.run("setup", "meaning", "--yes", code=1).stderr.splitlines()
    assert re.match(r" *pipx install --force 'ccmemd\[meaning\] @ (git\+)?file:///", adding)
    assert "is 1 note" in Server(home, "app").call("health")


def test_the_wheel_holds_every_source_file(source):
    expected = {
        f"{inside}/{file.relative_to(source / folder)}"
        for folder, inside in SHIPPED.items()
        for file in (source / folder).rglob("*")
        if file.is_file()
    }
    assert expected - set(zipfile.ZipFile(build_wheel(source)).namelist()) == set()


def test_every_dependency_has_a_floor_and_none_is_one_known_to_fail():
    floors = set(map(lowest_versions.pinned, lowest_versions.requirements()))
    assert {"APScheduler==3.10.4", "pygal==3.0.4", "SQLAlchemy==2.0.31"} <= floors
