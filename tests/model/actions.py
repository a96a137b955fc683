"""What people and sessions do in the model's world. Each action takes the world and a computer."""

import shutil

from .world import project_of, sentences_in


def _any_folder(world, computer):
    return world.chance.choice(sorted(computer.projects))


def _own_note(world, computer, folder):
    """A session leaves alone the notes that an earlier project left in its store."""
    own = [
        file
        for file, text in sorted(computer.notes(folder).items())
        if file != "MEMORY.md"
        and {project_of(sentence) for sentence in sentences_in(text)} == {computer.projects[folder]}
    ]
    return world.chance.choice(own) if own else None


def _save(world, computer, folder, notes):
    computer.home.store(folder, notes)
    world.scan(computer)


def _with_entry(computer, folder, file, hint):
    index = computer.notes(folder).get("MEMORY.md", "")
    return f"{index}- [{file.removesuffix('.md')}]({file}) — {hint}\n"


def write_note(world, computer, folder=None):
    folder = folder or _any_folder(world, computer)
    project = computer.projects[folder]
    # Every project has a note of this name sooner or later, on both computers.
    file = world.chance.choice(["testing.md", f"topic-{next(world.numbers)}.md"])
    if file in computer.notes(folder):
        file = f"topic-{next(world.numbers)}.md"
    text = "".join(f"{world.new_sentence(project)}\n\n" for _ in range(3))
    index = _with_entry(computer, folder, file, world.new_sentence(project))
    world.tell(computer, f"write {file} in {folder} ({project})")
    _save(world, computer, folder, {file: text, "MEMORY.md": index})


def edit_note(world, computer):
    folder = _any_folder(world, computer)
    if not (file := _own_note(world, computer, folder)):
        return
    text = computer.notes(folder)[file]
    new = world.new_sentence(computer.projects[folder])
    if world.chance.random() < 0.5:
        old = world.chance.choice(sorted(sentences_in(text)))
        world.taken_out.add(old)
        text = text.replace(old, new)
    else:
        text += f"{new}\n\n"
    world.tell(computer, f"edit {file} in {folder}: {new}")
    _save(world, computer, folder, {file: text})


def rename_note(world, computer):
    folder = _any_folder(world, computer)
    if not (file := _own_note(world, computer, folder)):
        return
    new_name = f"renamed-{next(world.numbers)}.md"
    index = computer.notes(folder).get("MEMORY.md", "").replace(f"({file})", f"({new_name})")
    store = computer.home.folder_of(folder)
    (store / file).rename(store / new_name)
    world.tell(computer, f"rename {file} to {new_name} in {folder}")
    _save(world, computer, folder, {"MEMORY.md": index})


def delete_note(world, computer):
    """Half the time the note's entry stays behind, for `check --fix` to find."""
    folder = _any_folder(world, computer)
    if not (file := _own_note(world, computer, folder)):
        return
    notes = computer.notes(folder)
    lines = notes.get("MEMORY.md", "").splitlines(keepends=True)
    entries = [line for line in lines if f"({file})" in line]
    world.taken_out |= sentences_in(notes[file], *entries)
    if world.chance.random() < 0.5:
        lines = [line for line in lines if line not in entries]
    (computer.home.folder_of(folder) / file).unlink()
    world.tell(computer, f"delete {file} in {folder}")
    _save(world, computer, folder, {"MEMORY.md": "".join(lines)})


def write_password(world, computer):
    folder = _any_folder(world, computer)
    number = next(world.numbers)
    password = f"Tq7#vLm{number}-Rz9"
    world.passwords[password] = computer
    world.tell(computer, f"write a password into access-{number}.md in {folder}")
    _save(world, computer, folder, {f"access-{number}.md": f"The NAS password is {password}\n"})


def forget_password(world, computer):
    for password, where in world.passwords.items():
        if where is computer and password not in world.forgotten:
            for note in computer.home.root.rglob("*.md"):
                if password in note.read_text():
                    note.unlink()
            world.run(computer, "forget", "--text", password, "--yes")
            world.forgotten.add(password)
            return


def _rename_folder(world, computer, old, new):
    (computer.home.work / old).rename(computer.home.work / new)
    computer.projects[new] = computer.projects.pop(old)
    world.tell(computer, f"mv {old} {new} ({computer.projects[new]})")


def _free_folder(world, computer):
    if computer.vacated and world.chance.random() < 0.6:
        return computer.vacated.pop(world.chance.randrange(len(computer.vacated)))
    return f"src/place{next(world.numbers)}"


def move_project(world, computer):
    old = _any_folder(world, computer)
    _rename_folder(world, computer, old, _free_folder(world, computer))
    computer.vacated.append(old)
    if world.chance.random() < 0.5:
        world.scan(computer)


