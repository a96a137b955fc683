"""The `export` and `import` commands, which carry notes between machines in a zip file."""

import os
from typing import Annotated

import typer

from ccmemd.locations import absolute
from ccmemd.projects.naming import find_store
from ccmemd.refresh import opening
from ccmemd.text import display

from .. import confirm, options
from ..render import output, plan_view


def export(
    target: Annotated[
        str, typer.Option("--output", "-o", metavar="FILE", help="The zip file to write.")
    ],
    stores: Annotated[list[str] | None, options.store_argument("Default: every store.")] = None,
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
) -> None:
    """Pack notes into a zip file for another machine.

    It leaves out, and names, each note that holds a secret. It asks first if FILE exists.

    Examples:
      ccmemd export -o memory.zip
      ccmemd export my-app shop -o two.zip
    """
    from ccmemd.bundles.exporting import checked_target, gather
    from ccmemd.bundles.format import write_bundle

    with opening.open_index(fresh=True) as reader:
        file = checked_target(reader, target, options.here())
        chosen = [find_store(reader, store, options.here()) for store in stores or ()]
        found = gather(reader, chosen)
    exists = os.path.exists(file)
    name = display.short_path(file)
    output.say(output.Styled(f"Export to {name}", "bold"))
    output.say()
    rows = [[store.label, display.count(one.note_count, "note")] for store, one in found.stores]
    output.table([], rows, indent="  ")
    warnings = list(found.stopped)
    if exists:
        warnings.append(f"{name} exists, and is replaced.")
    plan_view.print_remarks(found.remarks, warnings)
    if confirm.agreed(dry_run=dry_run, yes=yes or not exists):
        write_bundle(file, [packed for _, packed in found.stores])
        step = output.command(f"ccmemd import {display.shell_word(os.path.basename(file))}")
        output.say("Written. On the other machine: ", step)


def import_(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A zip file made by export.")],
    mappings: Annotated[
        list[str] | None,
        typer.Option(
            "--map", metavar="OLD=NEW", help="A workspace, a folder above several, or a root."
        ),
    ] = None,
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
) -> None:
    """Merge exported notes into this machine's stores.

    Each workspace is found by its git identity or, without git, by its path below home.

    Examples:
      ccmemd import memory.zip
      ccmemd import memory.zip --map /Users/ada/src=~/code
    """
    from ccmemd.bundles.importing import parse_mapping, plan_import

    parse = options.checked(lambda text: parse_mapping(text, options.here()))
    pairs = [parse(text) for text in mappings or ()]
    with opening.open_index(fresh=True) as reader:
        plan = plan_import(reader, absolute(file), pairs)
    confirm.carry_out(plan, dry_run=dry_run, yes=yes)
