"""Each kind of trouble that a project can be in, and the commands that should be offered for it."""

import os
import shutil
import time
from collections.abc import Callable
from typing import NamedTuple

from ccmemd.text.times import DAY
from tests.checks.support import TOKEN, filler, indexed, write
from tests.plans.test_plans import kill
from tests.sessions import past
from tests.support.stores import repository
from tests.tidy import first_day

EIGHT = indexed({f"n{number}.md": f"Fact {number}.\n" for number in range(8)})


class Trouble(NamedTuple):
    kind: str
    set_up: Callable
    commands: list[str]  # best first; each of them ends the concern
    store: str = "app"  # the workspace that it is named after, below ~/w
    session: str | None = "app"  # a folder in which a session is affected
    notice: str | None = None
    is_urgent: bool = False
    guessed: str | None = None  # the command that comes first where the disk is searched


def seen(home, notes=EIGHT):
    workspace, store = home.project("app", notes)
    home.run("scan")
    return workspace, store


def wipe(home):
    _, store = seen(home)
    for number in range(7):
        (store / f"n{number}.md").unlink()


def remove_the_store(home):
    _, store = seen(home)
    shutil.rmtree(store)


def clobber(home):
    _, store = seen(home)
    write(store, {"MEMORY.md": ""})


def gut(home):
    _, store = seen(home, {"steps.md": filler(30)})
    write(store, {"steps.md": "[rest unchanged]"})


def overflow(home):
    seen(home, EIGHT | {"MEMORY.md": EIGHT["MEMORY.md"] + filler(300)})


def take_a_credential_out(home):
    _, store = seen(home)
    write(store, {"n1.md": f"Deploy with {TOKEN}"})
    home.run("status")
    write(store, {"n1.md": "Deploy with the token in the vault"})


def move(home):
    workspace, _ = seen(home)
    workspace.rename(home.work / "shop")


def replace(home):
    move(home)
    home.workspace("app")


def replace_after_a_relink(home):
    move(home)
    home.run("relink", "~/w/app", "--yes")
    home.workspace("app")


def clone_in_a_deleted_projects_place(home):
    repository(home.workspace("app"), "https://example.com/acme/app.git")
    workspace, _ = seen(home)
    shutil.rmtree(workspace)
    repository(home.workspace("app"), "https://example.com/globex/blog.git")


def delete_beside_a_namesake(home):
    """Two clients each have a folder called web, and one of them is deleted."""
    for client in ("acme", "globex"):
        repository(home.workspace(f"{client}/web"), f"https://example.com/{client}/web.git")
    home.store("acme/web", EIGHT)
    home.run("scan")
    shutil.rmtree(home.work / "acme/web")


def move_before_the_first_scan(home):
    first_day.lost(home, "app")
    first_day.folder(home, "shop")


def unplug(home):
    home.store("/mnt/usb/app", EIGHT)


def share(home):
    home.project("项目/前端", EIGHT)
    home.workspace("项目/后端")
    home.transcript("项目/后端")


def work_in_a_container(home):
    home.project("shop")
    home.store("/workspaces/shop", EIGHT)


def name_the_remote(home):
    home.store("app", {"MEMORY.md": "The remote is git@example.com:acme/till.git\n"})
    repository(home.workspace("shop"), "git@example.com:acme/till.git")


def clone_twice(home):
    for name in ("old", "app"):
        workspace, store = home.project(name)
        repository(workspace, "git@example.com:acme/app.git")
        age_the_notes(store, 2 if name == "old" else 1)


