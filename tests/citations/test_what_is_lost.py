"""A citation is stale if the repository once defined the thing, and has it no longer."""

import json
import time

import pytest

from tests.checks.support import write
from tests.support.stores import git

from .support import commit, lost, project, stale

pytestmark = pytest.mark.slow
BODY = "".join(f"    step_{number}()\n" for number in range(8))


def package(**sections):
    return json.dumps(sections, indent=2)


def test_a_finding_says_when_it_went_in_which_commit_and_what_it_is_called_now(home):
    note = (
        "Parsing is in `src/parser.py`.\nCall `load_rows()` first.\nMind MAX_ROWS.\n"
        "Run `make seed`.\nThen `npm run e2e`.\nTools are in tools/.\nSee notes.txt.\n"
    )
    before = {
        "src/parser.py": f"def parse():\n{BODY}",
        "src/rows.py": f"MAX_ROWS = 5\n\n\n\ndef load_rows(file):\n{BODY}",
        "Makefile": "seed:\n\t./seed\n",
        "package.json": package(scripts={"e2e": "playwright test"}),
        "tools/a.sh": "echo a",
        "tools/b.sh": "echo b",
        "notes.txt": "Words",
    }
    workspace = project(home, note, before)
    assert stale() == []
    git(workspace, "mv", "src/parser.py", "src/reading.py")
    git(workspace, "mv", "tools", "bin")
    after = {
        "src/rows.py": f"\n\n\ndef read_rows(file):\n{BODY}",
        "Makefile": "all:\n\tcc\n",
        "package.json": package(scripts={"test:e2e": "playwright test"}),
        "notes.txt": None,
    }
    when = f"in {commit(workspace, after)}"
    when = f"on {time.strftime('%Y-%m-%d')} {when}"
    renamed = f"which was renamed {when} and is now"
    assert sorted((one.line, one.code, one.message) for one in stale()) == [
        (1, "stale-reference", f"It cites src/parser.py, {renamed} src/reading.py."),
        (2, "stale-name", f"It cites load_rows, {renamed} read_rows."),
        (3, "stale-name", f"It cites MAX_ROWS, which was removed from src/rows.py {when}."),
        (4, "stale-command", f"It cites the make target seed, which was removed {when}."),
        (5, "stale-command", f"It cites the package script e2e, {renamed} test:e2e."),
        (6, "stale-reference", f"It cites tools/, {renamed} bin."),
        (7, "stale-reference", f"It cites notes.txt, which was removed {when}."),
    ]
    assert all(one.remedy.sentence.startswith("Edit that line") for one in stale())


def test_renamings_are_followed_to_the_present_name_and_a_replacement_is_none(home):
    project(
        home,
        "`one.py`, `first_name`, `other_job`",
        {"one.py": BODY, "a.py": f"def first_name():\n{BODY}", "b.py": "def other_job():\n  a()\n"},
        {"one.py": None, "two.py": BODY, "a.py": f"def second_name():\n{BODY}"},
        {"two.py": None, "three.py": BODY, "a.py": f"def third_name():\n{BODY}"},
        {"b.py": "def unrelated():\n  b()\n"},
    )
    now = {one.cause.split()[0]: one.message.partition("is now ")[2] for one in stale()}
    assert now == {"one.py": "three.py.", "first_name": "third_name.", "other_job": ""}


DEFINITIONS = {
    "a.py": "class PyClass(Base):\n    async def py_method(self):\nPY_LIMIT: int = 3",
    "a.ts": "export const tsConstant = 1\nexport default async function tsFunction() {\n"
    "  private async tsMethod(a: string): Promise<void> {\n  tsPlain(a) {\ninterface TsShape {\n"
    "export type TsAlias = string\n  const tsArrow = async (a) => {",
    "a.go": "func (s *Server) GoMethod(a int) error {\ntype GoType struct {\nconst GoLimit = 3",
    "a.rs": "pub(crate) async fn rust_function<T>(a: T) {\npub const RUST_LIMIT: u8 = 3;",
    "A.java": "  public static List<String> javaMethod(int a) {\n"
    "  private static final int JAVA_LIMIT = 3;",
    "a.kt": "suspend fun String.kotlinFunction() {\ndata class KotlinClass private constructor(",
    "a.rb": "  def self.ruby_method\nmodule RubyModule",
    "a.c": "#define C_LIMIT 3\nstatic int c_function(int a)\n{",
    "a.sh": "shell_function() {\nSHELL_LIMIT=3",
    "a.php": "    public function phpMethod($a)",
    "saved on Windows.cs": "\ufeffpublic sealed class SharpClass\r\n{\r\n",
}
DEFINED = [
    *("PyClass", "py_method", "PY_LIMIT", "tsConstant", "tsFunction", "tsMethod", "tsPlain"),
    *("TsShape", "TsAlias", "tsArrow", "GoMethod", "GoType", "GoLimit", "rust_function"),
    *("RUST_LIMIT", "javaMethod", "JAVA_LIMIT", "kotlinFunction", "KotlinClass", "ruby_method"),
    *("RubyModule", "C_LIMIT", "c_function", "shell_function", "SHELL_LIMIT", "phpMethod"),
    *("SharpClass",),
]


def test_definitions_are_known_in_the_common_languages(home):
    project(home, ", ".join(DEFINED), DEFINITIONS, dict.fromkeys(DEFINITIONS))
    assert lost() == sorted(DEFINED)


def test_what_was_only_used_or_never_committed_is_not_lost(home):
    note = (
        "`useEffect`, `read_csv()`, `localValue`, `leftPad`, `vendoredThing`, `never_written`,\n"
        "branch feature/login, /etc/hosts, dist/app.js, src/never.py, `pnpm tslib`, `yarn add`"
    )
    files = {
        "a.js": "const leftPad = require('x')\nuseEffect(() => {\n  const localValue = 1\n})",
        "a.py": "from pandas import read_csv\nrows = read_csv(file)\n",
        "vendor/a.js": "function vendoredThing() {}",
        "dist/app.js": "",
        "package.json": package(scripts={"add": "x"}, dependencies={"tslib": "latest"}),
    }
    project(home, note, files, dict.fromkeys(files))
    assert lost() == []


def test_a_name_lives_on_in_code_but_not_in_docs_comments_or_longer_names(home):
    names = ["went_elsewhere", "now_imported", "in_docs", "in_comment", "in_longer"]
    after = {
        "a.py": "from lib import now_imported\nx = 1  # in_comment did this\nin_longer_name = 1\n",
        "b.py": "def went_elsewhere(): ...",
        "README.md": "Call in_docs().",
    }
    project(home, " ".join(names), {"a.py": "".join(f"def {n}(): ...\n" for n in names)}, after)
    assert lost() == ["in_comment", "in_docs", "in_longer"]


def test_commands_are_found_however_they_are_typed_but_not_in_prose(home):
    note = (
        "We make sure of it, and just check twice.\n"
        "Run make deploy, `make -C api ENV=x migrate`, `make test-unit` and `just fmt`.\n"
        "```sh\npnpm --filter web storybook\nyarn jest\n```\n"
    )
    before = {
        "Makefile": "sure:\ndeploy migrate: all\ntest-unit:\n",
        "justfile": "check:\n  a\nfmt *files:\n  b\n",
        "web/package.json": package(scripts={"storybook": "sb", "jest": "jest"}),
    }
    after = {
        "Makefile": "test-%:\n",
        "justfile": "",
        "web/package.json": package(devDependencies={"jest": "1"}),
    }
    project(home, note, before, after)
    assert lost() == ["deploy", "fmt", "migrate", "storybook"]


def test_a_line_that_says_it_is_gone_is_right_in_any_language(home):
    lines = [
        "`{}` was removed.",
        "~~{}~~",
        "`{}` was the slow part.",
        "删 {}，不留别名。",
        "There is no `{}` here.",
        "We do not use `{}`.",
        "Avoid {}.",
        "`{}` 已经没有了。",
        "`{}` wurde abgelöst.",
        "`{}` wurde entfernt.",
        "`{}` a été supprimée.",
        "Se eliminó `{}`.",
        "Функция `{}` удалена.",
        "{}已删除。",
        "{}は削除されました。",
        "{}는 삭제됨",
        "We had `{}`, which is no\n  longer needed.",
        "We have dropped these:\n- `{}`",
        "Call `{0}`.\n\nUpdate: `{0}` is gone.",
        "## Removed\n\n- `{}`",
    ]
    names = [f"job_{number}" for number in range(len(lines))]
    note = "\n\n".join(line.format(name) for line, name in zip(lines, names, strict=True))
    files = {"a.py": "".join(f"def {name}(): ...\n" for name in names)}
    project(home, note, files, {"a.py": None})
    assert lost() == []


def test_a_stale_line_is_found_in_any_language(home):
    note = (
        "入口在src/main.py里，先调用load_rows函数。\n\n設定はconf.tomlにあります。\n\n"
        "Вызывай `legacy_send` из `old/mail.py`.\n\nreadUser를 호출한다.\n\n"
        "Mit `make abbau` aufräumen."
    )
    files = {
        "src/main.py": "def load_rows(): ...\ndef readUser(): ...",
        "conf.toml": "",
        "old/mail.py": "def legacy_send(): ...",
        "Makefile": "abbau:",
    }
    project(home, note, files, dict.fromkeys(files))
    assert lost() == sorted(
        [
            *(
                "src/main.py",
                "load_rows",
                "conf.toml",
                "legacy_send",
                "old/mail.py",
                "readUser",
                "abbau",
            ),
        ]
    )


def test_a_line_with_the_new_name_or_the_commit_already_tells_of_the_change(home):
    workspace = project(home, "", {"a.py": f"def get_x():\n{BODY}", "b.py": "def put_x(): ..."})
    change = commit(workspace, {"a.py": f"def get_xs():\n{BODY}", "b.py": None})
    write(home.folder_of("app"), {"a.md": f"get_x → get_xs\n\nput_x: {change}"})
    assert lost() == []


