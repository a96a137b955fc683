import pytest

from ccmemd.cli.app import command_tree


def parsed(name, *arguments):
    tree = command_tree()
    command = tree.get_command(tree.context_class(tree), name)
    values = command.make_context(name, list(arguments)).params
    return {key: list(value) if type(value) is tuple else value for key, value in values.items()}


@pytest.mark.parametrize(
    ("line", "wanted"),
    [
        ("search release -n5", {"words": ["release"], "limit": 5}),
        ("search -n=5 -nix-x -name", {"words": ["-nix-x", "-name"], "limit": 5}),
        ("search -- -n5", {"words": ["-n5"], "limit": 20}),
        ("export -oFILE", {"target": "FILE"}),
        ("export -omy-backup", {"target": "my-backup"}),
        ("export -o/tmp/x -opt-app", {"target": "/tmp/x", "stores": ["-opt-app"]}),
        ("export -opt-gone -oa.zip", {"target": "a.zip", "stores": ["-opt-gone"]}),
        ("export -opt-gone -o a.zip", {"target": "a.zip", "stores": ["-opt-gone"]}),
        ("export -yo a.zip -home-ada", {"target": "a.zip", "yes": True, "stores": ["-home-ada"]}),
        ("export -yoa.zip", {"target": "a.zip", "yes": True}),
        ("report -opt", {"store": "-opt", "file": None}),
        ("report -opt-gone -omy-report.md", {"store": "-opt-gone", "file": "my-report.md"}),
        ("report --format MD", {"chosen": "markdown"}),
        ("report --format htm", {"chosen": "html"}),
        ("report --format=txt", {"chosen": "text"}),
        ("log -foo-bar -ff", {"store": "-foo-bar", "follow": True}),
    ],
)
def test_attached_values_and_bundled_flags_are_told_from_store_names(home, line, wanted):
    home.store("/opt/app")
    values = parsed(*line.split())
    assert {name: values[name] for name in wanted} == wanted
