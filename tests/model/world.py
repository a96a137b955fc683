"""Two homes that share a mirror, and a model of what their projects should know.

Each sentence names its project, so one that strays is recognised wherever it turns up.
"""

import itertools
import json
import random
import re
import zlib
from collections import defaultdict

from tests.mirror.conftest import git
from tests.support.home import Home
from tests.support.hook import Session

# The first two come from one starter commit, and their folders have the same name.
REMOTES = {"acme": "acme/website", "globex": "globex/website", "shop": "acme/shop"}
FOLDERS = {"acme": "a/website", "globex": "g/website", "shop": "src/shop"}
SENTENCE = re.compile(r"Fact \d+ of [a-z0-9]+\.")


def sentences_in(*texts):
    return set(SENTENCE.findall("\n".join(texts)))


def project_of(sentence):
    return sentence.split()[-1].rstrip(".")


class Computer:
    """A home, and the project that stands in each of its folders."""

    def __init__(self, home):
        self.home = home
        self.name = home.path.name
        self.projects = {}  # by folder, below ~/w
        self.vacated = []
        self.deleted = set()  # projects
        self.seen = set()
        self.has_left_the_mirror = False

    def configure(self, *, exclude=()):
        """With the automatic relinks that `setup` switches on."""
        folders = [str(self.home.work / folder) for folder in exclude]
        self.home.configure(f"exclude = {json.dumps(folders)}\n[relink]\nauto = true\n")

    def notes(self, folder):
        store = self.home.folder_of(folder)
        return {str(file.relative_to(store)): file.read_text() for file in store.rglob("*.md")}

    def loaded_sentences(self):
        """By folder, what a session that starts there can read."""
        return {folder: sentences_in(*self.notes(folder).values()) for folder in self.projects}

    def strays(self):
        return {
            (folder, sentence)
            for folder, sentences in self.loaded_sentences().items()
            for sentence in sentences
            if project_of(sentence) != self.projects[folder]
        }

    def restorable_text(self):
        query = "SELECT data FROM contents WHERE digest IN (SELECT digest FROM v_events)"
        return "\n".join(zlib.decompress(row["data"]).decode() for row in self.home.sql(query))

    def all_bytes(self):
        """Everything in Claude Code's folder and in ccmemd's, with kept content unpacked."""
        files = [*self.home.root.rglob("*"), *self.home.data.rglob("*")]
        plain = [file.read_bytes() for file in files if file.is_file()]
        kept = [zlib.decompress(row["data"]) for row in self.home.sql("SELECT data FROM contents")]
        return b"\n".join(plain + kept)


class World:
    def __init__(self, home, seed):
        self.chance = random.Random(seed)
        self.numbers = itertools.count(1)
        self.base = home.path.parent
        self.computers = [Computer(home), Computer(Home(self.base / "bob"))]
        self.story = []
        self.written = defaultdict(set)  # by project
        self.taken_out = set()
        self.passwords = {}  # each with the computer on which it was written
        self.forgotten = set()
        self.repository = self.base / "memory.git"
        git(self.base, "init", "--bare", "-b", "trunk", self.repository)
        self.starter = self._new_repository("starter")
        origins = {"acme": self.starter, "globex": self.starter}
        origins["shop"] = self._new_repository("shop")
        for computer in self.computers:
            for project, origin in origins.items():
                self.clone(computer, FOLDERS[project], project, origin)

    def _new_repository(self, name):
        git(self.base, "init", "-b", "main", name)
        git(self.base / name, "commit", "--allow-empty", "-m", name)
        return self.base / name

    def clone(self, computer, folder, project, origin):
        workspace = computer.home.work / folder
        git(self.base, "clone", origin, workspace)
        remote = f"git@example.com:{REMOTES.get(project, f'other/{project}')}.git"
        git(workspace, "remote", "set-url", "origin", remote)
        computer.projects[folder] = project

    def other(self, computer):
        return next(one for one in self.computers if one is not computer)

    def tell(self, computer, what):
        self.story.append(f"{computer.name}: {what}")

    def run(self, computer, *arguments, code=0):
        """Run a command, and insist that it brings no sentence into another project."""
        self.tell(computer, " ".join(["ccmemd", *map(str, arguments)]))
        before = computer.strays()
        result = computer.home.run(*arguments, code=code)
        # Undoing a relink puts notes back where they were, whoever stands there now.
        if arguments[0] != "undo":
            assert computer.strays() - before == set(), result.stdout
        return result

    def start_session(self, computer, folder):
        """Run the hook, which may relink unasked, on the same terms as a command."""
        self.tell(computer, f"start a session in {folder}")
        before = computer.strays()
        said = Session(computer.home, computer.home.work / folder).start()
        assert computer.strays() - before == set(), said

    def scan(self, computer):
        self.run(computer, "scan")
        computer.seen.update(*computer.loaded_sentences().values())

    def new_sentence(self, project):
        sentence = f"Fact {next(self.numbers)} of {project}."
        self.written[project].add(sentence)
        return sentence

    def mirrored_text(self):
        """By folder of the repository, every text that it has ever held."""
        folders = git(self.repository, "log", "--all", "--format=", "--name-only").split()
        names = {file.split("/")[1] for file in folders if file.startswith("stores/")}
        history = ("log", "--all", "--format=", "--patch", "--")
        return {name: git(self.repository, *history, f"stores/{name}") for name in names}

    def conflict_text(self):
        files = git(self.repository, "ls-tree", "-r", "--name-only", "HEAD").splitlines()
        losers = [file for file in files if "/conflicts/" in file]
        return "\n".join(git(self.repository, "show", f"HEAD:{file}") for file in losers)
