"""`setup meaning`, with the real default model."""

import json
import os
import shutil

import pytest

from ccmemd import config
from ccmemd.recall.meaning import DEFAULT_MODEL
from tests.sessions import past
from tests.support.home import require

pytestmark = pytest.mark.slow


def meaning(ccmemd):
    parts = json.loads(ccmemd("setup", "--json").raw)
    return next(f"{one['state']}: {one['detail']}" for one in parts if one["part"] == "meaning")


def test_the_model_is_fetched_set_used_from_a_folder_and_removed(home, ccmemd):
    file = home.configure("# mine")
    past.claude(home, "earlier", past.DECISION)
    assert DEFAULT_MODEL in ccmemd("setup", "meaning", "--dry-run").text
    assert "no terminal" in ccmemd("setup", "meaning", code=1).text and not home.data.exists()
    hub = {
        k: v
        for k, v in os.environ.items()
        if k.startswith(("HF_", "SSL_", "REQUESTS_")) or "proxy" in k.lower()
    }
    first = home.run("setup", "meaning", "--yes", env=hub, code=None)
    require("cannot fetch" not in first.stderr, "the model hub cannot be reached")
    assert "Embedded 1 passage." in first.stdout, first.stderr
    assert config.load().recall_model == DEFAULT_MODEL and file.read_text().startswith("# mine")
    assert meaning(ccmemd) == f"on: {DEFAULT_MODEL}, 1 of 1 passage embedded"
    assert "Embedded 0 passages." in ccmemd("setup", "meaning", "--yes").text

    copy = shutil.copytree(home.data / "models" / DEFAULT_MODEL, home.path / "my/model")
    ccmemd("setup", "meaning", "--model", "my/model", "--yes")
    assert config.load().recall_model == str(copy)
    ccmemd("setup", "meaning", "--remove", "--yes")
    assert config.load().recall_model == "" and meaning(ccmemd).startswith("off")
    assert (copy / "tokenizer.json").exists() and not (home.data / "models").exists()
    ccmemd("undo", "--yes")
    assert meaning(ccmemd) == "on: ~/my/model, 0 of 1 passage embedded"


@pytest.mark.parametrize(
    ("model", "cause"), [("./nowhere", "does not exist"), ("w", "has no ONNX"), ("a b", "neither")]
)
def test_a_model_that_does_not_work_leaves_the_config_as_it_was(home, ccmemd, model, cause):
    assert cause in ccmemd("setup", "meaning", "--model", model, "--yes", code=1).text
    assert config.load().recall_model == ""


def test_a_model_that_has_gone_is_shown_as_incomplete(home, ccmemd):
    home.configure('[recall]\nmodel = "~/gone"')
    assert meaning(ccmemd) == "incomplete: the model's folder ~/gone does not exist"
