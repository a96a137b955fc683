"""Settings that Claude Code drops without a word, so that memory goes somewhere else."""

import os
import re
from collections.abc import Iterator

from ... import secrets
from ...claude import settings, settings_file
from ...claude.settings_file import DIRECTORY_KEY
from ...index.read.workspaces import launches
from ...text.display import short_path
from ..findings import Aspect, Problem, SetupProblem, Severity, check
from ..lookups import Lookups
from ..workspace_settings import Layer


@check("broken-settings", Severity.WARNING, Aspect.SETUP)
def broken_settings(lookups: Lookups) -> Iterator[SetupProblem]:
    for root, workspace, file, _ in lookups.settings_layers:
        if file.fault:
            message = f"Claude Code ignores all of {short_path(file.path)}: {file.fault.cause}."
            remedy = "Correct the file."
            if DIRECTORY_KEY in file.text:
                remedy += f" Until then, its {DIRECTORY_KEY} is neither loaded nor written."
            problem = Problem(message, remedy, file.path, file.fault.line)
            yield SetupProblem(root, workspace, problem)


@check("ignored-memory-directory", Severity.WARNING, Aspect.SETUP)
def ignored_memory_directory(lookups: Lookups) -> Iterator[SetupProblem]:
    for layer in lookups.settings_layers:
        file = layer.file
        if settings.names_refused_folder(file) and not layer.is_overridden:
            value = file.values[DIRECTORY_KEY]
            cause, remedy = _cause_and_remedy(layer, value)
            message = (
                f"Claude Code ignores {DIRECTORY_KEY} in {short_path(file.path)}, since {cause}. "
                "It uses its default store instead."
            )
            problem = Problem(message, remedy, file.path, file.line_of(DIRECTORY_KEY))
            yield SetupProblem(layer.root, layer.workspace, problem)


@check("ignored-memory-directory", Severity.WARNING, Aspect.SETUP)
def local_settings_in_the_root(lookups: Lookups) -> Iterator[SetupProblem]:
    """Find a folder named in a root's settings.local.json.

    That file looks user-wide, but applies only to sessions started in the home folder.
    """
    local_roots = [root.path for root in lookups.reader.roots() if not root.remote]
    for root in local_roots:
        file = lookups.ask(root, settings_file.read, f"{root}/settings.local.json")
        if not file or not settings.accepted_folder(file.values.get(DIRECTORY_KEY) or ""):
            continue
        home = lookups.resolve(os.path.dirname(root))
        if all(launch.directory != home for launch in launches(lookups.reader)):
            message = (
                f"Claude Code ignores {DIRECTORY_KEY} in {short_path(file.path)}, since that "
                "file does not apply to other workspaces."
            )
            remedy = f"Move the setting to {short_path(root)}/settings.json."
            problem = Problem(message, remedy, file.path, file.line_of(DIRECTORY_KEY))
            yield SetupProblem(root, None, problem)


def _cause_and_remedy(layer: Layer, value: str) -> tuple[str, str]:
    remedy = "Give it a folder of its own, by a path that begins with / or ~/."
    if value == "~" or value.startswith(("/", "~/")):
        return "it is not a folder that may hold memory", remedy
    if secrets.find(value):
        return "it is a relative path", remedy
    meant = re.sub(r"^\$\{?HOME\}?/", "~/", value)
    cause = "variables in it are not expanded" if "$" in value else f'"{value}" is a relative path'
    if layer.workspace and not re.search(r"[$~\\]", meant):
        meant = short_path(os.path.normpath(f"{layer.workspace}/{meant}"))
    if settings.accepted_folder(meant):
        remedy = f'Make it an absolute path, or one that begins with ~/, such as "{meant}".'
    return cause, remedy
