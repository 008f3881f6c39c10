"""Parquet."""

from collections.abc import Iterator

from pyarrow.parquet import ParquetFile

from engine.sources import limits
from engine.sources.records import Records, to_dicts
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
        rows = zip(*(column.to_pylist() for column in batch.columns), strict=True)
        records = to_dicts(batch.schema.names, rows)  # twice as fast as batch.to_pylist()
        yield Records(records, list(range(first, first + len(records))))
        first += len(batch)
