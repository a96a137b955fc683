"""Credentials that their place in a command line gives away, whatever they look like.

`find` also weighs the value, since a false alarm about a note costs the user time. In the record of
a command it costs a word, so `hunter` goes as surely as a random key does.
"""

import re
from collections.abc import Iterator

import ahocorasick

from .formats import compiled
from .values import is_stock

WITHHELD_VALUE = "[redacted value]"

_BARE = r"(?:\[redacted[^\]\n]{0,40}\]|[^\s\"'`;&|)\\])"
_VALUE = rf"(?P<value>'[^'\n]*+'|\\?\"[^\"\n]*+\"|\\?[\"']?{_BARE}++)"
_UP_TO_A_QUOTE = r"(?P<value>[^\"'\n]++)"
# The rest of one command, which a backslash continues on the next line.
_ARGUMENTS = r"(?:[^\n|;&]|(?<=\\)\n|(?<=\S)[;&](?=[^\s&])){0,1000}?"
_NO_VALUE = re.compile(
    r"\\?\"?(?:\$[{(]|\$\w++\\?\"?$|`)|\\?[\"']?(?:<|\{\{|\$\{\{|--?[a-z]|[~.]{0,2}/[\w.-]++/)"
    r"|(?:bearer|basic|token) (?:\$|<|\[redacted)|\\?[\"']?\[redacted[^\]]*+\]\\?[\"']?$"
)


def _option(program: str, option: str, value: str = _VALUE) -> tuple[str, str]:
    return program, rf"(?<![\w-]){program}{_ARGUMENTS}(?<=\s){option}{value}"


def _piped_to(hint: str, reader: str) -> tuple[str, str]:
    """The rule for what `echo` or `printf` hands to a command that reads a password."""
    printing = r"\b(?:echo(?: -\w++)?|printf(?: [\"']?%s\S{0,9}+)?) ++"
    return hint, rf"{printing}{_VALUE} *+\|{_ARGUMENTS}{reader}"


_SECRET_WORD = (
    r"(?:pass(?:word|wd|phrase)?|secret|token|(?:api|auth|access|secret|private)[-_]?key)"
)
_READS_A_PASSWORD = {
    "sudo ": r"sudo (?:-\w++ ){0,4}-[kv]?s\b(?<=(?-i:S))",
    "-stdin": r"-stdin\b",
    "--with-token": "--with-token",
    "passwd": r"(?:ch|smb)?passwd\b(?<!/passwd)",
    "--passphrase-fd": "--passphrase-fd",
}
# Each is a text without which the rule is not tried, and an expression. Only an option of one
# letter has a case.
_RULES = (
    _option("curl", r"(?:(?-i:-[a-zA-Z]{0,6}?[uU]) ?|--(?:proxy-)?user[ =])(?=\S{0,200}:)"),
    _option("curl", r"(?:-b|--cookie) (?=\S{0,200}=)"),
    _option("http ", r"(?:-a|--auth)[ =]"),
    *(_option(program, "(?-i:-p)") for program in ("mysql", "mariadb", "7z", "unrar ")),
    *(_option(program, "(?-i:-p) ?") for program in ("sshpass ", "mongo", "twine ")),
    _option("login ", r"(?-i:-p) "),  # docker, podman, az, oc, helm
    *(_option(program, "(?-i:-P) ?") for program in ("sqlcmd ", "zip ", "unzip ", "mosquitto_")),
    _option("redis-cli ", "-a "),
    _option("ldap", "(?-i:-w) ?"),
    _option("smbclient ", r"(?-i:-U) ?[^\s%]{1,99}+%"),
    _option("openssl ", r"(?:-k |pass:)"),
    _option("ssh-keygen ", "(?-i:-[NP]) "),
    _option("nmcli ", r"(?:password|\S{0,30}\.psk) "),
    _option("htpasswd ", r"-\w{0,4}b\w{0,4}+ (?:[^\s|;&>]++ ){1,2}(?![|&>])"),
    ("vault login", rf"vault login (?:-\S++ ){{0,4}}{_VALUE}"),
    ("authtoken ", rf"authtoken {_VALUE}"),
    *((option, option + _VALUE) for option in ("storepass ", "keypass ")),  # keytool, jarsigner
    *(_piped_to(hint, reader) for hint, reader in _READS_A_PASSWORD.items()),
    *(
        (hint, rf"{reader}{_ARGUMENTS}<<(?:< ?{_VALUE}|-? ?[\"']?\w++[\"']?\n(?P<line>.++))")
        for hint, reader in _READS_A_PASSWORD.items()
    ),
    *(
        (hint, rf"--(?!no-|with-|ask-)(?:\w{{1,20}}+-){{0,3}}{_SECRET_WORD}[ =]{_VALUE}")
        for hint in ("-pass", "secret", "token", "key")
    ),
    *(
        (hint, rf"(?-i:{hint.upper()}(?:WORD|WD|PHRASE|D|S)?)={_VALUE}")
        for hint in ("pass", "secret", "credential")
    ),
    ("token=", rf"(?-i:TOKEN)={_VALUE}"),
    ("key=", rf"(?-i:(?<=[A-Z_])KEY)={_VALUE}"),
    *((hint, rf"(?-i:(?<![A-Z]){hint.upper()}){_VALUE}") for hint in ("pw=", "pat=")),
    ("_pwd=", rf"(?-i:_PWD)={_VALUE}"),
    ("password '", r"password (?P<value>'[^'\n]++')"),  # SQL
    ("password", r"password\\?[\"']: ?(?P<value>\\?\"[^\s\"]++\")"),  # JSON
    ("password: ", r"(?m:password: (?P<value>[^\s,;()\[]++)$)"),  # YAML
    *(
        (
            hint,
            r"(?:-H|--header)[ =]?[\"'][\w-]{0,40}?(?:authorization|auth|token|key|secret|cookie)"
            rf": ?{_UP_TO_A_QUOTE}",
        )
        for hint in ("curl", "--header")
    ),
    *(
        (f"{name}=", rf"[?&](?:\w{{1,20}}[-_]){{0,2}}{name}=(?P<value>[^\s\"'&#]++)")
        for name in ("key", "apikey", "token", "sig", "signature", "secret", "password")
    ),
)
_HINT_SEARCH = ahocorasick.Automaton()
for _hint, _ in _RULES:
    _HINT_SEARCH.add_word(_hint, [rule for hint, rule in _RULES if hint == _hint])
