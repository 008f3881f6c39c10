"""An install without the `learn` and `semantic` extras."""

import subprocess
import sys

import pytest

from engine import Document

HIDDEN = ["sklearn", "onnxruntime", "tokenizers", "huggingface_hub"]
PROGRAM = f"""
import sys
sys.modules.update(dict.fromkeys({HIDDEN}))
from engine.commands import main
main()
"""


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        (["search", "tea"], 0, "green tea"),
        (["classify", "--label", "kind"], 1, "pip install 'termdex[learn]'"),
        (["embed"], 1, "pip install 'termdex[semantic]'"),
        (["search", "tea", "--semantic"], 1, "pip install 'termdex[semantic]'"),
    ],
)
def test_only_the_features_that_need_them_ask_for_them(sqlite_place, arguments, code, said):
    sqlite_place.open().add([Document("a", "green tea")])
    command = [sys.executable, "-c", PROGRAM, *arguments, *sqlite_place.arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == code
    assert said in done.stdout + done.stderr
    assert "Traceback" not in done.stderr
