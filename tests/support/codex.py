"""The real Codex, in a throwaway home and with no network."""

import os
import shlex
import shutil

from .client import require_isolation
from .home import CHECKOUT, require, require_program
from .json_rpc import Peer

BINARY = os.environ.get("CODEX_BIN") or str(CHECKOUT / ".client/node_modules/.bin/codex")


class Codex:
    """Puts a `codex` on the home's PATH that runs the real one in namespaces of its own."""

    def __init__(self, home):
        require(os.path.exists(BINARY), "Codex is not installed: run `make client`")
        require_program("node")
        isolated = require_isolation()
        self._home = home
        self.config = home.path / ".codex/config.toml"
        self.config.parent.mkdir(exist_ok=True)
        self._program = home.path / "bin/codex"
        self._program.parent.mkdir(exist_ok=True)
        command = shlex.join([*isolated, "--kill-child", shutil.which("node"), BINARY])
        self._program.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        self._program.chmod(0o755)
        home.env["PATH"] = f"{self._program.parent}:{home.env['PATH']}"
        home.env["CODEX_HOME"] = str(self.config.parent)

    def call(self, cwd, server, tool, **arguments):
        """Start a conversation, and have Codex call a tool of a server in its configuration."""
        codex = Peer(self._home, [self._program, "app-server"])
        codex.ask("initialize", clientInfo={"name": "test", "version": "1"})
        codex.tell("initialized")
        thread = codex.ask("thread/start", cwd=str(cwd))["thread"]["id"]
        call = {"server": server, "tool": tool, "arguments": arguments}
        return codex.ask("mcpServer/tool/call", threadId=thread, **call)["content"][0]["text"]
