"""Meaning beyond shared words: a sentence encoder, its stored vectors, and the blended score."""

from dataclasses import dataclass

#: sentence-transformers/all-MiniLM-L6-v2, in ONNX with 8-bit weights.
DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"


@dataclass(frozen=True, slots=True)
class Embeddings:
    model: str
    dimensions: int
    #: How many documents have one; in a collection that is split, how many parts.
    vectors: int


@dataclass(frozen=True, slots=True)
class EmbedReport:
    """In a collection that is split, the counts are of parts."""

    model: str
    dimensions: int
    embedded: int
    unchanged: int
    #: How many of those embedded were too long to be read to their end.
    truncated: int
