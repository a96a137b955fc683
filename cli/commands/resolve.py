"""`resolve`: a person's word about a store that the disk cannot settle."""

import os
from typing import Annotated

import typer

from ccmemd.claude.settings import memory_folder
from ccmemd.errors import Failure
from ccmemd.index.reader import Reader
from ccmemd.index.records import Store
from ccmemd.index.selection import find_store
from ccmemd.locations import absolute
from ccmemd.words import shell_word, short_path

from .. import opening, options, output


def resolve(
    store: options.Store,
    path: Annotated[
        str | None, typer.Option("--at", metavar="PATH", help="Its workspace is this folder.")
    ] = None,
    gone: Annotated[bool, typer.Option("--gone", help="Its workspace is gone for good.")] = False,
    clear: Annotated[bool, typer.Option("--clear", help="Take back what you said.")] = False,
) -> None:
    """Record what you found out about an UNRESOLVED or replaced store.

    Your word holds until the disk contradicts it. No file is changed.

    Examples:
      ccmemd resolve -home-ada-my-app --at ~/my_app
      ccmemd resolve /mnt/old-disk/app --gone
    """
    from ccmemd.tidy import decisions

    if (path is not None) + gone + clear != 1 or path == "":
        raise typer.BadParameter("give one of --at PATH, --gone and --clear")
    with opening.open_index(fresh=True) as reader:
        before = find_store(reader, store)
        if clear and not decisions.rests_on_a_word(reader, before):
            output.say(f"Nothing was on record for {before.label}")
            return
        stays = (
            path and before.reason == "replaced" and os.path.realpath(absolute(path)) == before.path
        )
        declaration = None if clear or stays else decisions.declaration_for(reader, before, path)
    if stays:
        decisions.accept_newcomer(before)
    else:
        decisions.declare(before, declaration)
    opening.rescan()
    with Reader() as reader:
        after = reader.store(before.id) or before
        if declaration and not decisions.is_declared(reader, after):
            raise Failure("the disk contradicts that, so it was not recorded", _verdict(after))
    output.say(_verdict(after))
    if declaration:
        _explain(after)


def _verdict(store: Store) -> str:
    detail = f": {store.detail}" if store.status == "UNRESOLVED" and store.detail else ""
    return f"{store.label} is now {store.status} ({store.reason}{detail})"


def _explain(store: Store) -> None:
    if store.status == "UNRESOLVED":
        output.say("Your word is on record, and will count once that has passed.")
    elif store.status == "ORPHANED":
        output.paragraph(
            "That holds unless the workspace reappears. `ccmemd cleanup` lists the store once it "
            "has been orphaned for long enough."
        )
    elif store.path:
        output.say("That holds while the folder is there.")
        loaded = os.path.realpath(memory_folder(store.root, store.path))
        if store.kind == "project" and loaded != store.real_folder:
            output.say(
                f"Sessions in {short_path(store.path)} load another store. To copy the notes:"
            )
            relink = f"ccmemd relink {shell_word(store.name)} --to {shell_word(store.path)}"
            output.say("  ", output.command(relink))
