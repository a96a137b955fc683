"""Nothing that a tool read from a credentials file, or wrote to one, is indexed or kept."""

import pytest

from .past import claude, codex, codex_call, ran, turns, used
from .test_keeping import everything_stored

# No detector knows this value by its shape.
LINE = "shop_pin: quokka"
PASSWORD = "Zq8v" + "Lm2xTr"
LEAKS = [
    used("Read", LINE, file_path="/srv/.env"),
    used("Read", LINE, True, file_path="/srv/.env"),
    used("Grep", LINE, pattern="quokka", path="/srv/.env.local"),
    used("Grep", LINE, pattern="pin", glob="**/.env*"),
    used("Grep", f"app.py:1:pin\nconfig/prod.env:3:{LINE}\n.env-4-{LINE}", pattern="pin"),
    used("Write", file_path="/srv/.ENV", content=LINE),
    used("Edit", LINE, file_path="C:\\Users\\ada\\.aws\\credentials", new_string=LINE),
    used("Edit", f"not found: {LINE}", True, file_path="/srv/.env", old_string=LINE),
    used("MultiEdit", file_path="/srv/config/secrets.yml", edits=[{"new_string": LINE}]),
    used("mcp__files__read", LINE, paths=["/srv/a", "/home/ada/.netrc"]),
    used("mcp__files__write", "done", path="/srv/.env", content=LINE),
    ran("cat .env", LINE),
    ran("cat .env nothing", f"Exit code 1\n{LINE}", True),
    ran('head "$HOME/.config/gcloud/application_default_credentials.json"', LINE),
    ran("cd ~/.aws && cat credentials", LINE),
    ran("sort <.npmrc", LINE),
    ran("git show HEAD:.env", LINE),
    ran("source .env && echo $PIN", LINE),
    ran("python -c \"print(open('.env').read())\"", LINE),
    ran("echo 'PIN=quokka' >>.env", description="Set the pin to quokka"),
    ran("PIN=quokka; echo $PIN | tee -a .env"),
    ran(f"cat > .env.production <<EOF\n{LINE}\nEOF"),
    ran(f"echo '{LINE}' > draft && mv draft .env"),
    ran("sed -i 's/PIN=.*/PIN=quokka/' .env"),
    ran("dotenv set PIN quokka -f .env"),
    ran("dotenv -f .env set PIN quokka"),
    ran("grep -rn pin .", f"./.env:3:{LINE}"),
    ran("grep -rh PIN .", "PIN=quokka"),
    ran("rg --hidden --heading pin", f"api/.env\n3:{LINE}"),
    ran("git diff", f"diff --git a/.env b/.env\n@@ -1 +1 @@\n+{LINE}"),
    ran("head -n 99 .??*", f"==> .env <==\n{LINE}"),
    [
        *ran("tail -f .env", "Command running in background with ID: b1"),
        *used("BashOutput", LINE, bash_id="b1"),
        *used("BashOutput", LINE, bash_id="unknown"),
    ],
]


@pytest.mark.slow
def test_no_way_of_reading_or_writing_one_leaves_its_content(home):
    home.configure('[sessions]\nkeep = "90d"')
    for records in LEAKS:
        claude(home, "a", *records)
    running = "Process running with session ID 7\nOutput:\n"
    codex(
        home,
        "b",
        *codex_call("shell", {"command": ["cat", ".env"]}, LINE),
        *codex_call("apply_patch", f"*** Add File: .env\n+{LINE}", "", "custom_tool_call"),
        *codex_call("exec_command", {"cmd": "bash"}, running),
        *codex_call("write_stdin", {"session_id": 7, "chars": "cat .env\n"}, running + LINE),
        *codex_call("write_stdin", {"session_id": 7, "chars": ""}, LINE),
    )
    shown = [turn for name in "ab" for turn in home.json("sessions", name)["turns"]]
    assert [turn for turn in shown if "quokka" in str(turn)] == [] and len(shown) > 30
    assert home.json("recall", "sort") and b"quokka" not in everything_stored(home)


@pytest.mark.parametrize(
    "command",
    [
        "cp .env.example .env",
        "source .env && npm run migrate 2>&1",
        "docker compose --env-file .env up -d",
        "grep DATABASE_URL .env 2>/dev/null",
    ],
)
def test_a_command_that_only_uses_one_is_kept_without_its_output(home, command):
    claude(home, "a", *ran(command, "done"))
    assert turns(home, "a") == [("command", command)]


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("grep -rn process.env.PORT src", "src/env.ts:3:const port = process.env.PORT"),
        ("git commit -m 'Rotate credentials'", "1 file changed"),
        ("source .venv/bin/activate && pytest tests/test_secrets.py", "3 passed"),
        ("npm run dev", "Loaded env from .env.local\nError: port in use"),
    ],
)
def test_what_only_sounds_like_one_is_kept_whole(home, command, output):
    claude(home, "a", *ran(command, output))
    assert turns(home, "a") == [("command", command), ("output", output)]


@pytest.mark.parametrize(
    "command",
    [
        f"curl -u admin:{PASSWORD} https://example.org",
        f"mysql -u root -p{PASSWORD} shop",
        f"PGPASSWORD={PASSWORD} psql",
        f"docker login --password {PASSWORD} -u ada",
        f"sshpass -p '{PASSWORD}' ssh host",
        f"redis-cli -a {PASSWORD} ping",
        f"deploy --api-key={PASSWORD}",
        f"gh secret set DEPLOY --body {PASSWORD}",
        f"echo '{PASSWORD}' | sudo -S apt update",
        f"aws configure set aws_secret_access_key {PASSWORD}",
        f"psql postgres://ada:{PASSWORD}@db/shop",
        f"curl -H 'X-Api-Key: {PASSWORD}' https://example.org",
        f"heroku config:set PIN={PASSWORD} && git push",
        f"printf %s {PASSWORD} | wrangler secret put PIN",
        f"npm config set //registry.example.org/:_authToken {PASSWORD}",
        f"kubectl create secret generic db --from-literal=pass={PASSWORD}",
    ],
)
def test_a_password_on_a_command_line_is_redacted(home, command):
    claude(home, "a", *ran(command, "Exit code 1", True))
    shown = home.run("sessions", "a", "--json").stdout
    assert PASSWORD not in shown and "redacted" in shown
