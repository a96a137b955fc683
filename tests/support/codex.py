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

    def start(self, cwd):
        return Thread(Peer(self._home, [self._program, "app-server"]), cwd)

    def call(self, cwd, server, tool, **arguments):
        """Start a conversation, and have Codex call a tool of a server in its configuration."""
        thread = self.start(cwd)
        call = {"threadId": thread.id, "server": server, "tool": tool, "arguments": arguments}
        return thread.codex.ask("mcpServer/tool/call", **call)["content"][0]["text"]


class Thread:
    def __init__(self, codex, cwd):
        self.codex = codex
        client = {"name": "test", "version": "1"}
        codex.ask("initialize", clientInfo=client, capabilities={"experimentalApi": True})
        codex.tell("initialized")
        self.id = codex.ask("thread/start", cwd=str(cwd))["thread"]["id"]

    def say(self, text):
        """No model answers, so the turn is interrupted once it is recorded. Returns its id."""
        words = [{"type": "text", "text": text}]
        turn = self.codex.ask("turn/start", threadId=self.id, input=words)["turn"]["id"]
        self.codex.wait_for("item/completed")
        self.codex.tell("turn/interrupt", id=0, params={"threadId": self.id, "turnId": turn})
        self.codex.wait_for("turn/completed")
        return turn

    def revert(self, turn):
        self.codex.ask("thread/revert", threadId=self.id, beforeTurnId=turn)
