"""The names of the files that hold credentials, for everything that must not read or keep one."""

import fnmatch

_DATA_ENDINGS = ("json", "y*ml", "toml", "ini", "cfg", "conf", "properties", "txt", "csv", "xml")
# In lower case. Their only wildcard is `*`, so git takes them too.
FILES = (
    *(".env*", "*.env", "*.env.*", ".dev.vars", "environ", "*.tfvars", "*.tfstate"),
    *("*.key", "*.pem", "*.p12", "*.pfx", "*.jks", "*.keystore", "id_*sa", "id_ed25519"),
    *(".claude.json*", "auth.json", "hosts.yml", "kubeconfig", "rclone.conf", ".s3cfg"),
    *(".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".my.cnf", ".htpasswd"),
    *(".vault*token", ".vault*pass*", "credentials", "credentials.*", ".*credentials*"),
    *("secret", "secrets", "secrets.*", ".secret*"),
    *(
        f"*{word}*.{ending}"
        for word in ("credential", "secret", "service*account")
        for ending in _DATA_ENDINGS
    ),
)
# Whatever lies in these may be a credential.
TOOL_FOLDERS = (".ssh", ".aws", ".kube", ".docker", ".secrets")
# These are also common names for a package of code.
OTHER_FOLDERS = ("secrets", "credentials")
# The first word of each pattern. A text without one of them names no such file.
HINTS = tuple(dict.fromkeys(next(p for p in one.split("*") if len(p) > 1) for one in FILES))


def is_credentials_name(name: str) -> bool:
    """Whether a file of this name holds credentials, a key or an environment."""
    name = name.lower()
    is_plainly_a_note = name.endswith(".md") and not name.startswith(".")
    if is_plainly_a_note or not any(hint in name for hint in HINTS):
        return False
    likely = (one for one in FILES if all(piece in name for piece in one.split("*")))
    return any(fnmatch.fnmatchcase(name, pattern) for pattern in likely)
