"""Which of a repository's tracked files are read, and what for."""

import fnmatch
import re

from ..claude import credential_names
from ..claude.files import is_never_opened
from .cited import Cited

# Files that define functions, classes and constants.
_SOURCE = [
    *("py", "pyi", "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte"),
    *("astro", "go", "rs", "rb", "rake", "php", "java", "kt", "kts", "scala", "groovy", "cs"),
    *("fs", "swift", "m", "mm", "c", "h", "cc", "cpp", "cxx", "hpp", "hh", "ino", "dart", "ex"),
    *("exs", "lua", "gd", "zig", "nim", "jl", "r", "pl", "pm", "sh", "bash", "zsh", "ps1"),
    *("psm1", "sol"),
]
# Files in which a name may live on. Docs are not among them.
_OTHER_CODE = [
    *("json", "jsonc", "yaml", "yml", "toml", "xml", "ini", "cfg", "sql", "prisma", "proto"),
    *("graphql", "gql", "html", "htm", "css", "scss", "erb", "haml", "heex", "jinja", "j2"),
    *("twig", "hbs", "ejs", "razor", "cshtml", "xaml", "gradle", "cmake", "tf", "nix", "hs"),
    *("ml", "clj", "erl", "elm", "vb", "bat", "glsl", "wgsl", "hlsl", "shader", "ipynb"),
    *("pyx", "pxd", "pyw", "cu", "cuh", "hxx", "inl", "inc", "ipp", "tpp", "s", "asm", "metal"),
    *("bzl", "bazel", "sbt", "cljs", "cljc", "hrl", "mli", "fsx", "coffee", "fish", "bats", "cmd"),
    *("sass", "less", "liquid", "njk", "pug", "tmpl", "phtml", "gemspec", "thrift", "el", "vim"),
]
_COMMAND_FILES = {
    Cited.MAKE_TARGET: ("makefile", "gnumakefile", "makefile.*", "*.mk"),
    Cited.JUST_RECIPE: ("justfile", ".justfile", "*.just"),
    Cited.SCRIPT: ("package.json",),
}
_INCLUDED_BY_MAKE = (".inc", ".mak", ".make", ".makefile", ".rules")
# Source files in these are still read, since `secrets/` is a common name for a package.
_FOLDERS_OF_CREDENTIALS = credential_names.TOOL_FOLDERS + credential_names.OTHER_FOLDERS
_BUNDLES = ("*.min.js", "*.bundle.js", "*-lock.json", "*-lock.yaml")
GENERATED = frozenset(["node_modules", "dist", "build", "target", "out", "tmp", ".venv", ".git"])
_NOTE_FOLDERS = ("/.claude/memory/", "/.claude/agent-memory")
_DOC_FOLDERS = frozenset(["doc", "docs", ".claude"])
_TEST_FOLDERS = frozenset(["test", "tests", "__tests__", "testdata", "fixtures", "examples"])
_COMMON_NAMES = frozenset(
    {
        *("readme.md", "claude.md", "agents.md", "memory.md", "skill.md", "settings.json"),
        *("settings.local.json", "package.json", "config.json", "config.toml", "config.yaml"),
        *("config.yml", "yarn.lock", ".gitkeep", ".ds_store", "node.js", "next.js"),
    }
)
_OTHERS_CODE = ("node_modules", "vendor", "third_party", "site-packages", "Pods", "dist", ".next")


def _any_of(patterns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, patterns)))


_IS_COMMAND_FILE = {kind: _any_of(names) for kind, names in _COMMAND_FILES.items()}
_IS_BUNDLE = _any_of(_BUNDLES)
_SOURCE_ENDINGS = frozenset(_SOURCE)

