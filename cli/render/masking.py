"""`--show-secrets`, which every command that prints a plan or a diff takes."""

from typing import Any

from typer.core import TyperOption

COMMANDS = {
    *("check", "diff", "export", "forget", "import", "log", "mirror", "note", "promote", "relink"),
    *("restore", "review", "tidy", "undo"),
}
_is_on = True


def option() -> TyperOption:
    return TyperOption(
        param_decls=["--show-secrets"],
        is_flag=True,
        default=False,
        expose_value=False,
        callback=_choose,
        help="Print secrets instead of masking them.",
    )


def is_on() -> bool:
    return _is_on


def masked(text: str) -> str:
    """A title, a name or a remark with its secrets masked, unless `--show-secrets` is given."""
    from ccmemd.secrets import redact

    return redact(text) if _is_on else text


def _choose(_context: Any, _option: Any, show_secrets: bool) -> None:
    global _is_on
    _is_on = not show_secrets