def swap_projects(world, computer):
    first, second = world.chance.sample(sorted(computer.projects), 2)
    for old, new in ((first, "aside"), (second, first), ("aside", second)):
        _rename_folder(world, computer, old, new)
    if world.chance.random() < 0.5:
        world.scan(computer)


def clone_a_stranger(world, computer, folder=None):
    """It comes from the same starter commit as two other projects."""
    folder = folder or _free_folder(world, computer)
    project = f"stranger{next(world.numbers)}"
    world.clone(computer, folder, project, world.starter)
    world.tell(computer, f"clone {project} at {folder}")
    write_note(world, computer, folder)


def delete_project(world, computer):
    """Its store stays. Half the time a stranger takes its path at once."""
    if len(computer.projects) <= 2:
        return
    folder = _any_folder(world, computer)
    shutil.rmtree(computer.home.work / folder)
    project = computer.projects.pop(folder)
    # What has not been sent by now may never be.
    sent = sentences_in(*world.mirrored_text().values())
    world.taken_out |= (world.written[project] & computer.seen) - sent
    computer.deleted.add(project)
    world.tell(computer, f"rm -r {folder} ({project})")
    if world.chance.random() < 0.5:
        world.scan(computer)
    if world.chance.random() < 0.5:
        clone_a_stranger(world, computer, folder)
    else:
        computer.vacated.append(folder)


def relink(world, computer):
    world.run(computer, "relink", "--all", "--yes")


def set_left_overs_aside(world, computer):
    """A store keeps a deleted project's notes until someone names it."""
    strays = computer.strays()
    folders = {folder for folder, one in strays if project_of(one) in computer.deleted}
    for folder in sorted(folders):
        world.run(computer, "relink", computer.home.work / folder, "--yes")


def fix(world, computer):
    world.run(computer, "check", "--fix", "--yes", code=None)


def undo(world, computer):
    world.run(computer, "undo", "--yes", code=None)


def mirror(world, computer):
    world.run(computer, "mirror", "run")


def carry_a_bundle(world, computer):
    bundle = world.base / f"bundle-{next(world.numbers)}.zip"
    result = world.run(computer, "export", "-o", bundle, "--yes", code=None)
    if result.returncode:  # every store may be waiting for its relink
        assert "there are no notes to export" in result.stderr
        return
    world.run(world.other(computer), "import", bundle, "--yes", code=None)


def start_session(world, computer):
    world.start_session(computer, _any_folder(world, computer))


def move_and_go_on_working(world, computer):
    old = _any_folder(world, computer)
    new = _free_folder(world, computer)
    _rename_folder(world, computer, old, new)
    computer.vacated.append(old)
    world.start_session(computer, new)
    write_note(world, computer, new)


def leave_the_mirror(world, computer):
    folder = _any_folder(world, computer)
    world.run(computer, "mirror", "remove", computer.home.work / folder, "--yes", code=None)
    computer.has_left_the_mirror = True


def rejoin_the_mirror(world, computer):
    """Each project is named, since a folder's store may have been another's when it left."""
    if computer.has_left_the_mirror:
        for folder in sorted(computer.projects):
            world.run(computer, "mirror", "add", computer.home.work / folder, "--yes")


def exclude_for_a_while(world, computer):
    """What is written meanwhile is neither copied nor sent, even if the project moves."""
    folder = _any_folder(world, computer)
    project = computer.projects[folder]
    known = set(world.written[project])
    world.tell(computer, f"exclude {folder}")
    computer.configure(exclude=[folder])
    write_note(world, computer, folder)
    if world.chance.random() < 0.5:
        new = _free_folder(world, computer)
        _rename_folder(world, computer, folder, new)
        computer.vacated.append(folder)
        world.start_session(computer, new)
        write_note(world, computer, new)
    mirror(world, computer)
    copied = sentences_in(computer.restorable_text(), *world.mirrored_text().values())
    assert copied & (world.written[project] - known) == set()
    world.tell(computer, "exclude nothing")
    computer.configure()
    world.scan(computer)


WEIGHTS = {
    write_note: 4,
    edit_note: 4,
    rename_note: 1,
    delete_note: 1,
    write_password: 1,
    forget_password: 1,
    move_project: 2,
    swap_projects: 1,
    clone_a_stranger: 1,
    delete_project: 1,
    relink: 3,
    fix: 1,
    undo: 2,
    mirror: 5,
    carry_a_bundle: 1,
}
# Folders change places, and relinks are made and undone, far more often than in life.
RESTLESS_WEIGHTS = WEIGHTS | {
    write_note: 3,
    rename_note: 2,
    write_password: 0,
    forget_password: 0,
    move_project: 3,
    swap_projects: 3,
    relink: 5,
    undo: 5,
}
# The life of someone who has run `setup`.
SET_UP_WEIGHTS = WEIGHTS | {
    start_session: 4,
    move_and_go_on_working: 2,
    leave_the_mirror: 1,
    exclude_for_a_while: 1,
    relink: 1,
}
