"""How to add the extra that recall by meaning needs, however ccmemd was installed."""

import json
import os
import sys

from ..text.remedy import Remedy

_EXTRA = "ccmemd[meaning]"


def installing_again() -> Remedy:
    """The command, by this installation's source: the name in a public index is not ours."""
    source = _source()
    wanted = f"{_EXTRA} @ {source}" if source else ".[meaning]"
    sentence = f"To add the extra {_EXTRA}" + ("" if source else ", run this in ccmemd's clone")
    if os.path.exists(os.path.join(sys.prefix, "uv-receipt.toml")):
        return Remedy(sentence, ("tool", "install", "--force", wanted), "uv")
    if os.path.exists(os.path.join(sys.prefix, "pipx_metadata.json")):
        return Remedy(sentence, ("install", "--force", wanted), "pipx")
    return Remedy(sentence, ("-m", "pip", "install", wanted), sys.executable)


def _source() -> str | None:
    """The folder or git repository, as a URL. Installers record it without its credentials."""
    from importlib import metadata

    origin = json.loads(metadata.distribution("ccmemd").read_text("direct_url.json") or "{}")
    if "vcs_info" in origin:
        revision = origin["vcs_info"].get("requested_revision")
        return f"git+{origin['url']}@{revision}" if revision else f"git+{origin['url']}"
    return str(origin["url"]) if origin else None
