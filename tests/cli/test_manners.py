"""What every command does alike."""

import os
import subprocess
from datetime import date, timedelta

import pytest

from ccmemd import __version__, config
from ccmemd.cli.app import COMMANDS
from ccmemd.errors import Failure
from ccmemd.text import times
from tests.support.home import snapshot
from tests.support.sandbox import program_after

POSIX_ONLY = ("fcntl", "pwd", "grp", "termios", "resource", "pty")


def on_windows(home, platform):
    # The standard library reads sys.platform as it loads, so it has to be loaded first.
    home.prefix = program_after(
        f"import typer, sqlite3, asyncio, ctypes, tempfile, zipfile, uuid\n"
        f"sys.platform = {platform!r}\n"
        f"sys.modules.update(dict.fromkeys({POSIX_ONLY}))"
    )


@pytest.mark.parametrize("platform", ["win32", "cygwin", "msys"])
def test_native_windows_is_refused_after_the_arguments_are_checked(home, platform):
    on_windows(home, platform)
    before = snapshot(home.path)
    for command in (["status"], ["inventory", "--json"], ["hook"], ["service", "install"]):
        result = home.run(*command, code=3)
        assert (result.stdout, len(result.stderr.splitlines())) == ("", 1)
    home.run("status", "--orphaned-for", "3", code=2)
    assert snapshot(home.path) == before


def test_no_commands_module_needs_posix_to_load(home):
    on_windows(home, "cygwin")
    assert "\n  status " in home.run("--help").stdout
    # To complete a command's name, typer loads every command.
    request = {"_CCMEMD_COMPLETE": "complete_bash", "COMP_WORDS": "ccmemd ", "COMP_CWORD": "1"}
    assert home.run(env=request).stdout.split() == [n for names in COMMANDS.values() for n in names]


def test_version_and_completion(home):
    assert home.run("--version").stdout == f"ccmemd {__version__}\n"
    home.project("app")
    home.run("scan")
    for typed, expected in (("ccmemd sta", "status"), ("ccmemd show /", f"{home.work}/app")):
        request = {"_CCMEMD_COMPLETE": "complete_bash", "COMP_WORDS": typed}
        request["COMP_CWORD"] = str(typed.count(" "))
        assert home.run(env=request).stdout.split() == [expected]


def test_colour_is_for_terminals_and_no_color_wins(home):
    home.store("[red]gone")
    assert "\x1b[" not in (plain := home.run("status").stdout) and "[red]gone" in plain
    assert "\x1b[" in home.run("status", env={"FORCE_COLOR": "1"}).stdout
    assert "\x1b[" not in home.run("status", env={"FORCE_COLOR": "1", "NO_COLOR": "1"}).stdout


@pytest.mark.parametrize("command", [["log"], ["inventory"], ["status", "--json"], ["--help"]])
def test_a_closed_pipe_ends_quietly(home, command):
    home.project("app", {f"{number}.md": "a" for number in range(300)})
    reading, writing = os.pipe()
    os.close(reading)
    result = subprocess.run(
        home.command(*command), env=home.environment(), stdout=writing, stderr=subprocess.PIPE
    )
    os.close(writing)
    assert (result.returncode, result.stderr) == (0, b"")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["stauts"], "Did you mean 'status'"),
        (["status", "--orphaned-for", "30"], "for example, 30d"),
        (["status", "--orphaned-for"], "requires a value"),
        (["status", "--status", "lost"], "orphaned"),
        (["log", "--since", "03/04/2026"], "day first or month first"),
        (["show", "--bogus"], "--bogus"),
    ],
)
def test_a_usage_error_is_two_lines_and_exits_2(home, arguments, words):
    error = home.run(*arguments, code=2).stderr
    assert words in error and len(error.splitlines()) == 2


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("rescan_every = 15", ["rescan_every", '"15m"']),
        ('rescan_evry = "15m"', ["rescan_evry", "Valid keys: roots"]),
        ('roots = ["relative"]', ["roots", "begin with / or ~/"]),
        ('[retention]\ndeleted = "a while"', ["retention.deleted", '"forever"']),
        ('[sessions]\nexclude = ["~/acme"]', ["below [sessions]", "top of the file"]),
        ("roots = [", ["not valid TOML"]),
    ],
)
def test_a_config_error_names_the_file_the_key_and_the_valid_values(home, text, words):
    file = home.configure(text)
    with pytest.raises(Failure) as failure:
        config.load()
    message = f"{failure.value.cause} {failure.value.advice}"
    assert all(word in message for word in [str(file), *words])


def test_a_config_saved_on_windows_reads_the_same(home):
    file = home.configure('rescan_every = "2 Hours"')
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert config.load() == config.Config(rescan_every=7200, notify_desktop=False)


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("45s", 45), ("15m", 900), ("12H", 43200), (" 30 days ", 2592000), ("2w", 1209600)]
    + [("1h30m", 5400), ("15 MIN", 900), ("3 months", 7776000)],
)
def test_durations(text, seconds):
    assert times.parse_duration(text) == seconds


@pytest.mark.parametrize("text", ["", "30", "-1d", "1e9d", "nand", "٣d", "999999y"])
def test_what_is_no_duration_is_refused(text):
    with pytest.raises(ValueError, match="write|100 years"):
        times.parse_duration(text)


@pytest.mark.parametrize("text", ["2026/12/05", "5 Dec 2026", "December 5, 2026", "2026-12-5"])
def test_other_spellings_of_a_date_mean_the_same(text):
    assert times.parse_moment(text) == times.parse_moment("2026-12-05")


def test_a_capital_m_is_refused_since_it_could_be_minutes_or_months():
    for parse in (times.parse_duration, times.parse_moment):
        with pytest.raises(ValueError, match="write 6min or 6mo"):
            parse("6M")


def test_a_date_with_its_year_last_is_read_only_if_it_can_mean_one_day():
    for text in ("25.12.2026", "12/25/2026"):
        assert times.parse_moment(text) == times.parse_moment("2026-12-25")
    for text in ("03/04/2026", "25/12/26"):
        with pytest.raises(ValueError, match="write YYYY-MM-DD"):
            times.parse_moment(text)


def test_a_time_of_day_is_todays_unless_it_says_yesterday():
    today = date.today()
    assert times.parse_moment("9:05") == times.parse_moment(f"{today} 09:05")
    assert times.parse_moment("Yesterday") == times.parse_moment(str(today - timedelta(1)))