def test_an_arrow_between_paths_and_another_project_s_bare_file_name_are_right(home):
    files = {"jobs/check.py": "a", "wrapper.sh": "b", "own.sh": "c"}
    note = "jobs/check.py → stage.py\n\nThe shop has its own wrapper.sh.\n\nOurs is own.sh."
    project(home, note, files, dict.fromkeys(files))
    assert lost() == ["own.sh"]


def test_a_file_that_only_left_git_or_that_any_tool_may_have_is_not_lost(home):
    files = dict.fromkeys(
        ["local.toml", "cache.db", "settings.json", "tests/words.dat", "a.md"], ""
    )
    workspace = project(home, "local.toml, cache.db, settings.json, words.dat, a.md", files)
    commit(workspace, dict.fromkeys(files) | {".gitignore": "*.db"})
    assert lost() == ["local.toml"]
    write(workspace, {"local.toml": "untracked"})
    assert lost() == []


def test_a_folder_is_lost_with_its_last_file_and_a_bare_name_with_its_last_bearer(home):
    files = {"api/jobs/a.py": "a", "api/jobs/b.py": "b", "web/a.py": "c", "e2e-kit/x.js": "d"}
    note = "`api/jobs`, a.py and `e2e-kit`"
    workspace = project(home, note, files, {"api/jobs/a.py": None})
    assert lost() == []
    commit(workspace, {"api": None, "web": None, "e2e-kit": None})
    assert lost() == ["a.py", "api/jobs", "e2e-kit"]


@pytest.mark.parametrize("place", ["credentials.py", "secrets/vault.py", "fast.pyx", "bin/tool"])
def test_a_definition_that_only_moved_is_not_lost(home, place):
    definition = "def get_token(): ...\n"
    before = {"a.py": definition, "b.py": "def other_job(): ...\n"}
    workspace = project(home, "`get_token` and `other_job`", before, {"b.py": ""})
    write(workspace, {place: definition})
    (workspace / place).chmod(0o755)
    commit(workspace, {"a.py": ""})
    assert lost() == ["other_job"]


def test_a_commit_that_writes_to_secrets_py_hides_no_command_and_no_renaming(home):
    before = {"a.py": f"def load_rows():\n{BODY}", "Makefile": "seed:\n"}
    after = {"a.py": f"def read_rows():\n{BODY}", "Makefile": "", "secrets.py": ""}
    project(home, "`load_rows` and `make seed`", before, after)
    assert lost() == ["load_rows", "seed"]


def test_the_names_in_generated_code_that_was_taken_out_of_git_are_not_lost(home):
    files = {"api_pb2.py": "class OrderRequest: ...\n", "mine.py": "MY_LIMIT = 1\n"}
    files["a.py"] = "def other_job(): ...\n"
    workspace = project(home, "OrderRequest, MY_LIMIT, other_job", files)
    commit(workspace, dict.fromkeys(files) | {".gitignore": "*_pb2.py\n"})
    write(workspace, {"mine.py": files["mine.py"]})
    assert lost() == ["other_job"]


def test_a_file_s_name_may_hold_spaces_or_chinese(home):
    files = {"docs/设计.md": "One", "plans/Next release.md": "Two"}
    project(home, "见 docs/设计.md。\n\n`plans/Next release.md`", files, dict.fromkeys(files))
    cited = [one.message.partition(",")[0] for one in stale()]
    assert cited == ["It cites docs/设计.md", "It cites plans/Next release.md"]


def test_a_command_lives_on_in_an_included_file_or_as_a_dependency(home):
    before = {"Makefile": "fmt:\nseed:\n", "package.json": package(scripts={"tsc": "tsc -b"})}
    after = {"Makefile": "include rules.inc\n", "rules.inc": "fmt:\n"}
    after["package.json"] = package(dependencies={"tsc": "1"})
    project(home, "`make fmt`, `make seed`, `pnpm tsc`", before, after)
    assert lost() == ["seed"]


@pytest.mark.parametrize(
    ("value", "before", "after", "is_lost"),
    [
        ("'redis://'", {}, {"api/sample.env": "QUEUE_URL="}, False),
        ("os.getenv('QUEUE_URL')", {".env.example": "QUEUE_URL="}, {}, False),
        ("os.getenv('QUEUE_URL')", {}, {}, True),
        ("'redis://'", {".env.example": "PORT="}, {}, True),
    ],
)
def test_a_constant_may_live_on_in_an_env_file_which_is_never_read(
    home, value, before, after, is_lost
):
    before = before | {"app.py": f"QUEUE_URL = {value}\n"}
    project(home, "Set QUEUE_URL.", before, after | {"app.py": "import os\n"})
    assert lost() == (["QUEUE_URL"] if is_lost else [])


def test_an_import_names_a_typescript_file_by_what_it_is_compiled_to(home):
    project(
        home,
        "Import from `./utils.js` and `./gone.js`.\nThe tasks are in src/tasks.js.",
        {"src/utils.js": BODY, "src/gone.js": "export {}", "src/tasks.js": "task()"},
        {"src/utils.js": None, "src/gone.js": None, "src/tasks.js": None}
        | {"src/utils.ts": "export const rewritten = 1", "src/tasks.ts": "task()"},
    )
    assert lost() == ["./gone.js", "src/tasks.js"]