_HINT_SEARCH.make_automaton()

# Commands whose output is a secret or an environment, with nothing in it that need say so.
_PRINTS_SECRETS = re.compile(
    r"(?:^|[\n;&|(`\"']|\bexec [^\n;&|]{1,200}? |\bsudo |\bssh \S++ |-- ) *+"
    r"(?:printenv\b|(?:env|set|export(?: -p)?|declare -[px]) *+(?:$|[\n;&|)`>\"'])"
    r"|(?:go)?pass (?:show\b|[\w.-]++/)|op (?:read|inject|item get|document get|signin)\b"
    r"|bw (?:get|list|unlock)\b|(?:gpg2?|sops|age) [^\n;&|]{0,200}?(?<![\w.])(?:-d|-*decrypt)\b)"
    r"|\b(?:echo|printf) [^\n;&|]{0,200}?\$\{?(?:env:)?\w{0,60}?"
    r"(?i:pass|secret|token|key|credential|_pw|_pat\b)"
    r"|\b(?:auth[ :]token|token (?:create|generate)|create[ -](?:token|access-key)|show-token"
    r"|(?:print|get)-[\w-]{0,20}?(?:token|password|secret-value|credentials)|export-credentials"
    r"|get-parameters?|assume-role|secrets? (?:get|show|view|versions access|download|export)"
    r"|get secrets?|vault (?:kv get|read|view)|credential fill|find-\w{1,9}-password"
    r"|secret-tool lookup|keyring get|heroku config|doppler secrets|railway variables"
    r"|openssl rand|phx\.gen\.secret|pwgen|wg genkey|terraform output|compose config)\b"
)
_SECRET_NAME = re.compile(rf"{_SECRET_WORD}(?![a-z])|credential|authorization", re.IGNORECASE)


def without_credentials(text: str) -> str:
    """The text without the credentials of the command lines in it."""
    pieces = []
    position = 0
    for start, end in credential_spans(text):
        if start >= position:
            pieces += [text[position:start], WITHHELD_VALUE]
        position = max(position, end)
    return "".join(pieces) + text[position:]


def credential_spans(text: str) -> list[tuple[int, int]]:
    """Where each credential of the command lines in a text starts and ends, in order."""
    rules = dict.fromkeys(rule for _, found in _HINT_SEARCH.iter(text.lower()) for rule in found)
    return sorted(span for rule in rules for span in _values(rule, text))


def prints_secrets(command: str) -> bool:
    return bool(_PRINTS_SECRETS.search(command))


def speaks_of_a_secret(text: str) -> bool:
    """Whether the text has a word such as `password` or `apiKey`, so that one may go with it."""
    return bool(_SECRET_NAME.search(text))


def _values(rule: str, text: str) -> Iterator[tuple[int, int]]:
    for match in compiled("(?i)", rule).finditer(text):
        group = match.lastgroup or 0
        word = match[group].strip("\\\"'")
        is_default = is_stock(word) and not word.isdigit()
        if word and not is_default and not _NO_VALUE.match(match[group].lower()):
            yield match.span(group)
