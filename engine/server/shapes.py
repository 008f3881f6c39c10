"""For /openapi.json, the shapes of the answers that are not the library's own results."""

from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, Field

from engine import results
from engine.semantic import Embeddings


class Error(BaseModel):
    error: str


class Health(BaseModel):
    ok: Literal[True]
    writable: bool
    warm: bool = Field(description="Whether loading the collection into memory has ended.")


@dataclass(frozen=True, kw_only=True)
class Stats(results.Stats):
    embeddings: Embeddings | None


class Document(BaseModel):
    id: str
    text: str
    title: str
    metadata: dict[str, Any]
    sections: list[tuple[int, str]]
    parent: str | None


class Text(BaseModel):
    text: str


class Removed(BaseModel):
    removed: int


class Keyword(BaseModel):
    word: str
    score: float


class Keywords(BaseModel):
    keywords: list[Keyword]


class Term(BaseModel):
    term: str
    df: int
    idf: float | None


class Terms(BaseModel):
    terms: list[Term]


class Completions(BaseModel):
    words: list[str]


class Duplicates(BaseModel):
    groups: list[list[str]] = Field(description="The one to keep is first in each.")
    total: int = Field(description="How many groups there are in all.")
    titles: dict[str, str] = Field(description="Else first words; for each group's first few.")


class Problem(BaseModel):
    source: str
    reason: str


class Report(BaseModel):
    added: int
    updated: int
    unchanged: int
    removed: int
    skipped: list[Problem]
    failed: list[Problem]
    notes: list[Problem]
