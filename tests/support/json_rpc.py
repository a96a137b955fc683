"""A process that speaks JSON-RPC, a message a line: our MCP server, or Codex's app server."""

import itertools
import json
import queue
import subprocess
import threading


class Peer:
    def __init__(self, home, command, **options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.process = home.start(command, **pipes, **options)
        self._ids = itertools.count(1)
        self._lines = queue.Queue()
        threading.Thread(target=self._listen, daemon=True).start()

    def tell(self, method, **fields):
        message = {"jsonrpc": "2.0", "method": method, **fields}
        print(json.dumps(message), file=self.process.stdin, flush=True)

    def ask(self, method, **parameters):
        self.tell(method, id=(number := next(self._ids)), params=parameters)
        while (message := json.loads(self._lines.get(timeout=90))).get("id") != number:
            pass
        assert "result" in message, message
        return message["result"]

    def wait_for(self, method):
        while json.loads(self._lines.get(timeout=90)).get("method") != method:
            pass

    def close(self):
        self.process.stdin.close()
        return self.process.wait(60)

    def _listen(self):
        with self.process.stdout as stream:
            for line in stream:
                self._lines.put(line)
        self._lines.put("the process ended")
