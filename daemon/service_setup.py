"""The part `service` of `setup`: a daemon under the service manager, or else on demand."""

import functools
import os
import time

from ccmemd.agents.setup_parts import PartProposal, SetupPart, SetupState
from ccmemd.claude.files import as_text, read_or_none
from ccmemd.errors import Failure
from ccmemd.refresh import daemon_requests, daemon_state, on_demand
from ccmemd.refresh.daemon_state import DaemonState
from ccmemd.text.display import short_path

from . import service

_START_SECONDS = 60.0
_AS_A_SERVICE = "The daemon runs whenever you are logged in, and keeps every version of a note."
_ON_DEMAND = "There is no service manager here, so the plugin starts the daemon with a session."

_proposal = functools.partial(PartProposal, SetupPart.SERVICE)


def propose(*, has_plugin: bool) -> PartProposal:
    """Propose a daemon of this installation that runs from now on."""
    running = daemon_state.read()
    if service.has_manager():
        return _as_a_service(running)
    is_current = running is not None and not running.is_outdated
    sentence = f"The daemon keeps every version of a note. {_ON_DEMAND}"
    warnings = []
    if not has_plugin:
        warnings.append("Without the part `claude`, nothing starts the daemon again once it ends.")
    if is_current and on_demand.is_allowed():
        return _proposal(SetupState.ON, sentence, _on_demand_places(), warnings)
    if not is_current:
        sentence += f" It {'is restarted' if running else 'starts'} now."
    state = _state(running, is_installed=on_demand.is_allowed())
    return _proposal(state, sentence, _on_demand_places(), warnings, finish=_start_on_demand)


def propose_with_plugin() -> PartProposal | None:
    """What comes with the plugin when that is set up alone. None if a service can do it."""
    if os.path.exists(service.unit_file()) or service.has_manager():
        return None
    if on_demand.is_allowed():
        return _proposal(SetupState.ON, _ON_DEMAND, _on_demand_places())
    return _proposal(SetupState.OFF, _ON_DEMAND, _on_demand_places(), finish=on_demand.allow)


def propose_removal() -> PartProposal:
    files = (service.unit_file(), on_demand.consent_file())
    places = [short_path(file) for file in files if os.path.lexists(file)]
    if not places and not daemon_state.read():
        return _proposal(SetupState.OFF, "No daemon runs, and nothing starts one.")
    sentence = "The daemon is stopped, and nothing starts it again."
    return _proposal(SetupState.ON, sentence, places, finish=_remove)


def propose_removal_with_plugin() -> PartProposal | None:
    """What goes with the plugin when that is removed alone."""
    if not on_demand.is_allowed():
        return None
    sentence = "The daemon that the plugin starts is stopped."
    places = [short_path(on_demand.consent_file())]
    return _proposal(SetupState.ON, sentence, places, finish=on_demand.switch_off)


def _as_a_service(running: DaemonState | None) -> PartProposal:
    places = [short_path(service.unit_file())]
    unit = read_or_none(service.unit_file(), follow=True)
    state = _state(running, is_installed=unit is not None)
    sentence = _AS_A_SERVICE
    if running and not service.is_running_it(running):
        sentence += f" It takes over from the one that runs as pid {running.pid}."
    elif state is SetupState.ON and unit == service.unit().encode():
        return _proposal(state, sentence, places)
    elif running:
        state = SetupState.INCOMPLETE
        sentence += " It is restarted now."
    return _proposal(state, sentence, places, finish=_install)


def _state(running: DaemonState | None, *, is_installed: bool) -> SetupState:
    if running and not running.is_outdated:
        return SetupState.ON
    return SetupState.INCOMPLETE if running or is_installed else SetupState.OFF


def _on_demand_places() -> list[str]:
    log = os.path.basename(on_demand.log_file())
    return [f"{short_path(on_demand.consent_file())}, and {log} beside it"]


def _install() -> None:
    running = daemon_state.read()
    if running and not service.is_running_it(running):
        daemon_requests.ask_to_stop()
    service.install()
    deadline = time.monotonic() + _START_SECONDS
    while not _is_up():  # launchd does not wait for it
        if time.monotonic() > deadline:
            raise Failure("the service was installed, but its daemon has not started")
        time.sleep(0.05)


def _start_on_demand() -> None:
    on_demand.allow()
    if _is_up():
        return
    daemon_requests.ask_to_stop()
    process = on_demand.start()
    deadline = time.monotonic() + _START_SECONDS
    while process.poll() is None and not _is_up() and time.monotonic() < deadline:
        time.sleep(0.05)
    if not _is_up():
        log = as_text(read_or_none(on_demand.log_file()) or b"")
        last_lines = [f"  {line}" for line in log.splitlines()[-2:]]
        where = f"{short_path(on_demand.log_file())} ends with:"
        raise Failure("the daemon has not started", where, *last_lines)


def _is_up() -> bool:
    running = daemon_state.read()
    return running is not None and not running.is_outdated


def _remove() -> None:
    on_demand.switch_off()
    service.uninstall()
    daemon_requests.ask_to_stop()
