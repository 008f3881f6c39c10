"""The collection as a matrix for other programs."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.io import mmwrite
from scipy.sparse import save_npz

from engine.collection import Collection
from engine.errors import InputError
from engine.similarity.texts import all_terms
from engine.similarity.vectors import Matrix, Vectors

SUFFIXES = (".npz", ".mtx")


class LabelledMatrix(NamedTuple):
    """A row for each id and a column for each term, both in code-point order."""

    matrix: Matrix
    ids: list[str]
    terms: list[str]


def labelled(vectors: Vectors, collection: Collection | None) -> LabelledMatrix:
    term_ids = all_terms(collection) if collection else {}
    terms = sorted(term_ids)
    columns = np.fromiter(map(term_ids.__getitem__, terms), np.int64, len(terms))
    # Turning the matrix twice is quicker than sorting each row.
    matrix = vectors.matrix.tocsc()[:, columns].tocsr()
    matrix.data *= np.sign(vectors.idf[columns])[matrix.indices]
    return LabelledMatrix(matrix, vectors.ids, terms)


def require_matrix_path(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"a matrix is saved as {' or '.join(SUFFIXES)}, not as {path.name!r}")


def save(labelled: LabelledMatrix, path: Path) -> list[Path]:
    """The matrix, and beside it the ids and terms as JSON. Returns both paths.

    As numpy strings inside the .npz, every id would take the room of the longest.
    """
    matrix, ids, terms = labelled
    with path.open("wb") as file:
        if path.suffix.lower() == ".npz":
            save_npz(file, matrix)
        else:
            mmwrite(file, matrix, symmetry="general")
    labels = path.with_name(f"{path.name}.json")
    labels.write_text(json.dumps({"ids": ids, "terms": terms}), encoding="ascii")
    return [path, labels]
