"""Options that several commands share, and opening the collection that they name."""

import gc
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from engine.index import Index

_WHERE = "Collection"
# Python's default of 700 would walk each batch of records many times over.
_ALLOCATIONS_A_COLLECTION = 200_000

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


def open_index(
    db: str | None, schema: str | None, *, create: bool = False, **settings: Any
) -> "Index":
    from engine.index import Index

    # main() turned the collector off for the imports, whose objects need never be looked at.
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_A_COLLECTION)
    gc.enable()
    return Index(db, schema=schema, create=create, **settings)
