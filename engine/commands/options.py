"""Options that several commands share, and opening the collection that they name."""

import gc
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from engine.errors import TermdexError

if TYPE_CHECKING:
    from engine.index import Index

_WHERE = "Collection"
# Python's default of 700 would walk each batch of records many times over.
_ALLOCATIONS_A_COLLECTION = 200_000


def _from_collection(context: typer.Context, read: Callable[["Index"], list[str]]) -> list[str]:
    """For shell completion, which has no place to show an error."""
    try:
        with open_index(context.params.get("db"), context.params.get("schema")) as index:
            return read(index)
    except (TermdexError, OSError):
        return []


def complete_field(context: typer.Context, incomplete: str) -> list[str]:
    # The shell is given these as they are, so only names that mean nothing to it are offered.
    names = _from_collection(context, lambda index: index.fields())
    return [name for name in names if name.replace(".", "_").replace("-", "_").isidentifier()]


def complete_word(context: typer.Context, incomplete: str) -> list[str]:
    return _from_collection(context, lambda index: index.complete(incomplete, 30))


Db = Annotated[
    str | None,
    typer.Option(
        "--db",
        metavar="PATH_OR_URL",
        help="A SQLite file or a postgresql:// URL. Default: $TERMDEX_DB, else ./termdex.db.",
        rich_help_panel=_WHERE,
    ),
]
Schema = Annotated[
    str | None,
    typer.Option(
        "--schema",
        metavar="NAME",
        help="The PostgreSQL schema that is the collection. Default: termdex.",
        rich_help_panel=_WHERE,
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Csv = Annotated[bool, typer.Option("--csv", help="Print the rows as CSV.")]
K = Annotated[int, typer.Option("-k", min=0, metavar="N", help="How many to show.")]
MinScore = Annotated[float, typer.Option(metavar="SCORE", help="Leave out lower scores.")]
Where = Annotated[
    list[str] | None,
    typer.Option(
        metavar="CONDITION",
        help="Only documents that meet it: tag=x, 'year>=2020', 'kind in pdf,md', 'path=docs/*'. "
        "Repeat for several.",
        autocompletion=complete_field,
    ),
]
Scoring = Annotated[Literal["cosine", "bm25"], typer.Option(help="The ranking formula.")]
Expand = Annotated[
    bool, typer.Option("--expand", help="Add the top words of the best hits to the query.")
]
Explain = Annotated[bool, typer.Option("--explain", help="Show each word's share of the score.")]


def open_index(
    db: str | None, schema: str | None, *, create: bool = False, **settings: Any
) -> "Index":
    from engine.index import Index

    # main() turned the collector off for the imports, whose objects need never be looked at.
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_A_COLLECTION)
    gc.enable()
    return Index(db, schema=schema, create=create, **settings)
