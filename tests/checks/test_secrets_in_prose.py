"""Credentials as people write them down, and sentences that only speak of one."""

import pytest

from ccmemd import secrets
from ccmemd.secrets import gate
from ccmemd.secrets.masking import Mask

from .test_secrets import HEX, RANDOM, UUID

STRONG = "Tq7#vLm2" + "-Rz9"
PASSWORDS = [STRONG, "hunter22", "Summer2031!", "Winter-2031", "x9Kp2mQz", "blue-otter-lamp-fig"]
KEYS = [RANDOM, HEX[:32], UUID]

# {} stands for any of the passwords.
OFFERED = [
    "Password for the staging dashboard: {}",
    "The password for the NAS is {}",
    "The password for the NAS is {}. Do not share it.",
    "the wifi password is {}, ask if it fails",
    "The admin password is now {}",
    "The password for the staging\ndashboard is {}",
    "Password for https://grafana.test:3000/login: {}",
    "**Password for staging:** {}",
    "- **NAS password**: **{}**",
    "- *Password* (staging, eu): `{}`",
    'The password to the router was "{}" last time',
    "The password on the build box is '{}'.",
    "The password we use for demos is “{}”",
    "Password — {}",
    "Password - {}",
    "router pw → `{}`",
    "pwd: {}",
    "I changed the root password to {}.",
    "The password was reset to {} on Monday",
    "The password has been changed to {}",
    "The admin pw was reset on 2031-04-02 to `{}`",
    "Use {} as the password.",
    "`{}` is the NAS password",
    "Log in as ada with password {}",
    "user: ada, pass: {}",
    "machine nas.test login ada password {}",
    "`DB_PASSWORD` for staging is `{}`",
    "Password:\n{}\nMore text.",
    "The password for the NAS is\n{}",
    "Password for the NAS:\n\n```text\n{}\n```",
    "## Staging password\n\n`{}`",
    "- Password:\n  - {}",
    "| Password for staging | {} |",
    "| Host | User | Password |\n|---|---|---|\n| nas | ada | none |\n| db | bob | `{}` |",
    "| Password |\n|---|\n| none |\n| Password |\n|---|\n| {} |",
    "Host | **Password** | Notes\n:-- | --- | ---\nnas | {} | old",
    "Password: <code>{}</code>",
    "<b>Password:</b> {}",
    "Password: ~~gone~~ {}",
    "[password]: {}",
    "NAS password\n------------\n{}",
    "The NAS uses the password {}",
    "The database password's {}",
    "p/w: {}",
    "u: ada p: {}",
    "**U:** ada / **P:** `{}`",
    "u: ada\np: {}",
    "Password\n: {}",
    "Password for the NAS\n\n:   {}",
    "Staging password\n~ {}",
    "> **Password**\n> {}",
    "password: |\n  {}",
    "Password:: {}",
    "Password\xa0: {}",
    "The password, as of May, is {}",
    "pswd: {}",
    "WPA2 PSK: {}",
    "The Wi-Fi code is {}.",
    "tool --password {}",
    "CREATE USER ada IDENTIFIED BY '{}';",
    "รหัสผ่าน: {}",
    "Passwort für das NAS: {}",
    "La contraseña del servidor es {}",
    "Le mot de passe du NAS est {}",
    "Пароль от сервера: {}",
    "数据库密码是{}，别外传",
    "パスワードは {} です",
    "host,user,password\nnas,ada,{}",
    "host,user,password\nnas,ada,\nrouter,root,{}\n\nThat is all",
    '```csv\n"Site name","Password","Notes"\n"NAS, upstairs","{}","ask, first"\n```',
    "Passwort;Benutzer\n{};ada",
    "user\tpassword\trole\nada\t{}\tadmin",
]
# These say less plainly that a password follows, so it has to look like one.
HINTED = [
    "The NAS password, which Ada chose, is {} for now",
    "Login: admin / {}",
    "Staging credentials: `ada`/`{}`",
    "Test account: ada@corp.test / {}",
    "ada@corp.test / {}",
    "Grafana: `admin`/`{}`",
    "The switch (admin/{})",
    "### Credentials\n- Grafana: ada / {}",
    "| Service | Login |\n|---|---|\n| NAS | ada / {} |",
    "The API token for Jira is {}",
    "Then enter {}",
]
# Here a word with a number after it will do, but not several words.
IMPLIED = [
    "Change the password (still on `{}`) soon",
    "Sign in with ada and {}",
    "## Passwords\n\n- NAS: see the vault\n- Router: {}\n",
    "Passwords\n: NAS: see the vault\n: Router: {}",
    "Decrypt the backup with {}.",
    "The zip is protected by {}",
    "To get into the router, use {}",
    "SSH in as root with {}",
    "Connect to the NAS with {}",
    "When sudo asks, type {}",
    "{} (NAS password)",
    "ada:{} (staging login)",
    "`ada` / `{}` (test account)",
    "Unlock the vault with {}",
    "The vault unlocks with `{}`.",
    "Sign in to Grafana as ada with {}",
    "NAS password\n{}",
    "- Password\n  - {}",
    "<dt>Password</dt>\n<dd>{}</dd>",
    "<tr><td>Password</td><td>{}</td></tr>",
    "u/p: ada / {}",
    "Wifi: HomeNet / {}",
    "Basic auth: ada:{}",
    "Credentials\n: ada / {}",
    "I changed the NAS password. It is now {}",
    "What's the password? {}",
    'requests.get(url, auth=("ada", "{}"))',
    "HTTPBasicAuth('ada', '{}')",
    'smtp.login("ada@corp.test", "{}")',
]
# These state the password, so that one plain word will do.
STATED = [
    "The password is {}",
    "The password for the NAS is {}. Do not share it.",
    "the wifi password is {}, ask if it fails",
    "The admin password is now **{}**",
    "I changed the root password to {}.",
    "The password has been changed to {}",
    "Log in as ada with password {}",
    "CREATE USER ada IDENTIFIED BY '{}';",
    "host,user,password\nnas,ada,{}",
]
KEYED = [
    "The API key for Datadog is {}.",
    "**Mailgun key** (production): `{}`",
    "Token for the CI runner:\n\n    {}",
    "The client secret is {}",
    "| Service | API key |\n|---|---|\n| maps | {} |",
]
OTHERS = [
    ("The password for the NAS is `{}`.", "swordfish"),
    ("Username: ada\nPassword: {}", "swordfish"),
    ('The disk passphrase is "{}"', "correct horse battery staple"),
    ("The password is {}", "correcthorsebatterystaple"),
    ("App password for the blog: {}", "q7Zt 4Lw9 Rb2X n6Kd"),
    ("The wifi password is {}.", "84629173"),
    ("The PIN for the door is {}.", "4829"),
    ("The password for the NAS is {}", "Tq7(vL/m2=Rz9"),
    ("The password for the NAS is {}", "kXpQwZrT"),
    ("Password for the NAS: {}", "p@ssw0rd"),
    ("Login: ada / {}", "hunter22"),
    ("The backup pw {} did not work", "Sunflower123"),
    ("It is a physical box, root pw `{}`.", "swordfish"),
    ("Password: {}", "swordfish"),
    ("- **Password for the NAS:** {}\n- Port: 22", "swordfish"),
    ("SSH password: {} (for the jump host)", "482913"),
    ("It needs sudo (pw `{}`).", "482913"),
    ("SSHPASS='{}' sshpass -e ssh nas", "Sunflower123"),
    ("The password is {}", "@Summer2031"),
    ("The door code is {}.", "4829"),
    ("Recovery code: {}", "8f3k-29dk-a8d7"),
    ("Seed phrase: {}", "otter lamp fig zoo absent absorb tiger canal maple orbit velvet zebra"),
    ("Creds: {}", "ada:hunter22"),
    ("creds: {}", "admin:hunter22"),
    ("Login is {}", f"ada/{STRONG}"),
]
HARMLESS = [
    "The password is important. The password is insecure. The password is numeric.",
    "The password is unknown, the password is written, the password is longer. It is enough",
    "The password for the NAS is overkill. The password is lowercase. The password is sufficient.",
    "The password is stored elsewhere. The password is something the user picks",
    "Send the password to support. Pass the password to bcrypt. Give the password to Postgres.",
    "A user can log in with password instead. Each account signs in with password authentication.",
    "Connect with postgres16, authenticate with office365, and encrypt it with chacha20",
    "SSH in with ed25519. Connect to it using port22. It is protected by layer42",
    "When asked, type yes. Hashing is bcrypt12 (for password)",
    "The password is in the team vault",
    "The password for the NAS is in 1Password, under NAS-2031.",
    "Password for staging: 1Password",
    "Password for staging: see docs/setup-v2.md",
    "Password for staging: `op://team/staging/password`",
    "The password for the database is `$DB_PASSWORD`.",
    "The password for the database is `DB_PASSWORD_2`",
    "The password for the database is stored in `prod/db-credentials-v2`.",
    "The password for new users is bcrypt-hashed.",
    "The password is wrong. Summer2031! is the campaign's name",
    "The password for the NAS was changed on 2031-04-02.",
    "Password for admins: required. Password for guests: optional",
    "Username: anything\nPassword: unchanged",
    "Password: temporary\nPassword: strong\nPassword: elsewhere\nPassword: whatever you like",
    "Password: 123456\nPassword: 000000\nThe password timeout is 300000",
    "user: Ada (@Lovelace42) asked for it",
    "The login route is in `compose.yml`/`proxy.Container.j2`.",
    "The seed phrase is kept offline and never typed into any machine that has been online",
    "Password policy: 12-character minimum",
    "Password reset is PROJ-1234; the password form was fixed in PR#1234 and a1b2c3d4",
    "Password login over ssh as deploy@host2 is off, as of openssh@9.6.1",
    'The password field is `required`, and its message is "Enter your password".',
    "Password:\n\nAsk the team.",
    "## Passwords\n\n- Hashing: Argon2id\n- Minimum: 12 characters\n- Spec: RFC9106",
    "| Role | Password |\n|---|---|\n| admin | required |\n| guest | `<set by seed>` |",
    "Login: OAuth2 / OIDC; accounts: ada / bob; user: read / write",
    "See /root/Backup2031, admin/users-v2, admin/Page2/edit and admin/Index2.tsx",
    "Tests pass: 1234/1234. Second pass: x86-64",
    "Pin: 2031. We pin node to 22110 lines",
    f"The cache key is {HEX}; the public key for Ada is {RANDOM}",
    "The token for the next page is nextPageToken2; the key for sorting is created_at_2031",
    f"| Coin token | 0x{HEX} |",
    f"The token fix is {HEX}",
    "Unlock the vault with 1Password, or unlock it with `op signin`, or unlock it with YubiKey5C",
    "Log in with OAuth2. Connect with psycopg2. It is encrypted with ChaCha20Poly1305",
    "u: velocity p: pressure\nu: 12 p: 0.000123",
    "Password\n: A secret that only you know\n\nToken\n: required",
    "- email\n- password\n- address1",
    "Fields: name, email, password\nStack: node20, vite5, pgvector16",
    "name, email, password\ntext, text, varchar(255)",
    "host,user,password\nnas,ada,$NAS_PASSWORD\ndb,ada,<password>\nci,ada,see vault",
    'auth=("ada", "password"), auth=("ada", token), login("ada", "<password>")',
    "localhost:8080 (staging login), node:alpine3 (user image)",
    "host:server01 (admin login)",
    "Google / Office365 (work account)",
    "main:a1B2c3D4 (login fix)",
    'oauth: ["github", "office365"], credentials = ["aws", "route53"]',
    "email, password, name\nvalidation, hashing, storage",
    "id,user,password\nint,varchar,varchar",
    "test,pass,fail\nunit,120345,3\n\npin,function\n1234,relay",
    # A row that is one cell short must not be tried in every way that its quotes allow.
    "user,password" + ",more" * 28 + "\n" + ",".join(['"x"'] * 29),
    "Wifi: ESP32-C3 / ESP8266\nAuth: Basic / RFC7617",
]


