"""Finding an embedding model's files on this machine, and fetching them from the hub."""

import hashlib
import importlib.util
import os
import re
from typing import NamedTuple

from .. import locations
from ..errors import Failure, explain
from ..text.display import printable, short_path
from ..text.remedy import Remedy
from .extra import installing_again

SET_UP = Remedy("To fetch it", ("setup", "meaning"))
_TOKENIZER = "tokenizer.json"
# The first that a model has is used.
_NETWORKS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_LIBRARIES = ("numpy", "onnxruntime", "tokenizers", "huggingface_hub")
_SAMPLES = 64
_SAMPLE_BYTES = 4096


class ModelFiles(NamedTuple):
    tokenizer: str
    network: str

    def fingerprint(self) -> str:
        """The same for a copy, and different for other weights. Samples spare reading them all."""
        digest = hashlib.blake2b(digest_size=16)
        for file in self:
            with open(file, "rb") as stream:
                size = os.fstat(stream.fileno()).st_size
                digest.update(b"%d" % size)
                for sample in range(_SAMPLES):
                    digest.update(
                        os.pread(stream.fileno(), _SAMPLE_BYTES, size * sample // _SAMPLES)
                    )
        return digest.hexdigest()


def downloads_folder() -> str:
    return os.path.join(locations.data_folder(), "models")


def is_folder(model: str) -> bool:
    return model.startswith(("/", "~"))


def require_extra() -> None:
    if not all(map(importlib.util.find_spec, _LIBRARIES)):
        raise Failure("recall by meaning needs an extra", installing_again())


def locate(model: str) -> ModelFiles:
    """Without the network."""
    folder = _folder_of(model)
    networks = list(filter(os.path.isfile, (f"{folder}/{name}" for name in _NETWORKS)))
    tokenizer = f"{folder}/{_TOKENIZER}"
    if networks and os.path.isfile(tokenizer):
        return ModelFiles(tokenizer, networks[0])
    if not is_folder(model):
        raise Failure(f"the model {model} has not been fetched", SET_UP)
    lack = f"has no {_TOKENIZER if networks else 'ONNX file'}"
    raise Failure(
        f"the model's folder {printable(short_path(folder))} "
        + (lack if os.path.isdir(folder) else "does not exist"),
        f"It must hold {_TOKENIZER} and one of {', '.join(_NETWORKS)}.",
    )


def possible_files(model: str) -> list[str]:
    """Those whose coming, going or change can make it another model."""
    try:
        return [f"{_folder_of(model)}/{name}" for name in (_TOKENIZER, *_NETWORKS)]
    except Failure:
        return []


def download(model: str) -> None:
    """The only use of the network in recall."""
    from huggingface_hub import hf_hub_download

    folder = _folder_of(model)
    locations.make_data_folder()
    for choices in ((_TOKENIZER,), _NETWORKS):
        errors = []
        for name in choices:
            try:
                hf_hub_download(model, name, local_dir=folder)
                break
            except Exception as error:  # its own errors and its HTTP client's share no base
                errors.append(error.__cause__ or error)
        else:
            raise Failure(
                f"cannot fetch {choices[0]} of {model}: {explain(errors[0])}",
                "Check the name and the network, or name a folder that holds the model's files.",
            )


def _folder_of(model: str) -> str:
    if is_folder(model):
        return locations.absolute(model)
    if not _HUB_NAME.fullmatch(model):
        raise Failure(
            f"{printable(model)} is neither a hub name nor a folder",
            "A hub name is OWNER/MODEL, and a folder begins with / or ~/.",
        )
    return os.path.join(downloads_folder(), model)
