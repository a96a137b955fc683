import json

import pytest

from ccmemd.claude.files import read_regular


@pytest.mark.parametrize(
    "name", [".env", ".ENV.local", "prod.env", ".credentials.json", "auth.json", "a.pem", "id_rsa"]
)
def test_a_credentials_file_is_refused_by_whatever_way_it_is_reached(tmp_path, name):
    (tmp_path / name).write_text("secret")
    (tmp_path / "link").symlink_to(name)
    (tmp_path / "here").symlink_to(tmp_path)
    (tmp_path / "chain").symlink_to("here/link")
    for path, follow in ((name, False), (f"here/{name}", False), ("link", True), ("chain", True)):
        with pytest.raises(OSError, match="never opens"):
            read_regular(f"{tmp_path}/{path}", follow=follow)


def test_other_links_are_followed_unless_they_pass_through_an_env_file(tmp_path):
    (tmp_path / "real").write_text("text")
    for link, target in {"plain": "real", ".env": "real", "via": ".env", "loop": "loop"}.items():
        (tmp_path / link).symlink_to(target)
    assert read_regular(f"{tmp_path}/plain", follow=True) == b"text"
    for name, cause in (("via", "never opens"), ("loop", "Too many levels")):
        with pytest.raises(OSError, match=cause):
            read_regular(f"{tmp_path}/{name}", follow=True)


def test_settings_and_history_that_link_to_an_env_file_say_nothing(home):
    workspace, _ = home.project("app")
    record = {"autoMemoryEnabled": False, "project": str(home.work / "other"), "timestamp": 1e12}
    (workspace / ".env").write_text(json.dumps(record) + "\n")
    (workspace / ".claude").mkdir()
    for link in (workspace / ".claude/settings.json", home.root / "history.jsonl"):
        link.symlink_to(workspace / ".env")
    assert home.json("show", "app")["switched_off_by"] is None
    assert not home.sql("SELECT 1 FROM launches WHERE directory LIKE '%/other'")
