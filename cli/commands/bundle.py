"""`export` and `import`."""

import os
from typing import Annotated

import typer

from ccmemd import words
from ccmemd.errors import Failure
from ccmemd.index.selection import find_store
from ccmemd.locations import absolute

from .. import changing, masking, opening, options, output


def export(
    target: Annotated[
        str, typer.Option("--output", "-o", metavar="FILE", help="The zip file to write.")
    ],
    stores: Annotated[list[str] | None, options.store_argument("Default: every store.")] = None,
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
) -> None:
    """Pack notes into a zip file for another machine.

    It asks first if a note seems to hold a secret, or if FILE exists.

    Examples:
      ccmemd export -o memory.zip
      ccmemd export my-app shop -o two.zip
    """
    from ccmemd.output_guard import checked_output
    from ccmemd.recovery.bundle import write_bundle
    from ccmemd.recovery.exporting import gather

    with opening.open_index(fresh=True) as reader:
        file = checked_output(reader, target)
        exists, name = os.path.exists(file), words.short_path(file)
        if target == "-" or exists and not os.path.isfile(file):
            raise Failure(f"{target} is not a regular file", "Give -o a file's name: memory.zip.")
        if not os.access(folder := os.path.dirname(file), os.W_OK):
            raise Failure(f"{words.short_path(folder)} is not a folder that can be written to")
        found = gather(reader, [find_store(reader, store) for store in stores or ()])
    output.say(output.Styled(f"Export to {name}", "bold"))
    output.say()
    rows = [[store.label, words.count(len(one.notes), "note")] for store, one in found.stores]
    output.table([], rows, indent="  ")
    changing.print_remarks(found.remarks, [f"{name} exists, and is replaced."] * exists)
    if found.secrets:
        output.say(output.Styled("Warning: these look like secrets, and go as they are:", "yellow"))
        for place in found.secrets:
            output.say(f"  {masking.masked(place)}")
        output.say()
    if changing.agreed(dry_run=dry_run, yes=yes or not (exists or found.secrets)):
        write_bundle(file, [packed for _, packed in found.stores])
        step = output.command(f"ccmemd import {words.shell_word(os.path.basename(file))}")
        output.say("Written. On the other machine: ", step)


def import_(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A zip file made by export.")],
    mappings: Annotated[
        list[str] | None,
        typer.Option("--map", metavar="OLD=NEW", help="A workspace, or a folder above several."),
    ] = None,
    dry_run: options.DryRun = False,
    yes: options.Yes = False,
) -> None:
    """Merge exported notes into this machine's stores.

    Each workspace is found by its git remote or root commit, or else by its path below home.

    Examples:
      ccmemd import memory.zip
      ccmemd import memory.zip --map /Users/ada/src=~/code
    """
    from ccmemd.recovery.importing import parse_mapping, plan_import

    pairs = list(map(options.checked(parse_mapping), mappings or ()))
    with opening.open_index(fresh=True) as reader:
        plan = plan_import(reader, absolute(file), pairs)
    changing.carry_out(plan, dry_run=dry_run, yes=yes)
