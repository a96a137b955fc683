import random

import pytest

from ccmemd import secrets
from ccmemd.secrets import assignments
from ccmemd.secrets.formats import PATTERNS

# Joined at run time, so that no line of this file looks like a leak.
RANDOM = "q7Zt4Lw9" + "Rb2Xn6Kd" + "8Vm3Hs5J" + "c1Fy0Gp4" + "Ue7T"
HEX = "9f3c1b7e" + "5a2d4c68" + "b0e1f7a9" + "3d5c2e84" + "16ab90cd"
UUID = "550e8400-e29b-41d4-a716-446655440000"
BEGIN, END = (f"-----{edge} OPENSSH PRIVATE" + " KEY-----" for edge in ("BEGIN", "END"))

# A line with {} where the value stands, the value, and its kind.
LEAKS = [
    *(("use {} for CI", f"gh{letter}_{RANDOM}", "GitHub token") for letter in "pousr"),
    ("OPENAI_API_KEY={}", f"sk-proj-{RANDOM}_{RANDOM}", "API key"),
    ("the key (`{}`).", f"sk-{RANDOM[:20]}", "API key"),
    ("密钥是{}。", f"sk-{HEX}", "API key"),
    ("İİİ token={}", RANDOM, "token"),
    ("{}", f"sk-fake-{RANDOM}", "API key"),
    ("aws_secret_access_key = {}", f"{RANDOM}/+9a", "AWS key"),
    ("curl -H 'authorization: bearer {}' $URL", RANDOM, "authorization header"),
    ('{{"Authorization": "Basic {}"}}', f"{RANDOM}==", "authorization header"),
    ("Set-Cookie: {}", f"session={HEX}; Path=/; HttpOnly", "cookie"),
    ("redis://:{}@cache:6379", "hunter22", "password in a URL"),
    ("mysql://ada:{}@db/shop", "p@ss!w0rd", "password in a URL"),
    ("password={}", "hunter2", "password"),
    ("password={}", "supersecret", "password"),
    ("Log in with password={}.", "correcthorse", "password"),
    ('DB_PASSWORD="{}"', "correct horse battery", "password"),
    ("- **Password:** `{}`", "Tr0ub4dor&3", "password"),
    ("password：{}，别外传", "Tr0ub4dor", "password"),
    ("api_key={}", HEX, "API key"),
    ("api_key={}", UUID, "API key"),
    ('"apiKey": "{}",', RANDOM, "API key"),
    ('{{\\"token\\": \\"{}\\"}}', RANDOM, "token"),
    ("X-Api-Key: {}", RANDOM, "API key"),
    ("client_secret={}", "s3cr3t", "secret"),
    ("[badge](https://ci.test/b.svg?token={})", RANDOM[:10], "token"),
    ("https://ci.test/?token={}&page=2", RANDOM, "token"),
    *(
        ("password={} then", value, "password")
        for value in ("Sup3r;Secr3t!x", "ab,cd12!XyZ", "p)assw0rd9", "contraseña123", "Xy7\\kLm9pQ")
    ),
    ('password="{}"', "pa'ss\\\"w0rd", "password"),
    ("Server=db;Pwd={};Uid=sa", "Tr0ub4dor", "password"),
    ("DB_PASS={}\\nDB_USER=ada", "Tr0ub4dor", "password"),
    ("密码：{}", "Tr0ub4dor", "password"),
    ("The password is `{}`.", "Tr0ub4dor", "password"),
    ("| password | {} |", "Tr0ub4dor", "password"),
    ("| api_key | {} |", "9f8Ad7Qw6Zx5Cv4Bn3Mk", "API key"),
    ("<password>{}</password>", "Tr0ub4dor", "password"),
    ("curl -s -u 'ada:{}' https://a.test", "hunter22", "password"),
    ("deploy --token {} --yes", RANDOM, "token"),
    ("Secret key (prod): {}", RANDOM, "secret"),
    ("AWS_SECRET_ACCESS_KEY={}", f"/a/{RANDOM}+", "AWS key"),
    ("smtp://ada@corp.test:{}@mail:587", "hunter22", "password in a URL"),
    ("postgres://ada:{}@db/shop", "pa/ss9w0rd", "password in a URL"),
    ("Authorization: Bearer `{}`", f"{RANDOM}%2Fa", "authorization header"),
    ("Authorization: {}", RANDOM, "authorization header"),
    ('-H "Cookie: {}" https://a.test', f"sid={HEX}", "cookie"),
    ("cookie: {}", HEX, "cookie"),
    ('"out": "done\\n{}"', f"ghp_{RANDOM}", "GitHub token"),
    ("?next=key%3D{}", f"sk-{RANDOM}.{RANDOM}", "API key"),
]
HARMLESS = [
    f"Fixed in {HEX}, reverted in {HEX[:7]}; sha256:{HEX}{HEX[:24]}",
    f"originSessionId: {UUID}",
    "task-management-and-risk-assessment-2024, disk-usage-report-for-2025",
    "sk-learn-compatible-estimators",
    "sk-...  sk-ant-api03-...  sk-your-api-key-goes-here",
    "ghp_" + "x" * 36,
    "xoxb-your-bot-token",
    "AKIA" + "IOSFODNN7EXAMPLE",
    f"Keys begin with {BEGIN} and must not be committed",
    f"{BEGIN}\n...\n{END}",
    "Authorization: Bearer <token>, Authorization: Bearer $TOKEN, Authorization: Bearer YOUR_TOKEN",
    "Authorization: Bearer authentication is used",
    "Cookie: session=<id>; cookies: SameSite=Strict; cookie httpOnly=true",
    "postgres://user:password@localhost/db  postgres://postgres:postgres@db  git@host.test:a/b.git",
    "https://ada:${PASSWORD}@host.test  http://localhost:3000/@ada  http://host:8080?to=a@b.test",
    "api_key=<your-key> api_key=YOUR_API_KEY api_key=${API_KEY} api_key=$KEY api_key={{ key }}",
    'api_key=os.environ["API_KEY"], token=get_token(), secret=settings.JWT_SECRET',
    "password=changeme password=******** password=xxxxxxxx password= password=None",
    "password=db_password, token=accessToken, secret=/run/secrets/db",
    "max_tokens=4096000 token_count=12345678 tokenizer=unicode61",
    "Password: stored in 1Password. Token: expires after 3600s. Secret: rotated 2025-01-01",
    "token: 15-minute lifetime; secret: prod/db-credentials-v2; password: argon2-hashed",
    "private_key: Ed25519PrivateKey",
    "if line.startswith('PASSWORD=')); name = line.split('=')",
    '"password": "Mot de passe", "password": "请输入你的密码", password: \'Password is required\'',
    "| password | VARCHAR(255) |\\n| password | Argon2id |",
    "| token | OAuth2AuthorizationCodeFlow |",
    f"the token {HEX} commit; secret {UUID}; password reset2024; password is Base64-encoded",
    "connect(password=password,port=5432); PWD=/workspace; render_pass=forward2",
    "mysql -u root -p shop; mysql --port 33060; curl -u ada:$PASSWORD; sshpass -p $PASS",
]


