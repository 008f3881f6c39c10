"""Rows to insert, as columns. Ranges and joined values spare Python an object for each row."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.counts import Ints


@dataclass(frozen=True)
class Joined:
    """Value i is data[starts[i]:stops[i]]. In a nullable column, an empty one is null."""

    data: bytes | bytearray
    starts: Ints
    stops: Ints
    #: For a text column, the same values as strings.
    texts: Sequence[str | None] | None = None

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Joined":
        """Raises ValueError if a text holds a NUL or a lone surrogate, as no stored one may."""
        data = "\0".join(["", *texts, ""]).encode()
        edges = (np.frombuffer(data, np.uint8) == 0).nonzero()[0]
        if len(edges) != len(texts) + 1:
            raise ValueError("a text holds a NUL")
        return cls(data, edges[:-1] + 1, edges[1:], texts)

    @classmethod
    def nullable(cls, texts: Sequence[str | None]) -> "Joined":
        return replace(cls.of([text or "" for text in texts]), texts=texts)

    def __len__(self) -> int:
        return len(self.starts)

    def __iter__(self) -> Iterator[Any]:
        if self.texts is not None:
            return iter(self.texts)
        return map(self.data.__getitem__, map(slice, self.starts.tolist(), self.stops.tolist()))


Column = Sequence[Any] | Joined
#: The key comes first.
Columns = Mapping[str, Column]
