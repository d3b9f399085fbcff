"""Text to a vector of length 1."""

import json
import os
import unicodedata
from collections.abc import Sequence
from pathlib import Path

# The encoder is started for a text or two, and a pool of threads would take longer to start than they do.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from compound_memory.core.semantic.download import TOKENIZER, WEIGHTS, kept

Vector = NDArray[numpy.float32]
FEW_CHARACTERS = 3000
_DROPPED = ("Mn", "C")


class Encoder:
    def __init__(self, home: Path) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.log_severity_level = 4
        options.add_session_config_entry("session.disable_prepacking", "1")
        self._session = onnxruntime.InferenceSession(kept(home, WEIGHTS), options, ["CPUExecutionProvider"])
        self._definition = json.loads(kept(home, TOKENIZER).read_bytes()) | {"padding": None}

    def __call__(self, texts: Sequence[str]) -> list[Vector]:
        """A vector for each text, one at a time: the quantised model scales by the batch, which would change them."""
        vectors = []
        for ids in self.tokens(texts):
            tokens = numpy.array([ids], numpy.int64)
            inputs = {"input_ids": tokens, "attention_mask": numpy.ones_like(tokens), "token_type_ids": 0 * tokens}
            vectors.append(unit(self._session.run(None, inputs)[0][0].mean(axis=0)))
        return vectors

    def tokens(self, texts: Sequence[str]) -> list[list[int]]:
        """Each text's token ids. The vocabulary is cut to the pieces that occur: compiling it all is too slow."""
        texts = [text.encode("utf-8", "replace").decode() for text in texts]
        model = self._definition["model"]
        # What the tokenizer's normalizer drops or changes, so that every piece that it can use is in `plain`.
        letters = unicodedata.normalize("NFD", " ".join(set(" ".join(texts).split(" "))))
        plain = "".join(
            c.lower() for c in letters if c != "\ufffd" and not unicodedata.category(c).startswith(_DROPPED)
        )
        if len(plain) < FEW_CHARACTERS:
            vocabulary = model["vocab"].items()
            used = {piece: n for piece, n in vocabulary if piece.removeprefix("##") in plain or piece[0] == "["}
            model = model | {"vocab": used}
        tokenizer = Tokenizer.from_str(json.dumps(self._definition | {"model": model})).compile()
        return [tokenizer.encode(text).ids for text in texts]


def unit(vector: Vector) -> Vector:
    scaled: Vector = vector / numpy.linalg.norm(vector)
    return scaled
