"""The command tree. A command's module is imported only when that command is used."""

import functools
import importlib
import inspect
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup
from typer.exceptions import TyperException

from ccmemd import __version__
from ccmemd.text import progress

from . import NATIVE_WINDOWS, recovery, usage_errors
from .arguments import options_first
from .render import masking, output

# People do not type these, so only the command reference lists them.
_UNLISTED = "For programs"
# Heading, then each command with its line in `--help`, which therefore imports none of them.
COMMANDS = {
    "Every day": {
        "status": "Show what needs attention, and the command that mends it.",
        "tidy": "Go through moved and lost projects, and decide on each.",
        "review": "See what Claude changed in memory, and keep or revert it.",
        "check": "Find notes that are false, not loaded, or hold a secret.",
        "recall": "Ask past conversations and notes a question.",
        "setup": "Switch on the daemon, the Claude Code plugin and the rest.",
        "undo": "Reverse an operation that changed files.",
    },
    "Notes": {
        "search": "Search the notes of every store.",
        "note": "List, read, add or remove notes.",
        "promote": "Copy a note into AGENTS.md or CLAUDE.md.",
        "log": "List the changes to notes.",
        "diff": "Show the text of those changes.",
        "restore": "Bring back lost notes, or earlier versions.",
        "forget": "Erase the copies that ccmemd keeps.",
    },
    "Stores": {
        "show": "Explain one store: its verdict, timeline and notes.",
        "relink": "Bring notes along to where a workspace is now.",
        "cleanup": "Print a script that removes long-orphaned stores.",
        "pin": "Keep a store out of cleanup and notices.",
        "unpin": "Let a pinned store into them again.",
        "resolve": "Record what became of an UNRESOLVED store's workspace.",
        "history": "List each store's statuses over time.",
        "report": "Chart how fresh the stores have been.",
        "inventory": "Judge each store by its name alone, with no index.",
    },
    "Other machines": {
        "mirror": "Keep the same memory on several machines, through git.",
        "export": "Pack notes into a zip file.",
        "import": "Merge such a file into this machine's stores.",
    },
    "Past sessions": {
        "sessions": "List past sessions of Claude Code and Codex.",
        "sync": "Send findings to Titan. For other machines, see mirror.",
    },
    "In the background": {
        "service": "Install or remove the daemon as a user service.",
        "run": "Run the daemon in the foreground.",
        "scan": "Look at every store once, as from cron.",
        "notify-test": "Send a test notice on every channel.",
    },
    _UNLISTED: {
        "hook": "Answer the hooks of the Claude Code plugin.",
        "mcp": "Serve recall to an agent, over MCP.",
    },
}
# A command's module in `commands/` has its name, except for these. The module has a function of
# the command's name, or else a list SUBCOMMANDS of functions.
_SHARED_MODULES = {
    "log": "history",
    "scan": "run",
    "unpin": "pin",
    "export": "bundle",
    "import": "bundle",
}
_MODULES = {
    name: _SHARED_MODULES.get(name, name.replace("-", "_"))
    for group in COMMANDS.values()
    for name in group
}
_SETTINGS: dict[str, Any] = {
    "rich_markup_mode": None,
    "context_settings": {"help_option_names": ["-h", "--help"], "max_content_width": 100},
}


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Store names begin with a hyphen, so only what looks like an option is taken for one."""
        if ctx.resilient_parsing:
            return super().parse_args(ctx, args)
        return super().parse_args(ctx, options_first(ctx, args))

    def invoke(self, ctx: Any) -> Any:
        if sys.platform in NATIVE_WINDOWS:
            output.complain("native Windows is not supported: run ccmemd inside WSL")
            raise typer.Exit(3)
        return recovery.run_recovering(functools.partial(super().invoke, ctx))


class _MaskingCommand(_Command):
    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.params.append(masking.option())


class _Commands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in _MODULES:
            self.commands = dict.fromkeys(_MODULES, self)  # typer suggests the nearest of these
            return None
        module = importlib.import_module(f".commands.{_MODULES[cmd_name]}", __package__)
        app = typer.Typer(name=cmd_name, help=module.__doc__, add_completion=False, **_SETTINGS)
        if hasattr(module, "SUBCOMMANDS"):
            for function in module.SUBCOMMANDS:
                _add(app, function.__name__.rstrip("_"), function)
            return typer.main.get_group(app)
        python_name = cmd_name.replace("-", "_")
        if hasattr(module, f"{python_name}_"):  # as for `import`, which is a keyword
            python_name += "_"
        _add(app, cmd_name, getattr(module, python_name))
        return typer.main.get_command(app)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for heading, lines in COMMANDS.items():
            if heading == _UNLISTED:
                continue
            with formatter.section(heading):
                formatter.write_dl([(f"{name:11}", line) for name, line in lines.items()])

    def format_options(self, ctx: Any, formatter: Any) -> None:
        """The commands come first, since they are what a newcomer looks for."""
        self.format_commands(ctx, formatter)
        with formatter.section("Options"):
            formatter.write_dl([option.get_help_record(ctx) for option in self.get_params(ctx)])


def _add(app: typer.Typer, name: str, function: Callable[..., None]) -> None:
    """Add a command. What follows `Examples:` in its docstring is shown last, as written."""
    text, _, examples = (inspect.getdoc(function) or "").partition("Examples:")
    epilog = f"\b\nExamples:{examples}" if examples else None
    kind = _MaskingCommand if app.info.name in masking.COMMANDS else _Command
    app.command(name, cls=kind, help=text.strip(), epilog=epilog)(function)


def _print_version(wanted: bool) -> None:
    if wanted:
        output.say(f"ccmemd {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Look after Claude Code's memory stores. Begin with `ccmemd status`."""


_EPILOG = """`ccmemd COMMAND --help` has a command's options and examples. STORE there is a store's
name, its workspace's path (gone or not), or a unique part of either."""


def command_tree() -> Any:
    app = typer.Typer(name="ccmemd", cls=_Commands, epilog=_EPILOG, **_SETTINGS)
    app.callback()(_root)
    return typer.main.get_command(app)


def run(arguments: list[str]) -> int:
    """Run a command line, and return its exit code."""
    progress.display.set(output.progress_bar)
    try:
        code = command_tree().main(arguments or ["--help"], "ccmemd", standalone_mode=False)
    except TyperException as error:
        usage_errors.complain_of(error)
        return error.exit_code
    except typer.Abort:
        return 1
    except SystemExit as stop:
        if isinstance(stop.__context__, BrokenPipeError):
            return 0
        raise
    return code if isinstance(code, int) else 0
