"""The tables. A test holds them equal to what the Alembic revisions build."""

from sqlalchemy import (
    DDL,
    BigInteger,
    Column,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    PrimaryKeyConstraint,
    String,
    Table,
    Text,
    event,
)

# Oldest first. Listed here because importing Alembic takes longer than a search.
REVISIONS = ("0001",)

# SQLite makes a key the row's address only if its type is spelled INTEGER.
_Key = BigInteger().with_variant(Integer(), "sqlite")
# Code-point order, as in SQLite.
_Name = Text().with_variant(Text(collation="C"), "postgresql")


metadata = MetaData()

collection = Table(
    "collection",
    metadata,
    Column("settings", Text, nullable=False),
    Column("analyzer", Text, nullable=False),
    *(
        Column(name, BigInteger, nullable=False)
        for name in (
            "epoch",
            "generation",
            "documents",
            "terms",
            "postings",
            "tokens",
            "reference_documents",
            "changes",
            "next_document",
            "next_term",
            "next_segment",
        )
    ),
)

# Those that this epoch has passed through.
generations = Table(
    "generations",
    metadata,
    Column("generation", _Key, primary_key=True, autoincrement=False),
)

# Long columns come last: SQLite reads through a row to reach a column.
documents = Table(
    "documents",
    metadata,
    Column("number", _Key, primary_key=True, autoincrement=False),
    Column("id", _Name, nullable=False),
    Column("source", BigInteger),
    Column("counts", LargeBinary, nullable=False),
    Column("title", Text),
    Column("metadata", Text),
    Column("sections", Text),
    Column("text", Text, nullable=False),
    Index("documents_by_id", "id", unique=True),
)

# Partial, so that documents from no file cost nothing here. postgres.py sets its own dialect's
# option, because naming that dialect here would import it for every command.
HAS_SOURCE = documents.c.source.is_not(None)
documents_by_source = Index("documents_by_source", documents.c.source, sqlite_where=HAS_SOURCE)

sources = Table(
    "sources",
    metadata,
    Column("id", _Key, primary_key=True, autoincrement=False),
    Column("path", _Name, nullable=False),
    Column("modified", BigInteger),  # nanoseconds since 1970
    # The file's size and times and the options, when all of it was last indexed; else null.
    Column("stamp", Text),
    Column("documents", BigInteger),  # how many it held then
    Column("skipped", Text),  # why it held none
    Index("sources_by_path", "path", unique=True),
)

terms = Table(
    "terms",
    metadata,
    Column("id", _Key, primary_key=True, autoincrement=False),
    Column("term", _Name, nullable=False),
    Column("df", BigInteger, nullable=False),
    Column("reference_df", BigInteger, nullable=False),
    Index("terms_by_term", "term", unique=True),
)

spellings = Table(
    "spellings",
    metadata,
    Column("segment", _Key, primary_key=True, autoincrement=False),
    Column("words", LargeBinary, nullable=False),
    Column("occurrences", LargeBinary, nullable=False),
)

postings = Table(
    "postings",
    metadata,
    Column("block", _Key, primary_key=True, autoincrement=False),
    Column("counts", LargeBinary, nullable=False),
)

segments = Table(
    "segments",
    metadata,
    Column("id", _Key, primary_key=True, autoincrement=False),
    *(Column(name, BigInteger, nullable=False) for name in ("start", "stop", "size")),
    *(
        Column(name, LargeBinary, nullable=False)
        for name in ("removed", "numbers", "patched", "patches", "squares", "tf_squares", "lengths")
    ),
)

# No row until `embed`, and then one.
encoder = Table(
    "encoder",
    metadata,
    Column("model", Text, nullable=False),
    Column("revision", Text),
    Column("fingerprint", Text, nullable=False),
    Column("dimensions", BigInteger, nullable=False),
)

embeddings = Table(
    "embeddings",
    metadata,
    Column("number", _Key, primary_key=True, autoincrement=False),
    Column("vector", LargeBinary, nullable=False),
)

alembic_version = Table(
    "alembic_version",
    MetaData(),
    Column("version_num", String(32), nullable=False),
    PrimaryKeyConstraint("version_num", name="alembic_version_pkc"),
)

# Packed columns hardly compress, and PostgreSQL would try on every write.
for _table in metadata.tables.values():
    for _column in _table.columns:
        if isinstance(_column.type, LargeBinary):
            _statement = f"ALTER TABLE {_table.name} ALTER {_column.name} SET STORAGE EXTERNAL"
            event.listen(_table, "after_create", DDL(_statement).execute_if(dialect="postgresql"))  # type: ignore[no-untyped-call]
