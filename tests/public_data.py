"""The public sets of docs/quality.md, which are no part of the project."""

import os
from pathlib import Path

import pytest


def public_data(name):
    folder = Path(os.environ.get("TERMDEX_DATA", ""), name)
    if not folder.is_dir():
        pytest.skip(f"$TERMDEX_DATA has no folder {name}")
    return folder
