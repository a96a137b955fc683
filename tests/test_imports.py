"""Imports point one way, and a command loads only what it needs."""

import ast
import importlib.util
import re

import pytest

from tests.support.daemon import Daemon
from tests.support.home import CHECKOUT

# A package may import those before it, and the plain modules directly in `ccmemd`.
LAYERS = ["claude", "disk", "classify", "index", "(capabilities)", "daemon", "cli"]
ONLY_IN = {"typer": "cli", "rich": "cli", "watchdog": "daemon", "apscheduler": "daemon"}


def imports():
    for folder in ("ccmemd", "daemon", "cli"):
        for file in (CHECKOUT / folder).rglob("*.py"):
            parts = file.relative_to(CHECKOUT).parent.parts
            package = ".".join(parts if folder == "ccmemd" else ("ccmemd", *parts))
            for node in ast.walk(ast.parse(file.read_text())):
                if isinstance(node, ast.Import):
                    yield from ((package, alias.name) for alias in node.names)
                elif isinstance(node, ast.ImportFrom):
                    base = importlib.util.resolve_name(
                        "." * node.level + (node.module or ""), package
                    )
                    yield from ((package, f"{base}.{alias.name}") for alias in node.names)


def layer(module):
    name = module.split(".")[1]
    if name in LAYERS:
        return LAYERS.index(name)
    return LAYERS.index("(capabilities)") if (CHECKOUT / "ccmemd" / name).is_dir() else -1


def test_imports_point_from_the_command_line_toward_claude():
    wrong = set()
    for package, imported in imports():
        own = layer(package) if "." in package else LAYERS.index("(capabilities)")
        if imported.startswith("ccmemd.") and layer(imported) > own:
            wrong.add((package, imported))
        if (owner := ONLY_IN.get(imported.partition(".")[0])) and LAYERS[own] != owner:
            wrong.add((package, imported))
    assert wrong == set()


def loaded(text):
    return set(re.findall(r"(?m)^import time:.*\| +(\S+)$", text))


@pytest.mark.parametrize(
    ("command", "also_spared"),
    [(["status"], []), (["hook"], ["typer"]), (["inventory", "--json"], ["typer", "sqlite3"])],
)
def test_commands_that_people_wait_on_load_nothing_heavy(home, command, also_spared):
    home.project("app")
    daemon = Daemon(home, env=(tracing := {"PYTHONPROFILEIMPORTTIME": "1"}))
    modules = loaded(home.run(*command, env=tracing, input="{}").stderr)
    assert "ccmemd.cli.entry" in modules
    assert not modules & {"sqlalchemy", "alembic", "watchdog", "ccmemd.sessions", *also_spared}
    assert not loaded(daemon.log()) & {"ccmemd.sessions", "mcp", "apprise", "jinja2"}
