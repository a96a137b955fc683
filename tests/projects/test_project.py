"""Each store has one state, and every surface counts the same stores and notes."""

import shutil

from ccmemd.index.read import Reader
from ccmemd.projects.project import Projects, ProjectState


def test_each_project_has_one_state_and_a_relinked_store_counts_no_longer(home):
    for name in ("used", "gone", "kept", "moved", "done", "taken", "wiped", "项目/前端"):
        home.project(name)
    home.workspace("项目/后端")
    home.transcript("项目/后端")
    home.run("scan")
    shutil.rmtree(home.work / "gone")
    shutil.rmtree(home.folder_of("wiped"))
    for name in ("kept", "moved", "done", "taken"):
        (home.work / name).rename(home.work / f"{name}2")
    home.workspace("taken")
    home.run("pin", home.work / "kept")
    home.run("relink", home.work / "done", "--yes")
    listed = home.json("note", "list", "--all")

    with Reader(str(home.index)) as reader:
        projects = Projects(reader)
        states = {p.label.replace("~/w/", ""): p.state for p in projects}
        (old,) = projects.relinked

        assert states == {
            "used": ProjectState.IN_USE,
            "gone": ProjectState.ORPHANED,
            "kept": ProjectState.PINNED,
            "moved": ProjectState.MOVED,
            "done2": ProjectState.IN_USE,
            "taken": ProjectState.REPLACED,
            "项目/前端 and 项目/后端": ProjectState.UNRESOLVED,
        }
        assert projects.of(old).earlier == (old,)
        assert projects.of(old).store.path == str(home.work / "done2")
        assert [p.store.path for p in projects.removed] == [str(home.work / "wiped")]
        assert sum(map(projects.notes_in, projects.counted)) == len(listed) == 7
