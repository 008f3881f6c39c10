"""A sentence encoder, run through ONNX Runtime."""

# mypy: disable-error-code="import-untyped"

import hashlib
import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from engine.cores import available_cores
from engine.counts import Floats
from engine.documents import storable_text
from engine.errors import InputError, MissingExtraError
from engine.semantic.codes import Codes, quantized
from engine.semantic.finding import LIMITS, POOLING, TOKENIZER, ModelFiles, find_model
from engine.storage.embeddings import Identity

try:
    import onnxruntime
    from tokenizers import Tokenizer
except ImportError:
    raise MissingExtraError("semantic search", "semantic") from None

# A text longer than the model's window is the mean of its first few. More would blur, not help.
MAX_WINDOWS = 4
_USUAL_WINDOW = 256
_LONGEST_WINDOW = 512
# Far more than any tokenizer takes for a token: the rest of a long text need not be tokenized.
_CHARACTERS_A_TOKEN = 16
_POOLINGS = {"mean": slice(None), "cls": slice(0, 1), "lasttoken": slice(-1, None)}


class Encoded(NamedTuple):
    vector: Codes
    truncated: bool


class Encoder:
    """Each text is run alone, on one thread: with 8-bit weights, a batch changes its members."""

    def __init__(self, model: str, revision: str | None = None) -> None:
        files = find_model(model, revision)
        try:
            self._load(files)
            dimensions = len(self._pooled(self._first + self._last + self._tokens("a")))
        except Exception as error:  # both libraries raise errors with no common base
            reason = str(error).strip().partition("\n")[0]
            raise InputError(f"cannot use {files.model!r} as an encoder: {reason}") from error
        self.identity = Identity(files.model, files.revision, _fingerprint(files), dimensions)

    def encode(self, text: str) -> Encoded:
        """A text without a letter or a digit means nothing, and is all zeros."""
        most = self._room * MAX_WINDOWS
        opening = storable_text(" ".join(text[: most * 1000].split())[: most * _CHARACTERS_A_TOKEN])
        tokens = self._tokens(opening) if any(map(str.isalnum, opening)) else []
        total = np.zeros(self.identity.dimensions)
        for start in range(0, min(len(tokens), most), self._room):
            window = tokens[start : start + self._room]
            vector = self._pooled(self._first + window + self._last)
            total += vector * (len(window) / (np.linalg.norm(vector) or 1))
        return Encoded(quantized(total), len(tokens) > most)

    def encode_all(self, texts: Sequence[str], threads: int | None) -> list[Encoded]:
        """Copies are encoded once."""
        distinct = list(dict.fromkeys(texts))
        with ThreadPoolExecutor(threads or available_cores(), "termdex-encode") as pool:
            found = dict(zip(distinct, pool.map(self.encode, distinct), strict=True))
        return [found[text] for text in texts]

    def _load(self, files: ModelFiles) -> None:
        tokenizer = Tokenizer.from_file(str(files.folder / TOKENIZER))
        tokenizer.padding = tokenizer.truncation = None
        self._tokenizer = tokenizer.compile()
        bare, framed = self._tokens("a"), self._tokenizer.encode("a").ids
        start = framed.index(bare[0])
        self._first, self._last = framed[:start], framed[start + len(bare) :]
        window = _json(files.folder / LIMITS).get("max_seq_length") or _USUAL_WINDOW
        self._room = min(window, _LONGEST_WINDOW) - len(self._first + self._last)
        self._pooling = _pooling(_json(files.folder / POOLING))

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        onnxruntime.disable_telemetry_events()
        self._session = onnxruntime.InferenceSession(
            str(files.weights), options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [each.name for each in self._session.get_inputs()]
        outputs = [each.name for each in self._session.get_outputs()]
        self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]

    def _tokens(self, text: str) -> list[int]:
        """[SEP] in a text is text."""
        encoding = self._tokenizer.encode(
            text, add_special_tokens=False, encode_special_tokens=True
        )
        return encoding.ids

    def _pooled(self, tokens: list[int]) -> Floats:
        ids = np.array([tokens], np.int64)
        known = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        fed = {name: known[name] for name in self._inputs if name in known}
        found: Floats = self._session.run([self._output], fed)[0][0]
        return found if found.ndim == 1 else found[self._pooling].mean(axis=0)


def _json(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes())) if path.is_file() else {}


def _pooling(config: dict[str, Any]) -> slice:
    """The tokens whose mean is the text's vector."""
    flags = [key for key, is_on in config.items() if key.startswith("pooling_mode_") and is_on]
    names = [flag.split("_")[2] for flag in flags] or [config.get("pooling_mode", "mean")]
    if len(names) > 1 or names[0] not in _POOLINGS:
        raise ValueError(f"its pooling is {names}, and not one of {', '.join(_POOLINGS)}")
    return _POOLINGS[names[0]]


def _fingerprint(files: ModelFiles) -> str:
    digests = hashlib.sha256()
    outside_weights = files.weights.with_name(f"{files.weights.name}_data")
    others = (files.folder / name for name in (TOKENIZER, LIMITS, POOLING))
    for path in filter(Path.is_file, (files.weights, outside_weights, *others)):
        with path.open("rb") as file:
            digests.update(hashlib.file_digest(file, "sha256").digest())
    return digests.hexdigest()
