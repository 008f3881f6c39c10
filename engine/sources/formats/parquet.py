"""Parquet."""

from collections.abc import Iterator

from pyarrow.parquet import ParquetFile

from engine.sources import limits
from engine.sources.records import Records
from engine.sources.source import Source

_ROWS_A_BLOCK = 2000


def read(source: Source) -> Iterator[Records]:
    file = ParquetFile(source.file)
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    limits.require_modest_unpacking(source.size, sum(group.total_byte_size for group in groups))
    # pandas writes its row numbers under such a name.
    columns = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
    first = 1
    for batch in file.iter_batches(_ROWS_A_BLOCK, columns=columns):
        yield Records(batch.to_pylist(), list(range(first, first + len(batch))))
        first += len(batch)
