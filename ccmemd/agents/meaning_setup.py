"""Switching recall by meaning on and off: which model to use, and in which order things change."""

import os
from collections.abc import Callable

from .. import config
from ..locations import absolute
from ..plans.plan import Plan
from ..recall import meaning, model_files
from .config_edit import plan_setting

ApplyPlan = Callable[[Callable[[], Plan]], object]


def choose_model(named: str | None, folder: str) -> str:
    """Return the model that was named in `folder`, or else the configured or the default one."""
    model_files.require_extra()
    name = (named or "").strip()
    if not name:
        return config.load().recall_model or meaning.DEFAULT_MODEL
    # A folder is made absolute, since the daemon and the server start elsewhere.
    path = absolute(name, folder)
    return path if name.startswith(".") or os.path.isdir(path) else name


def switch_on(model: str, apply: ApplyPlan) -> None:
    """Fetch the model and then set it, so that the config never names one that does not work."""
    meaning.fetch(model)
    _set_model(model, apply)


def switch_off(apply: ApplyPlan) -> None:
    """Unset the model, and delete the vectors and the fetched models."""
    _set_model("", apply)
    meaning.remove()


def _set_model(model: str, apply: ApplyPlan) -> None:
    if config.load().recall_model != model:
        apply(lambda: plan_setting("Set recall.model", "recall.model", model))
