"""Nothing that a tool read from a credentials file, or wrote to one, is indexed or kept."""

import pytest

from .past import agent, claude, codex, codex_call, ran, turns, used
from .test_keeping import everything_stored, expire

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
    ran("cat -n conf", "     1\tPIN=quokka"),
    ran("sh -x run", "+ PIN=quokka"),
    ran("docker inspect db", '"Env": [\n    "PIN=quokka",'),
    ran("env | grep -i pin", LINE),
    ran("docker exec db env", LINE),
    ran("printenv PIN; false", "Exit code 1\nquokka", True),
    ran('echo "now: ${DB_PASSWORD}"', "now: quokka"),
    ran("gh auth token", "quokka"),
    ran("op read op://shop/db/pin", "quokka"),
    ran("kubectl get secret db -o yaml", LINE),
    ran("gcloud auth print-access-token", "quokka"),
    ran("sops -d shop.yaml", LINE),
    used("mcp__db__connect", "done", host="db", password="quokka"),
    used("mcp__browser__type", "fill('quokka')", element="Password field", text="quokka"),
    used("mcp__vault__get_secret", "quokka", item="pin"),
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
        ("set -e; env CI=1 make && echo $PATH", "done"),
        ("docker run -u 1000:1000 -p 80:80 shop && mysql -u root -p -P 3306", "done"),
        ('curl -u "$LOGIN" -H "Authorization: Bearer $TOKEN" example.org', "done"),
        ("PGPASSWORD=postgres MAX_TOKENS=9 PWD=x run --token-file t --password-stdin", "done"),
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


PLAIN_PASSWORDS = [
    "curl -suada:quokka example.org",
    "curl -s \\\n  --user=ada:quokka example.org",
    "curl -u quokka: example.org",
    "curl -H 'Authorization: Bearer quokka' -H \"X-Auth: quokka\" example.org",
    "curl -b sid=quokka 'https://example.org/?a=1&sig=quokka'",
    """curl -d '{"password":"quokka"}' example.org""",
    "mariadb -uroot -pquokka shop",
    "mongosh -u ada -p quokka",
    "sqlcmd -U sa -P 'a quokka'",
    "az login -u ada -p quokka",
    "sshpass -v -p quokka ssh host",
    "printf '%s\\n' quokka | sudo -k -S ls",
    "sudo -S ls <<< quokka",
    "sudo -S ls <<EOF\nquokka\nEOF",
    "echo quokka | docker login -u ada --password-stdin",
    "echo ada:quokka | chpasswd",
    "openssl pkcs12 -passin pass:quokka",
    "htpasswd -b users ada quokka",
    "vercel --token quokka --client-secret=quokka",
    "export STRIPE_KEY=quokka GH_PAT=quokka PASS='a quokka'",
    "psql <<EOF\nCREATE ROLE ada PASSWORD 'quokka';\nEOF",
]


def test_a_password_that_looks_like_a_word_goes_by_its_place_in_a_command(home, ccmemd):
    home.configure('[sessions]\nkeep = "90d"')
    for line in PLAIN_PASSWORDS:
        script = used("Write", file_path="/srv/run.sh", content=line)
        file = claude(home, "a", *ran(line, f"+ {line}", True), *script)
    shown = home.json("sessions", "a")["turns"]
    assert [turn for turn in shown if "quokka" in str(turn)] == []
    assert ("command", "mariadb -uroot -p[redacted value] shop") in turns(home, "a")
    assert home.json("recall", "mariadb") and b"quokka" not in everything_stored(home)
    # Redacting a copy again must change nothing, or it would seem to hold turns of its own.
    file.write_bytes(file.read_bytes())
    claude(home, "a", "go on")
    expire(ccmemd, file)
    assert len(turns(home, "a")) == len(shown) + 1


def test_a_command_that_a_message_quotes_loses_its_password_too(home):
    home.configure('[sessions]\nkeep = "90d"')
    blocks = [agent(f"Run this:\n```sh\n{line}\n```") for line in PLAIN_PASSWORDS]
    claude(home, "a", "I ran `mariadb -uroot -pquokka shop` and it hangs", *blocks)
    said = ("user", "I ran `mariadb -uroot -p[redacted value] shop` and it hangs")
    assert turns(home, "a")[0] == said
    assert home.json("recall", "mariadb") and b"quokka" not in everything_stored(home)


@pytest.mark.parametrize("length", range(900, 1300, 100))
def test_half_a_secret_does_not_come_into_view_when_those_before_it_shrink(home, length):
    token = "ey" + "JhbGciOiJIUzI1NiJ9.ey" + "Jz" + "quokka" * (length // 6) + "." + "Quokka7" * 40
    claude(home, "a", *ran("make tokens", "\n".join([token] * 40)))
    assert "uokka" not in str(turns(home, "a"))


def test_an_edit_in_the_ssh_folder_is_found_by_its_path_alone(home, ccmemd):
    home.configure('[sessions]\nkeep = "90d"')
    edit = used("Edit", file_path="/home/ada/.ssh/config", new_string="Host quokka")
    expire(ccmemd, claude(home, "a", *edit))
    assert [one["text"] for one in home.json("recall", "ssh config")] == ["/home/ada/.ssh/config"]
    assert b"quokka" not in everything_stored(home)
