"""Recall by meaning, with the real default model."""

import contextlib
import importlib.util
import json
import os
import shutil
import sqlite3
import sys

import pytest

from ccmemd import config
from ccmemd.errors import Failure
from ccmemd.recall import meaning, model_files, vectors
from tests.sessions.past import DECISION, agent, claude, user
from tests.sessions.test_keeping import aged
from tests.support.daemon import Daemon
from tests.support.home import eventually, require

from .test_recall import texts

pytestmark = pytest.mark.slow

PHOTOS = "Pictures from phones are displayed sideways."
QUESTION = "images have wrong rotation"


@pytest.fixture(scope="session")
def fetched(tmp_path_factory):
    require(importlib.util.find_spec("onnxruntime"), "the meaning extra is not installed")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(folder := tmp_path_factory.mktemp("model")))
        patch.setenv("HF_HOME", str(folder))
        try:
            meaning.fetch(meaning.DEFAULT_MODEL)
        except Failure as failure:
            if not failure.cause.startswith("cannot fetch"):
                raise
            require(False, failure.cause)
        return os.path.dirname(model_files.locate(meaning.DEFAULT_MODEL).tokenizer)


@pytest.fixture
def model(home, fetched):
    """A copy of the model's files in a folder of the user's."""
    shutil.copytree(fetched, home.path / "my model")
    home.configure('[recall]\nmodel = "~/my model"\n[sessions]\nkeep = "forever"')
    return "~/my model"


def embedded():
    return meaning.coverage(config.load().recall_model)


def stored_vectors(home):
    with contextlib.closing(sqlite3.connect(home.data / "derived/vectors.db")) as db:
        return {vector for (vector,) in db.execute("SELECT vector FROM vectors")}


def test_a_question_with_none_of_the_words_finds_the_answer_once_it_is_embedded(home, model):
    claude(home, "a", PHOTOS)
    claude(home, "b", DECISION, project="blog")
    assert texts(home, QUESTION) == [] and texts(home, "phones") == [PHOTOS]
    assert (meaning.embed_pending(model), meaning.embed_pending(model)) == (2, 0)
    assert texts(home, QUESTION) == [PHOTOS]
    assert texts(home, QUESTION, here=str(home.work / "shop")) == [PHOTOS]
    assert texts(home, QUESTION, here=str(home.work / "blog")) == []


def test_nothing_is_printed_if_words_occur_nowhere_and_no_passage_is_close(home, model, ccmemd):
    claude(home, "a", DECISION, agent("The printer at the office is out of paper again."))
    question = "how long is the queue at the dentist"
    assert DECISION in texts(home, question)  # what has no vector yet is given the benefit
    meaning.embed_pending(model)
    assert ccmemd("recall", question).raw.startswith("Nothing matches.\nNo note or past session")
    assert texts(home, "which database runs the job queue")[0] == DECISION
    claude(home, "b", "The queue at the tooth doctor is long.")
    assert "tooth" in texts(home, question)[0]


def test_a_page_of_distant_passages_is_short_and_says_so(home, model, ccmemd):
    claude(home, "a", *(agent(f"The build pipeline {n} has a cold cache.") for n in range(9)))
    claude(home, "b", "Parse each saved page of the crawler with Beautiful Soup and lxml.")
    meaning.embed_pending(model)
    assert ccmemd("recall", "beautiful and cold").raw.startswith("Nothing comes close.")
    assert len(texts(home, "beautiful and cold")) <= 3 < len(texts(home, "cold cache"))


def test_one_word_of_the_askers_own_hides_no_answer(home, model, ccmemd):
    setting = "procd_set_param env GOGC=20 # for blocky"
    claude(home, "a", DECISION, agent(setting))
    meaning.embed_pending(model)
    page = ccmemd("recall", "blocky thrift").raw
    assert page.startswith("No note or past session has: `thrift`. Nothing comes close.")
    assert setting in page


def test_embedding_goes_newest_first_and_resumes_where_it_was_stopped(home, model):
    claude(home, "old", *(agent(f"Step number {n} is done.") for n in range(100)))
    claude(home, "new", PHOTOS, day=2)
    meaning.embed_pending(model, carry_on=lambda: not vectors.exist() or not stored_vectors(home))
    assert embedded() == (64, 101) and texts(home, QUESTION)[0] == PHOTOS
    assert meaning.embed_pending(model) == 37


