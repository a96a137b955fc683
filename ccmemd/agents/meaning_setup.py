"""The part `meaning` of `setup`: which model to use, and in which order things change."""

import functools
import os

from .. import config, locations
from ..errors import Failure
from ..plans.plan import Plan
from ..recall import meaning, model_files
from ..text.display import count, short_path
from .config_edit import set_key
from .setup_parts import PartProposal, SetupPart, SetupState
from .setup_run import apply_journalled

_KEY = "recall.model"

_proposal = functools.partial(PartProposal, SetupPart.MEANING)


def choose_model(named: str | None, folder: str) -> str:
    """Return the model that was named in `folder`, or else the configured or the default one."""
    name = (named or "").strip()
    if not name:
        return config.load().recall_model or meaning.DEFAULT_MODEL
    # A folder is made absolute, since the daemon and the server start elsewhere.
    path = locations.absolute(name, folder)
    return path if name.startswith(".") or os.path.isdir(path) else name


def offer() -> PartProposal:
    """How the part stands. It downloads, so it changes only when it is asked for by name."""
    model = config.load().recall_model
    try:
        model_files.require_extra()
    except Failure:
        sentence = "Recall by meaning needs an extra. `ccmemd setup meaning` says how to add it."
        return _proposal(SetupState.UNAVAILABLE, sentence)
    if not model:
        sentence = "`ccmemd setup meaning` downloads a model, by which recall matches meaning too."
        return _proposal(SetupState.OFF, sentence)
    try:
        embedded, passages = meaning.coverage(model)
    except Failure as failure:
        return _proposal(SetupState.INCOMPLETE, failure.cause)
    detail = f"{short_path(model)}, {embedded:,} of {count(passages, 'passage')} embedded"
    return _proposal(SetupState.ON, detail)


def propose(model: str) -> PartProposal:
    model_files.require_extra()
    how = "Use the model in" if model_files.is_folder(model) else "Fetch the model"
    sentence = f"{how} {short_path(model)}, and embed what is there."
    state = SetupState.INCOMPLETE if config.load().recall_model else SetupState.OFF
    return _proposal(state, sentence, [_place()], finish=functools.partial(_switch_on, model))


def propose_removal(*, is_named: bool) -> PartProposal:
    if not config.load().recall_model and not is_named:
        return _proposal(SetupState.OFF, "It is off.")
    sentence = "Recall goes by words alone, and the vectors and fetched models are deleted."
    add_steps = functools.partial(set_key, key=_KEY, value=None)
    return _proposal(SetupState.ON, sentence, [_place()], (), add_steps, meaning.remove)


def _switch_on(model: str) -> None:
    """Fetch the model and then set it, so that the config never names one that does not work."""
    meaning.fetch(model)
    plan = Plan(f"Set {_KEY}")
    set_key(plan, _KEY, model)
    apply_journalled(plan)


def _place() -> str:
    return f"{_KEY} in {short_path(locations.config_file())}"
