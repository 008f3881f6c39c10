"""From a model's name to a folder that holds its files."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from engine.errors import InputError, MissingExtraError
from engine.semantic import DEFAULT_MODEL

TOKENIZER, LIMITS, POOLING = "tokenizer.json", "sentence_bert_config.json", "1_Pooling/config.json"
# The first that a model has is used. 8-bit weights run twice as fast and rank as well.
_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_DEFAULT_ALIASES = ("all-minilm-l6-v2", "sentence-transformers/all-minilm-l6-v2")


class ModelFiles(NamedTuple):
    model: str
    revision: str | None  # None for a local folder
    folder: Path
    weights: Path


def find_model(model: str, revision: str | None = None) -> ModelFiles:
    """A revision that is in Hugging Face's cache is used without the network."""
    folder = Path(model).expanduser()
    if revision is None and model and folder.is_dir():
        return _in_folder(str(folder.resolve()), None, folder)
    if folder.is_absolute() or model.startswith(".") or not model:
        raise InputError(f"the model's folder {model!r} is missing; use `termdex embed --model`")
    try:
        import huggingface_hub as hub
    except ImportError:
        raise MissingExtraError("a model from Hugging Face", "semantic") from None
    name = DEFAULT_MODEL if model.lower() in _DEFAULT_ALIASES else model
    cached = _cached(hub, name, revision)
    if cached and revision:
        return cached
    try:
        info = hub.model_info(name, revision=revision)
        listed = {each.rfilename for each in info.siblings or ()}
        weights = _weights(name, listed.__contains__)
        # The tokenizer comes last, so that it is cached only if everything is.
        wanted = (weights, f"{weights}_data", LIMITS, POOLING, TOKENIZER)
        paths = [hub.hf_hub_download(name, f, revision=revision) for f in wanted if f in listed]
    except InputError:
        raise
    except Exception as error:  # the client raises those of whichever HTTP library it uses
        if cached:
            return cached
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        raise InputError(
            f"cannot get the model {name!r} from Hugging Face: {reason}; "
            "`termdex embed --model` also takes a local folder"
        ) from error
    snapshot = Path(paths[-1]).parent
    return _in_folder(name, snapshot.name, snapshot)


def _cached(hub: ModuleType, name: str, revision: str | None) -> ModelFiles | None:
    with suppress(ValueError):  # a malformed name, or a snapshot without weights
        if isinstance(path := hub.try_to_load_from_cache(name, TOKENIZER, revision=revision), str):
            return _in_folder(name, Path(path).parent.name, Path(path).parent)
    return None


def _in_folder(model: str, revision: str | None, folder: Path) -> ModelFiles:
    weights = _weights(model, lambda name: (folder / name).is_file())
    return ModelFiles(model, revision, folder, folder / weights)


def _weights(model: str, has: Callable[[str], bool]) -> str:
    found = next(filter(has, _WEIGHTS), None)
    if found is None or not has(TOKENIZER):
        raise InputError(
            f"the model {model!r} has no {TOKENIZER if found else 'model.onnx'}; "
            f"choose one that is exported to ONNX, such as {DEFAULT_MODEL}"
        )
    return found