# As pathspecs, so that git itself opens nothing else. Their only wildcard is `*`.
_WITHOUT_THEIR_NAMES = [
    f":(exclude,icase,glob)**/{name}" for name in (*credential_names.FILES, ".env*/**")
]
WITHOUT_CREDENTIALS = [
    *_WITHOUT_THEIR_NAMES,
    *(f":(exclude,icase,glob)**/{folder}/**" for folder in _FOLDERS_OF_CREDENTIALS),
]
FILES_THAT_DEFINE = [
    *(f":(icase)*.{ending}" for ending in _SOURCE),
    *(f":(icase,glob)**/{name}" for names in _COMMAND_FILES.values() for name in names),
    *(f":(exclude,glob)**/{folder}/**" for folder in _OTHERS_CODE),
    *(f":(exclude){name}" for name in _BUNDLES),
    *_WITHOUT_THEIR_NAMES,
]


def files_that_define_among(paths: str) -> list[str]:
    """`FILES_THAT_DEFINE`, less the pathspecs that cannot match any path in this listing.

    Git tries each pathspec on each entry of a folder, which can take as long as the diffs.
    """
    paths = paths.lower()

    def may_match(pathspec: str) -> bool:
        pattern = pathspec.partition(")")[2].lower()
        return all(piece in paths for piece in re.split(r"[*/]", pattern))

    # With nothing but exclusions, git would read all other files.
    first, *others = FILES_THAT_DEFINE
    return [first, *filter(may_match, others)]


def may_be_called_lost(cited: str, path: str) -> bool:
    """Whether a note that cites a removed path like this is likely to be wrong by its removal."""
    folders, _, name = path.lower().rpartition("/")
    if not GENERATED.isdisjoint(path.split("/")) or _IS_BUNDLE.match(name) or is_never_opened(name):
        return False
    if any(
        folder in f"/{path}" for folder in _NOTE_FOLDERS
    ):  # links between notes are no citations
        return False
    if "/" in cited:
        return True
    # A bare name may mean any tool's file, or the data of which a test once had a copy.
    is_test_data = kind_defined_in(path) is None and not _TEST_FOLDERS.isdisjoint(
        folders.split("/")
    )
    return name not in _COMMON_NAMES and not is_test_data


def kind_defined_in(path: str) -> Cited | None:
    """The kind of thing that a file defines, if any."""
    name = path.rpartition("/")[2].lower()
    if name.rpartition(".")[2] in _SOURCE_ENDINGS:
        return Cited.NAME
    return next((kind for kind, names in _IS_COMMAND_FILE.items() if names.match(name)), None)


def _is_never_read(path: str) -> bool:
    """Whether a file may hold credentials, or is a bundle."""
    *folders, name = path.lower().split("/")
    if _IS_BUNDLE.match(name) or is_never_opened(path):
        return True
    if any(folder.startswith(".env") for folder in folders):
        return True
    is_among_credentials = any(folder in _FOLDERS_OF_CREDENTIALS for folder in folders)
    return is_among_credentials and kind_defined_in(path) is None


def is_unread_source(path: str) -> bool:
    """Whether it is code that is named like credentials, as `secrets.py` is."""
    is_bundle = any(fnmatch.fnmatchcase(path.lower(), pattern) for pattern in _BUNDLES)
    return kind_defined_in(path) is not None and _is_never_read(path) and not is_bundle


def may_keep_alive(path: str, kind: Cited, is_executable: bool) -> bool:
    """Whether a file is one to search for a thing of this kind."""
    *folders, name = path.lower().split("/")
    if _is_never_read(path):
        return False
    defined_kind = kind_defined_in(path)
    if kind is Cited.MAKE_TARGET and name.endswith(_INCLUDED_BY_MAKE):
        return True
    if kind is not Cited.NAME:
        return defined_kind is kind
    if is_executable and "." not in name:  # a script
        return True
    is_other_code = name.rpartition(".")[2] in _OTHER_CODE or name.startswith("dockerfile")
    return defined_kind is not None or (is_other_code and _DOC_FOLDERS.isdisjoint(folders))
