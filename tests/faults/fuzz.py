"""Coverage-guided fuzzing of our own parsers and decoders. It needs `pip install atheris`.

    python -m tests.faults.fuzz blobs|queries|filters -max_total_time=60

An input that it finds belongs in the tests of the module that failed.
"""

import sys
from contextlib import suppress
from functools import cache


@cache
def _index():
    from engine import Document, Index

    index = Index(":memory:", memory_limit=0)
    values = [
        1,
        2.5,
        "3",
        "x y",
        "2024-05-01",
        "2024-05-01T10:00:00Z",
        True,
        None,
        [1, "a"],
        {"b": 1},
    ]
    text = "The ferry isn't late: max_pool_size 3.11 C++ 图书馆 Straße"
    index.add(Document(str(n), text[n:], "Tea", {"a": value}) for n, value in enumerate(values))
    return index


def blobs(data):
    from engine import StorageError
    from engine.storage import codec

    with suppress(StorageError):
        rows = codec.unpack_rows(data.split(b"|"), 2**20)
        assert ((rows.keys >= 0) & (rows.keys < 2**20) & (rows.counts > 0)).all()
        again = codec.unpack_rows(list(codec.pack_rows(rows)), 2**20)
        assert (again.keys.tolist(), again.counts.tolist()) == (
            rows.keys.tolist(),
            rows.counts.tolist(),
        )
    with suppress(StorageError):
        numbers = codec.unpack_numbers(data, 2**16).tolist()
        assert numbers == sorted(set(numbers)) and all(0 <= number < 2**16 for number in numbers)


def queries(data):
    for hit in _index().search_results(data.decode(errors="surrogateescape"), explain=True).hits:
        assert 0 < hit.score <= 1


def filters(data):
    from engine import InputError

    text = data.decode(errors="surrogateescape")
    for condition in (text, f"a{text}", f"modified{text}"):
        with suppress(InputError):
            _index().search("tea", where=[condition])


if __name__ == "__main__":
    import atheris

    with atheris.instrument_imports(include=["engine"]):
        queries(b'"the ferry" lat* +fery~ -x')
        filters(b">1")
    atheris.Setup(
        [sys.argv[0], "-max_len=200", "-timeout=10", *sys.argv[2:]], globals()[sys.argv[1]]
    )
    atheris.Fuzz()
