"""What the API takes, with its limits."""

from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from engine.documents import storable_text
from engine.search.options import Scoring
from engine.server import limits
from engine.similarity import NEAR_DUPLICATE
from engine.sources.values import as_json

# pydantic cannot measure a string with a lone surrogate, and no path can hold a NUL.
_AS_STORED = BeforeValidator(
    lambda given: storable_text(given) if isinstance(given, str) else given
)

Short = Annotated[str, Field(max_length=limits.MAX_QUERY_CHARACTERS)]
Id = Annotated[Short, Field(min_length=1, description="The id as it is stored.")]
Text = Annotated[str, Field(max_length=limits.MAX_TEXT_CHARACTERS), _AS_STORED]
K = Annotated[int, Field(ge=0, le=limits.MAX_K, description="How many to return.")]
Offset = Annotated[int, Field(ge=0, le=limits.MAX_OFFSET, description="How many to skip.")]
Several = Annotated[list[Annotated[Short, _AS_STORED]], Field(max_length=limits.MAX_REPEATS)]


class _Asked(BaseModel):
    # A misspelt filter must not pass for no filter.
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Stored(_Asked):
    id: Id


class Given(_Asked):
    text: Text


class _Top(_Asked):
    k: K = 10


class _Ranked(_Top):
    min_score: float = Field(0.0, ge=0)
    where: Several = Field([], description="Conditions such as `year>=2020`. All must hold.")
    explain: bool = Field(False, description="List each term's share of the score.")
    semantic: bool = Field(False, description="Blend in meaning. Needs `termdex embed`.")


class Search(_Ranked):
    q: Short = Field(description="Any text, with the operators of `termdex search`.")
    offset: Offset = 0
    facet: Several = Field([], description="Fields whose values are counted over all matches.")
    facet_k: K = Field(limits.MAX_K, description="How many values of each, the commonest first.")
    literal: bool = Field(False, description="Read operators as text.")
    scoring: Scoring = "cosine"
    expand: bool = Field(False, description="Add the top terms of the best hits to the query.")


class SimilarToStored(_Ranked, Stored):
    pass


class SimilarToGiven(_Ranked, Given):
    pass


class KeywordsOfStored(_Top, Stored):
    pass


class KeywordsOfGiven(_Top, Given):
    pass


class _Window(_Asked):
    start: int | None = Field(None, ge=0, description="By default, where `mark` is best met.")
    mark: Short = Field("", description="Words to find in the text.")


class ReadingOfStored(_Window, Stored):
    pass


class ReadingOfGiven(_Window, Given):
    pass


class TermsOf(_Top):
    q: Short | None = Field(None, description="Without words, the commonest terms are listed.")


class Beginning(_Top):
    prefix: Short


class DuplicatesAt(_Top):
    threshold: float = Field(NEAR_DUPLICATE, ge=limits.MIN_THRESHOLD, le=1)
    offset: Offset = 0


class Named(_Asked):
    name: Short = Field(min_length=1, description="Its ending tells the kind. It is never opened.")


class Upload(Named):
    replace: bool = Field(False, description="Overwrite other documents that have the same ids.")


class Content(_Asked):
    text: str
    title: str = ""
    # As for a file: what is nested too deeply to be read back is refused.
    metadata: Annotated[dict[str, Any], AfterValidator(as_json)] = {}
