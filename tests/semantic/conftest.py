import os

import pytest

from engine import TermdexError
from engine.semantic import DEFAULT_MODEL


@pytest.fixture(scope="session", autouse=True)
def encoder():
    """The real model. The first run downloads it."""
    try:
        from engine.semantic.encoder import Encoder

        return Encoder(DEFAULT_MODEL)
    except TermdexError as error:
        reason = f"semantic search is not tested, as its model cannot be had: {error}"
        (pytest.fail if os.environ.get("TERMDEX_REQUIRE_ALL") else pytest.skip)(reason)


@pytest.fixture
def model_folder(encoder, tmp_path):
    """A local copy, to change."""
    from engine.semantic.finding import find_model

    files, folder = find_model(DEFAULT_MODEL, encoder.identity.revision), tmp_path / "model"
    folder.mkdir()
    (folder / "model.onnx").symlink_to(files.weights)
    (folder / "tokenizer.json").symlink_to(files.folder / "tokenizer.json")
    return folder
