"""The rules of docs/architecture.md hold, and a command loads only what it needs."""

import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from tests.support.daemon import Daemon
from tests.support.home import CHECKOUT

pytestmark = pytest.mark.slow

SOURCE = {
    str(file.relative_to(CHECKOUT)): file.read_text("utf-8")
    for folder in ("ccmemd", "daemon", "cli")
    for file in (CHECKOUT / folder).rglob("*.py")
}
DERIVED_DATABASES = ("ccmemd/search/", "ccmemd/sessions/catalog", "ccmemd/recall/")


@pytest.mark.parametrize(
    ("module", "line", "broken"),
    [
        ("errors", "", 0),
        ("restore/restorer", "from ..relink import planning", 1),
        ("config", "from .cli import options", 2),
        ("plans/apply", "import sqlalchemy, typer, watchdog", 3),
    ],
)
def test_the_contracts_refuse_an_import_that_points_the_wrong_way(tmp_path, module, line, broken):
    package = shutil.copytree(CHECKOUT / "ccmemd", tmp_path / "ccmemd")
    for folder in ("cli", "daemon", "migrations", "systemd"):
        shutil.copytree(CHECKOUT / folder, package / folder)
    with open(package / f"{module}.py", "a") as file:
        file.write(line)
    command = [Path(sys.executable).with_name("lint-imports"), CHECKOUT / "pyproject.toml"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert f"kept, {broken} broken" in result.stdout, result.stdout


@pytest.mark.parametrize(
    ("pattern", "homes"),
    [
        (r"\b(SELECT|UPDATE|INSERT|DELETE) ", ("ccmemd/index/", *DERIVED_DATABASES)),
        (r"reader\.(rows|value|select_stores)\(", ("ccmemd/index/",)),
        (r'"(EXISTING|ORPHANED|UNRESOLVED|REMOVED)"', ("ccmemd/classify/verdict",)),
        (r"\.relinked_to\b", ("ccmemd/index/", "ccmemd/projects/", "ccmemd/relink/")),
        (r"\.is_settled\(", ("ccmemd/projects/project",)),
        (r"os\.replace\(", ("ccmemd/disk/atomic",)),
        (r"getcwd|Path\.cwd|\.isatty\(", ("cli/",)),
    ],
)
def test_each_of_these_is_done_in_one_place(pattern, homes):
    found = {name for name, text in SOURCE.items() if re.search(pattern, text)}
    assert found and [name for name in found if not name.startswith(homes)] == []


def test_nothing_branches_on_a_kind_of_store_in_place_of_asking_for_its_traits():
    comparison = r"(==|!=|\bis|\bis not|\bin|\bcase) [(\[{]?Kind\.[A-Z]"
    assert [name for name, text in SOURCE.items() if re.search(comparison, text)] == []


def test_no_class_name_is_defined_twice():
    names = Counter(n for text in SOURCE.values() for n in re.findall(r"(?m)^class (\w+)", text))
    assert [name for name, times in names.items() if times > 1] == []


def loaded(text):
    return set(re.findall(r"(?m)^import time:.*\| +(\S+)$", text))


@pytest.mark.parametrize(
    ("command", "also_spared"),
    [
        (["status"], ["typer"]),
        (["hook"], ["typer"]),
        (["inventory", "--json"], ["typer", "sqlite3"]),
    ],
)
def test_commands_that_people_wait_on_load_nothing_heavy(home, command, also_spared):
    home.project("app")
    daemon = Daemon(home, env=(tracing := {"PYTHONPROFILEIMPORTTIME": "1"}))
    modules = loaded(home.run(*command, env=tracing, input="{}").stderr)
    assert "ccmemd.cli.entry" in modules
    assert not modules & {"sqlalchemy", "alembic", "watchdog", "ccmemd.sessions", *also_spared}
    assert not loaded(daemon.log()) & {"ccmemd.sessions", "mcp", "apprise", "jinja2"}


def test_a_question_without_options_is_answered_alike_without_typer(home):
    home.project("app")
    plain = home.run("recall", "note", env={"PYTHONPROFILEIMPORTTIME": "1"}, process=True)
    assert "ccmemd.recall.page" in loaded(plain.stderr)
    assert "typer" not in loaded(plain.stderr)
    assert plain.stdout == home.run("recall", "--", "note").stdout