def test_other_weights_in_the_same_folder_are_noticed(home, model):
    claude(home, "a", PHOTOS)
    meaning.embed_pending(model)
    with open(home.path / "my model/tokenizer.json", "a") as stream:
        stream.write("\n")
    assert embedded() == (0, 1) and texts(home, QUESTION) == []
    assert meaning.embed_pending(model) == 1 and texts(home, QUESTION) == [PHOTOS]


@pytest.mark.parametrize(
    ("file", "content", "complaint"),
    [
        ("tokenizer.json", None, "has no tokenizer.json"),
        ("onnx/model_quantized.onnx", None, "has no ONNX file"),
        ("tokenizer.json", "[]", "does not hold a usable embedding model"),
        ("onnx/model_quantized.onnx", "a pointer", "does not hold a usable embedding model"),
    ],
)
def test_a_wrong_folder_is_named_and_words_still_work(
    home, model, ccmemd, file, content, complaint
):
    claude(home, "a", PHOTOS)
    (file := home.path / "my model" / file).unlink()
    if content:
        file.write_text(content)
    with pytest.raises(Failure, match=f"~/my model {complaint}"):
        meaning.fetch(model)
    said = ccmemd("recall", "phones").text
    assert PHOTOS in said and "by words alone" in said and complaint in said


def test_recall_never_fetches_a_model(home, fetched, ccmemd, monkeypatch):
    home.configure(f'[recall]\nmodel = "{meaning.DEFAULT_MODEL}"')
    monkeypatch.setattr(model_files, "download", None)
    assert "ccmemd setup meaning" in ccmemd("recall", "phones").text
    shutil.copytree(fetched, home.data / "models" / meaning.DEFAULT_MODEL)
    parts = json.loads(ccmemd("setup", "--json").raw)
    assert [part["state"] for part in parts if part["part"] == "meaning"] == ["on"]
    meaning.remove()
    assert not (home.data / "models").exists() and not vectors.exist()


def test_a_missing_extra_is_named(home, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(Failure, match="needs an extra"):
        meaning.fetch(meaning.DEFAULT_MODEL)


@pytest.mark.parametrize("name", ["../../x", "model", "a/b/c", "./here"])
def test_what_is_neither_a_name_nor_a_folder_is_refused(home, name):
    with pytest.raises(Failure, match="neither a hub name nor a folder"):
        model_files.locate(name)


@pytest.mark.parametrize("what", ["session", "text", "note", "purge"])
def test_erasing_takes_its_own_vector_and_no_other(home, model, ccmemd, what):
    _, store = home.project("shop", {"keep.md": "Builds run with make."})
    claude(home, "other", DECISION)
    meaning.embed_pending(model)
    others = stored_vectors(home)
    if what == "note":
        (file := store / "photos.md").write_text(PHOTOS)
    else:
        file = aged(claude(home, "photos", user(PHOTOS)), 1 if what == "purge" else 31)
    meaning.embed_pending(model)
    (own,) = stored_vectors(home) - others
    file.unlink()
    if what in ("session", "text"):
        assert texts(home, QUESTION) == [PHOTOS]  # it outlasts the transcript
    commands = {
        "session": ["forget", "--session", "photos", "--yes"],
        "text": ["forget", "--text", "displayed sideways", "--yes"],
        "note": ["forget", "shop", "photos.md", "--yes"],
        "purge": ["recall", "anything"],
    }
    ccmemd(*commands[what])
    assert stored_vectors(home) == others
    assert own not in (home.data / "derived/vectors.db").read_bytes()


@pytest.mark.slow
def test_the_daemon_embeds_what_is_said_without_being_reloaded(home, model):
    home.configure("")
    claude(home, "b", DECISION)
    daemon = Daemon(home)
    home.configure(f'[recall]\nmodel = "{model}"')
    claude(home, "a", PHOTOS)
    eventually(lambda: "recall: embedded 2 passages" in daemon.log(), 90)
    assert texts(home, QUESTION) == [PHOTOS]


def test_the_model_runs_without_onnxruntimes_telemetry(home, model):
    claude(home, "a", PHOTOS)
    meaning.embed_pending(model)
    env = {"ORT_DISABLE_TELEMETRY": "0", "CI": "", "XDG_CACHE_HOME": str(home.path / ".cache")}
    assert PHOTOS in home.run("recall", QUESTION, env=env).stdout
    assert not list(home.path.rglob(".onnxruntime"))  # its device id and its queue of reports
