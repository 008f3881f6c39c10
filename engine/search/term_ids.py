"""From the texts of queries to the term ids that the kernel takes."""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat

from engine.analysis import Analyzer
from engine.search.layout import END_OF_QUERY, UNKNOWN

END = array("i", [END_OF_QUERY]).tobytes()
_MOST_KEPT_BYTES = 1 << 24
_BYTES_AN_ENTRY = 120
_END_CHUNK = b"\0"  # the byte table leaves it in no chunk
_BETWEEN_TEXTS = b" %b " % _END_CHUNK


class TermIds(dict[bytes, bytes]):
    """Each recent chunk's ids, packed. Valid until the collection has a new term.

    Queries repeat their chunks, so most are analysed by one split and a lookup for each.
    """

    def __init__(self, analyzer: Analyzer, ids: Mapping[str, int]) -> None:
        self._analyzer, self._ids, self._bytes = analyzer, ids, 0

    def of(self, texts: Sequence[str]) -> bytes:
        analyzer = self._analyzer
        if analyzer.ngrams > 1:  # terms span chunks
            return END.join([self._packed(analyzer.analyze(text)) for text in texts]) + END
        table = analyzer.byte_table
        spaced = _BETWEEN_TEXTS.join(
            [text.encode("utf-8", "replace").translate(table) for text in texts]
        )
        return b"".join(map(self.__getitem__, spaced.split())) + END

    def __missing__(self, chunk: bytes) -> bytes:
        if self._bytes > _MOST_KEPT_BYTES:
            self.clear()
            self._bytes = 0
        analyzer = self._analyzer
        terms, _ = analyzer.terms_of_each(analyzer.words(chunk.decode()))
        self[chunk] = packed = END if chunk == _END_CHUNK else self._packed(terms)
        self._bytes += len(chunk) + len(packed) + _BYTES_AN_ENTRY
        return packed

    def _packed(self, terms: Iterable[str]) -> bytes:
        return array("i", map(self._ids.get, terms, repeat(UNKNOWN))).tobytes()
