"""The command tree. A command's module is imported only when that command is used."""

import importlib
import inspect
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup
from typer.exceptions import TyperException

from ccmemd import __version__
from ccmemd.index.read.reader import is_corruption
from ccmemd.text import progress

from . import NATIVE_WINDOWS
from .arguments import options_first
from .render import masking, output

# Heading, then each command with its module in `commands/`. The module has a function of the
# command's name, or else a list SUBCOMMANDS of functions.
COMMANDS = {
    "Look": {
        "status": "status",
        "show": "show",
        "review": "review",
        "history": "history",
        "log": "history",
        "report": "report",
        "inventory": "inventory",
        "check": "check",
        "search": "search",
    },
    "Run": {
        "run": "run",
        "scan": "run",
        "service": "service",
        "notify-test": "notify_test",
        "setup": "setup",
        "hook": "hook",
        "mcp": "mcp",
    },
    "Tidy": {
        "tidy": "tidy",
        "cleanup": "cleanup",
        "pin": "pin",
        "unpin": "pin",
        "resolve": "resolve",
        "promote": "promote",
        "note": "note",
        "forget": "forget",
    },
    "Recover": {
        "relink": "relink",
        "diff": "diff",
        "restore": "restore",
        "undo": "undo",
        "export": "bundle",
        "import": "bundle",
        "mirror": "mirror",
    },
    "Past sessions": {"sessions": "sessions", "recall": "recall", "sync": "sync"},
}
_MODULES = {name: module for group in COMMANDS.values() for name, module in group.items()}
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
        try:
            return super().invoke(ctx)
        except Exception as error:
            if not is_corruption(error):
                raise
        from ccmemd.refresh.opening import recover

        recover()
        return super().invoke(ctx)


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
        _add(app, cmd_name, getattr(module, f"{python_name}_", None) or vars(module)[python_name])
        return typer.main.get_command(app)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for heading, names in COMMANDS.items():
            with formatter.section(heading):
                summaries = (self.get_command(ctx, name).get_short_help_str(200) for name in names)
                formatter.write_dl(list(zip((f"{n:11}" for n in names), summaries, strict=True)))


def _add(app: typer.Typer, name: str, function: Callable[..., None]) -> None:
    """What follows `Examples:` in the function's docstring is shown last, as written."""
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
    """Look after Claude Code's memory stores.

    STORE is a store's name, its workspace's path (gone or not), or a unique part of either.
    """


_EXAMPLES = """\b
Examples:
  ccmemd status                     what needs attention
  ccmemd service install            keep watch from now on
  ccmemd status --orphaned-for 30d  stores whose workspace is long gone
  ccmemd relink ~/src/old-name      bring notes along after a move"""


def command_tree() -> Any:
    app = typer.Typer(name="ccmemd", cls=_Commands, epilog=_EXAMPLES, **_SETTINGS)
    app.callback()(_root)
    return typer.main.get_command(app)


def run(arguments: list[str]) -> int:
    progress.display.set(output.progress_bar)
    try:
        code = command_tree().main(arguments or ["--help"], "ccmemd", standalone_mode=False)
    except TyperException as error:
        context = getattr(error, "ctx", None)
        command = context.command_path if context else "ccmemd"
        output.complain(" ".join(error.format_message().split()), f"See `{command} --help`.")
        return error.exit_code
    except typer.Abort:
        return 1
    except SystemExit as stop:
        if isinstance(stop.__context__, BrokenPipeError):
            return 0
        raise
    return code if isinstance(code, int) else 0
