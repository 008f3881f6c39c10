import pytest

from engine.semantic import DEFAULT_MODEL
from tests.semantic.samples import real_encoder


@pytest.fixture(scope="session", autouse=True)
def encoder():
    return real_encoder()


@pytest.fixture
def model_folder(encoder, tmp_path):
    """A local copy, to change."""
    from engine.semantic.finding import find_model

    files, folder = find_model(DEFAULT_MODEL, encoder.identity.revision), tmp_path / "model"
    folder.mkdir()
    (folder / "model.onnx").symlink_to(files.weights)
    (folder / "tokenizer.json").symlink_to(files.folder / "tokenizer.json")
    return folder