@pytest.mark.parametrize("pattern", PATTERNS, ids=lambda pattern: pattern.kind)
def test_each_pattern_finds_its_own_example_and_redacts_it(pattern):
    text = f"first\nsee {''.join(pattern.example)} there\n"
    assert [found[:2] for found in secrets.find(text)] == [(2, pattern.kind)]
    redacted = secrets.redact(text)
    assert RANDOM[:8].lower() not in redacted.lower()
    assert redacted.count("\n") == text.count("\n")
    assert secrets.find(redacted) == []


@pytest.mark.parametrize(("line", "value", "kind"), LEAKS, ids=range(len(LEAKS)))
@pytest.mark.parametrize("ending", ["\n", "\r\n", ""])
def test_exactly_the_value_is_found(line, value, kind, ending):
    text = line.format(value) + ending
    assert [(s.kind, text[s.start : s.end]) for s in secrets.find(text)] == [(kind, value)]


@pytest.mark.parametrize("text", HARMLESS, ids=range(len(HARMLESS)))
def test_hashes_placeholders_code_and_prose_are_not_secrets(text):
    assert secrets.redact(text) == text


@pytest.mark.parametrize("end", [END, ""])
@pytest.mark.parametrize("joint", ["\n", "\r\n", "\\n", "\n> ", "\n# "])
def test_a_private_key_goes_whole_even_if_it_is_cut_short(end, joint):
    text = joint.join([BEGIN, RANDOM * 2, HEX, "Ab3==", end]) + "\nafter it"
    redacted = secrets.redact(text)
    assert RANDOM not in redacted and HEX not in redacted and "Ab3" not in redacted
    assert redacted.endswith("\nafter it") and redacted.count("\n") == text.count("\n")


def test_both_halves_of_an_aws_key_go():
    text = f"AKIA{RANDOM[:16].upper()},{RANDOM}/+9a in {HEX}"
    assert secrets.redact(text) == f"[redacted AWS key],[redacted AWS key] in {HEX}"


def test_any_mixture_keeps_its_lines_and_loses_its_tokens():
    chance = random.Random(6)
    pieces = [*HARMLESS, "\r\n", "\udcff", "İ", "\0", "token=", '"', BEGIN, "://", "@", "😀"]
    for _ in range(500):
        parts = [*chance.choices(pieces, k=6), f" ghp_{RANDOM} "]
        chance.shuffle(parts)
        redacted = secrets.redact(text := "".join(parts))
        assert RANDOM not in redacted
        assert redacted.count("\n") == text.count("\n")


def test_a_long_run_of_names_is_judged_once_and_not_for_each(monkeypatch):
    judged = []
    monkeypatch.setattr(assignments, "is_literal", lambda value: judged.append(len(value)))
    assert secrets.find("password=" * 3000 + "x.md") == []
    assert 0 < sum(judged) < 50_000
