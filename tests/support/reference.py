"""Writes docs/reference/commands.md from the commands' own help: `make reference`."""

from ccmemd.cli.app import COMMANDS, command_tree


def _section(parent, name):
    command = parent.command.get_command(parent, name)
    context = command.context_class(command, parent, name, **command.context_settings)
    if hasattr(command, "list_commands"):
        return "".join(_section(context, inner) for inner in command.list_commands(context))
    return f"\n### {context.command_path}\n\n```\n{command.get_help(context)}\n```\n"


def reference():
    tree = command_tree()
    root = tree.context_class(tree, info_name="ccmemd", terminal_width=96, **tree.context_settings)
    text = (
        "# Command reference\n\n`make reference` writes this page from each command's `--help`.\n"
    )
    for heading, names in COMMANDS.items():
        text += f"\n## {heading}\n" + "".join(_section(root, name) for name in names)
    return text


if __name__ == "__main__":
    print(reference(), end="")
