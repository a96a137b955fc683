"""`--help`, and what is said when an argument is left out."""

import shlex

import pytest

from ccmemd.cli.app import command_tree


def commands_below(command, *path):
    context = command.context_class(command)
    for name in command.list_commands(context) if hasattr(command, "commands") else ():
        inner = command.get_command(context, name)
        yield (*path, name), inner
        yield from commands_below(inner, *path, name)


EVERY_COMMAND = dict(commands_below(command_tree()))


def incomplete_command_lines():
    for path, command in EVERY_COMMAND.items():
        required = [one for one in command.params if one.required]
        for given in range(len(required) or hasattr(command, "commands")):
            yield shlex.join([*path, *["x"] * given])
    # These commands see for themselves what is missing.
    yield from ("forget", "relink", "relink --to x", "resolve x", "mirror add")
    yield from ("search ''", "status --orphaned-for")


@pytest.mark.parametrize("line", list(incomplete_command_lines()))
def test_an_error_for_something_left_out_shows_an_example(ccmemd, line):
    words = shlex.split(line)
    cause, example = ccmemd(*words, code=2).raw.strip().splitlines()
    path = max((path for path in EVERY_COMMAND if list(path) == words[: len(path)]), key=len)
    assert cause.endswith(". For example:") and "Invalid value:" not in cause
    assert example.startswith(f"  ccmemd {' '.join(path)} ")


@pytest.mark.parametrize(
    ("line", "shown"),
    [("export", "-o memory.zip"), ("log --since", "--since 7d")],
)
def test_the_example_has_the_option_in_question(ccmemd, line, shown):
    assert ccmemd(*line.split(), code=2).text.endswith(shown)


def test_help_opens_with_the_commands_for_every_day_and_loads_none(home):
    result = home.run("--help", env={"COLUMNS": "80", "PYTHONPROFILEIMPORTTIME": "1"})
    heading, *lines = result.stdout.split("\n\n")[2].splitlines()
    assert heading == "Every day:"
    assert (
        " ".join(line.split()[0] for line in lines) == "status tidy review check recall setup undo"
    )
    assert max(map(len, result.stdout.splitlines())) <= 80
    [sync] = (line for line in result.stdout.splitlines() if line.startswith("  sync "))
    assert "Titan" in sync and "mirror" in sync
    assert "ccmemd.cli.app" in result.stderr and "ccmemd.cli.options" not in result.stderr


@pytest.mark.parametrize("name", ["hook", "mcp"])
def test_a_command_for_programs_is_not_listed_but_has_its_help(ccmemd, name):
    assert f"\n  {name} " not in ccmemd("--help").raw
    assert f"Usage: ccmemd {name} " in ccmemd(name, "--help").raw
