"""Looking at one home through each surface, and running what they print."""

import html
import json
import re
import subprocess

from ccmemd.agents import memory_reports
from ccmemd.index.read import Reader
from ccmemd.text.remedy import Remedy
from tests.support.home import PROGRAM

_ASK_FIRST = ("relink", "restore", "check", "forget", "undo")


def concerns(home, kind, *command):
    found = home.json(*(command or ["status"]))["concerns"]
    return [concern for concern in found if concern["kind"] == kind]


def words(result):
    return " ".join(result.stdout.split())


def page(home, *arguments):
    return home.run("report", *arguments, "--format", "html").stdout


def text_of(markup):
    body = re.sub(r"(?s)<(style|script)>.*?</\1>", "", markup)
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", body)).split())


def commands_on(markup, kind):
    """The commands in the page's group for one kind of concern, in their order."""
    group = re.search(
        rf'(?s)<div class="group \S+ {kind}">(.*?)(<div class="group|</section>)', markup
    )
    found = re.findall(r'<div class="command"><code>(.*?)</code>', group[1]) if group else []
    return [text_of(command).removeprefix("ccmemd ") for command in found]


def hook(home, folder):
    event = json.dumps({"cwd": str(home.work / folder), "source": "startup"})
    result = home.run("hook", input=event, env={"CCMEMD_DEBUG": "1"})
    return json.loads(result.stdout or "{}")


def health(home, folder):
    """What the MCP server's tool of that name answers."""
    with Reader() as reader:
        return memory_reports.health(reader, str(home.work / folder))


def told_of_the_home(home, kind):
    """Assert that each view of the whole home tells the concern, and return its command."""
    [concern] = concerns(home, kind)
    program, *arguments = concern["command"] or [""]
    typed = Remedy("", tuple(arguments), program).typed
    for text in (words(home.run("status")), words(home.run("tidy")), text_of(page(home))):
        assert concern["message"].removesuffix(".") in text and typed in text
    return typed


def run_as_printed(home, command):
    """Paste a command into a shell, and agree if it asks. The script of `cleanup` is run too."""
    name = command.split()[0]
    ending = " --yes" if name in _ASK_FIRST else " | sh" if name == "cleanup" else ""
    run_in_a_shell(home, f"ccmemd {command}{ending}")


def run_in_a_shell(home, line):
    path = f"{PROGRAM.rpartition('/')[0]}:{home.env['PATH']}"
    result = subprocess.run(
        ["sh", "-c", line],
        env=home.environment({"PATH": path}),
        cwd=home.path,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr
