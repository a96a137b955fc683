"""Text as vectors, by a sentence model in ONNX. Only this module needs the `meaning` extra."""

import functools
import json
import os
from collections.abc import Iterable
from typing import Any

# Otherwise importing onnxruntime saves a device id and starts reporting to Microsoft.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy
import onnxruntime  # type: ignore[import-untyped, unused-ignore]
from numpy.typing import NDArray
from tokenizers import Tokenizer  # type: ignore[import-untyped, unused-ignore]

from ..errors import Failure, explain
from ..text.display import printable, short_path
from .model_files import ModelFiles

_TRUNCATION = {"max_length": 256, "strategy": "LongestFirst", "direction": "Right", "stride": 0}
_ERRORS_ONLY = 4


class Embedder:
    def __init__(self, files: ModelFiles) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = _ERRORS_ONLY
        onnxruntime.disable_telemetry_events()
        try:
            with open(files.tokenizer, encoding="utf-8-sig") as stream:
                described = json.load(stream) | {"padding": None, "truncation": _TRUNCATION}
            tokenizer: Any = Tokenizer.from_str(json.dumps(described))
            # From version 1 on, only a compiled tokenizer encodes.
            self._tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
            self._session = onnxruntime.InferenceSession(
                files.network, options, providers=["CPUExecutionProvider"]
            )
            self._inputs = [one.name for one in self._session.get_inputs()]
            self._unit_vector("a test")
        except Exception as error:  # both libraries raise plain exceptions
            folder = printable(short_path(os.path.dirname(files.tokenizer)))
            raise Failure(
                f"{folder} does not hold a usable embedding model: {explain(error)}",
                "It must be a sentence model in ONNX, with its own tokenizer.json.",
            ) from None

    def embed(self, text: str) -> bytes:
        """A byte for each dimension, scaled to use the whole range."""
        vector = self._unit_vector(text)
        return bytes((vector * (127 / abs(vector).max())).round().astype(numpy.int8).tobytes())

    def nearest(
        self, text: str, batches: Iterable[list[tuple[int, bytes]]], most: int
    ) -> dict[int, float]:
        """The keys of the vectors closest to the text, each with its cosine."""
        wanted = self._unit_vector(text)
        keys: list[int] = []
        cosines = []
        for batch in batches:
            some_keys, blobs = zip(*batch, strict=True)
            matrix = numpy.frombuffer(b"".join(blobs), numpy.int8).reshape(len(batch), -1)
            rows = matrix.astype(numpy.float32)
            lengths = numpy.sqrt(numpy.einsum("ij,ij->i", rows, rows))
            cosines.append(numpy.einsum("ij,j->i", rows, wanted) / lengths)
            keys += some_keys
        if not keys:
            return {}
        every = numpy.concatenate(cosines)
        return {keys[at]: float(every[at]) for at in numpy.argsort(-every)[:most]}

    def _unit_vector(self, text: str) -> NDArray[numpy.float32]:
        # One text at a time: a quantized model's result depends on the rest of its batch.
        ids = numpy.array([self._tokenizer.encode(text).ids], numpy.int64)
        known = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        output = self._session.run(None, {name: known[name] for name in self._inputs})[0][0]
        if output.ndim != 2:
            raise ValueError("it gives no vector for each token")
        mean = output.mean(axis=0)
        return numpy.asarray(mean / numpy.linalg.norm(mean), numpy.float32)


@functools.lru_cache(maxsize=1)
def load(files: ModelFiles, fingerprint: str) -> Embedder:
    """Once for a server that answers many questions, and again if the files have changed."""
    return Embedder(files)
