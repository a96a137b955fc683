"""The manual keeps up with the product."""

import re
import tomllib

import pytest
from markdown_it import MarkdownIt

from ccmemd import config
from ccmemd.attention.gathering import every_finder
from ccmemd.checks.running import every_check
from ccmemd.cli.app import COMMANDS
from tests.support.home import CHECKOUT
from tests.support.reference import reference
from tests.support.scanning import scan

PAGES = [CHECKOUT / "README.md", CHECKOUT / "CHANGELOG.md", *sorted(CHECKOUT.glob("docs/**/*.md"))]


def page(name):
    return (CHECKOUT / name).read_text("utf-8")


def test_the_command_reference_has_not_drifted():
    assert page("docs/reference/commands.md") == reference(), "run `make reference`"


def test_every_config_key_is_documented():
    keys = page("docs/reference/config.md").partition("## Keys")[2].partition("\n## ")[0]
    assert set(re.findall(r"(?m)^\| `(\S+)` \|", keys)) == set(config.KEYS)


def test_every_view_is_documented_with_its_columns(home):
    scan()
    views = [row["name"] for row in home.sql("SELECT name FROM sqlite_master WHERE type = 'view'")]
    columns = {v: ", ".join(c["name"] for c in home.sql(f"PRAGMA table_info({v})")) for v in views}
    documented = re.findall(
        r"(?m)^\| `(v_\w+)` \|.*\| `(.*)` \|$", page("docs/reference/scripting.md")
    )
    assert dict(documented) == columns


def test_every_check_is_documented():
    text = page("docs/reference/checks.md")
    assert [check.code for check in every_check() if f"`{check.code}`" not in text] == []


def test_every_kind_of_concern_is_documented():
    text = page("docs/reference/scripting.md").partition("### Concerns")[2].partition("\n#")[0]
    kinds = {kind for finder in every_finder() for kind in finder.kinds}
    assert [kind.name for kind in kinds if f"`{kind.name}`" not in text] == []


def test_the_readme_links_to_every_page():
    names = [file.relative_to(CHECKOUT) for file in PAGES[1:]]
    assert [name for name in names if f"({name})" not in page("README.md")] == []


def test_the_architecture_lists_the_layers_that_the_contract_holds():
    [contract, *_] = tomllib.loads(page("pyproject.toml"))["tool"]["importlinter"]["contracts"]
    rows = re.findall(
        r"(?m)^\| (`.*?) \|",
        page("docs/architecture.md").partition("## Layout")[2].partition("\n#")[0],
    )
    layers = [" | ".join(re.findall(r"`(\w+)", part)) for row in rows for part in row.split("then")]
    assert layers == contract["layers"]


@pytest.mark.parametrize("file", PAGES, ids=lambda file: file.name)
def test_links_lead_somewhere_and_commands_exist(file):
    text = file.read_text("utf-8")
    html = MarkdownIt().render(text)
    for target, anchor in re.findall(r'(?:href|src)="(?!https?:)([^"#]*)#?([^"]*)"', html):
        linked = file.parent / target if target else file
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text("utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
    named = set(re.findall(r"(?:`|\n\$ )ccmemd ([a-z][a-z-]*)", text))
    assert named <= {name for group in COMMANDS.values() for name in group}