WITH_A_CHOICE = ["relink ~/w/app", "resolve ~/w/app --at ~/w/app"]
TROUBLES = {
    "wiped": Trouble("lost-notes", wipe, ["restore ~/w/app"], notice="loss", is_urgent=True),
    "store removed": Trouble(
        "lost-notes", remove_the_store, ["restore ~/w/app"], notice="loss", is_urgent=True
    ),
    "clobbered": Trouble(
        "clobbered", clobber, ["check --fix ~/w/app"], notice="clobber", is_urgent=True
    ),
    "gutted": Trouble(
        "gutted", gut, ["restore ~/w/app steps.md --version v2"], notice="gutted", is_urgent=True
    ),
    "overflow": Trouble("overflow", overflow, ["check --fix ~/w/app"], notice="overflow"),
    "kept secret": Trouble(
        "kept-secret", take_a_credential_out, ["forget ~/w/app n1.md"], notice="secret"
    ),
    "moved": Trouble(
        "moved", move, ["relink ~/w/app"], session="shop", notice="orphaned", is_urgent=True
    ),
    "replaced": Trouble("replaced", replace, WITH_A_CHOICE, is_urgent=True),
    "replaced later": Trouble("replaced", replace_after_a_relink, WITH_A_CHOICE, is_urgent=True),
    "path reused": Trouble("left-notes", clone_in_a_deleted_projects_place, WITH_A_CHOICE),
    "deleted": Trouble(
        "orphaned",
        delete_beside_a_namesake,
        ["pin ~/w/acme/web", "cleanup ~/w/acme/web"],
        store="acme/web",
        session=None,
        notice="orphaned",
    ),
    "moved unseen": Trouble(
        "orphaned",
        move_before_the_first_scan,
        ["pin ~/w/app"],
        session=None,
        notice="orphaned",
        guessed="relink ~/w/app --to ~/w/shop",
    ),
    "remote in the notes": Trouble(
        "orphaned",
        name_the_remote,
        ["pin ~/w/app"],
        session=None,
        notice="orphaned",
        guessed="relink ~/w/app --to ~/w/shop",
    ),
    "dev container": Trouble(
        "unresolved",
        work_in_a_container,
        ["pin /workspaces/shop", "resolve /workspaces/shop --at ~/w/shop"],
        store="/workspaces/shop",
        session=None,
    ),
    "two clones": Trouble("separate-clones", clone_twice, ["relink ~/w/old --to ~/w/app"]),
    "unplugged": Trouble(
        "unresolved",
        unplug,
        ["pin /mnt/usb/app", "resolve /mnt/usb/app --gone"],
        store="/mnt/usb/app",
        session=None,
    ),
    "shared": Trouble(
        "shared-store",
        share,
        ["relink ~/'w/项目/前端' --separate"],
        store="项目/后端",
        session="项目/后端",
    ),
}


class Chore(NamedTuple):
    """A trouble whose command only shows it, since the person has to do the rest."""

    set_up: Callable
    command: str
    shows: str  # in that command's output
    finish: Callable


def write_a_credential(home):
    _, store = seen(home)
    write(store, {"n1.md": f"Deploy with {TOKEN}"})


def link_to_nothing(home):
    seen(home, EIGHT | {"MEMORY.md": EIGHT["MEMORY.md"] + "- [Gone](gone.md)\n"})


def use_old_notes(home):
    _, store = home.project("app", EIGHT)
    age_the_notes(store, 40)


def writing(name):
    return lambda home: write(home.folder_of("app"), {name: "A new fact.\n"})


CHORES = {
    "secret": Chore(write_a_credential, "check ~/w/app", "n1.md", writing("n1.md")),
    "findings": Chore(link_to_nothing, "check ~/w/app", "gone.md", writing("gone.md")),
    "stale-in-use": Chore(use_old_notes, "note list ~/w/app", "n1.md", writing("n1.md")),
}


def interrupt_a_relink(home):
    move(home)
    kill(home, 2, "relink", "~/w/app")


def lose_a_transcript(home):
    home.configure('[sessions]\nkeep = "90d"')
    home.project("shop")
    transcript = past.claude(home, "earlier", past.DECISION)
    home.run("scan")
    transcript.unlink()
    home.run("scan")


def exclude_what_was_copied(home):
    seen(home)
    home.configure('exclude = ["~/w/app"]')


TROUBLES_OF_THE_HOME = {
    "interrupted": interrupt_a_relink,
    "set-aside": lose_a_transcript,
    "excluded-copies": exclude_what_was_copied,
}

# The kinds that fit none of these tables, each with the file that tests it.
TESTED_APART = {
    "expiring": "attention/test_expiring.py",
    "fixable": "attention/test_concerns.py",
    "removed": "attention/test_concerns.py",
    "unreviewed": "attention/test_concerns.py",
    "failing-channel": "attention/test_concerns.py",
    "recovery": "attention/test_concerns.py",
    "mirror-conflict": "attention/test_mirror_concerns.py",
    "mirror-failing": "attention/test_mirror_concerns.py",
    "mirror-held": "attention/test_mirror_concerns.py",
    "mirror-unpaired": "attention/test_mirror_concerns.py",
    "mirror-split": "attention/test_mirror_concerns.py",
    "exclude-misses": "exclusion/test_what_is_excluded.py",
    "daemon": "daemon/test_faults.py",
    "unreadable-root": "daemon/test_faults.py",
}


def age_the_notes(store, days):
    moment = time.time() - days * DAY
    for note in store.iterdir():
        os.utime(note, (moment, moment))