def values_in(text):
    return [text[secret.start : secret.end] for secret in secrets.find(text)]


def missed(forms, values):
    """The texts in which anything but exactly the value is found, with either line ending."""
    texts = ((form.format(value), value) for form in forms for value in values)
    return [
        text
        for text, value in texts
        if values_in(text) != [value]
        or values_in(f"# Notes\n\n{text}\n".replace("\n", "\r\n")) != [value]
        or secrets.find(secrets.redact(text))
    ]


def test_a_password_is_found_wherever_it_is_offered():
    assert missed(OFFERED, PASSWORDS) == []


def test_one_that_looks_like_a_password_needs_only_a_hint():
    assert missed(HINTED, [STRONG, "Summer2031!"]) == []


def test_one_that_is_more_than_words_is_found_where_it_is_implied():
    assert missed(IMPLIED, [STRONG, "hunter22", "Summer2031!", "x9Kp2mQz"]) == []


def test_one_plain_word_is_found_where_a_sentence_states_the_password():
    assert missed(STATED, ["swordfish", "Marzipan"]) == []


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("数据库密码：{}", "gbk"),
        ("資料庫密碼是{}", "big5"),
        ("パスワードは {} です", "shift_jis"),
        ("비밀번호: {}", "euc_kr"),
        ("Пароль от сервера: {}", "cp1251"),
        ("La contraseña del servidor es {}", "latin-1"),
    ],
)
def test_a_legacy_encoding_takes_no_password_past_the_gate(text, encoding):
    assert gate.objection("nas.md", text.format("hunter22").encode(encoding))
    assert not gate.objection("nas.md", text.format("1Password").encode(encoding))


def test_a_key_is_found_wherever_it_is_offered():
    assert missed(KEYED, KEYS) == []


@pytest.mark.parametrize(("form", "value"), OTHERS, ids=range(len(OTHERS)))
def test_words_numbers_and_pairs_are_found_where_the_offer_is_plain(form, value):
    assert missed([form], [value]) == []


def test_speaking_of_a_credential_is_no_leak():
    assert [text for text in HARMLESS if secrets.find(text)] == []


def test_a_very_long_value_is_masked_whole_where_it_has_lost_its_name():
    value = RANDOM * 20
    assert Mask(f"token={value}").line(f"was {value} once") == "was [redacted token] once"
