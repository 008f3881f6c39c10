"""The tables of a collection."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
NAME = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
PACKED = {
    "embeddings": ["vector"],
    "documents": ["counts"],
    "postings": ["counts"],
    "spellings": ["words", "occurrences"],
    "segments": ["removed", "numbers", "patched", "patches", "squares", "tf_squares", "lengths"],
}


def integers(*names: str) -> list[sa.Column[int]]:
    return [sa.Column(name, sa.BigInteger, nullable=False) for name in names]


def packed(table: str) -> list[sa.Column[bytes]]:
    return [sa.Column(name, sa.LargeBinary, nullable=False) for name in PACKED[table]]


def key(name: str) -> sa.Column[int]:
    return sa.Column(name, KEY, primary_key=True, autoincrement=False)


def upgrade() -> None:
    op.create_table(
        "collection",
        sa.Column("settings", sa.Text, nullable=False),
        sa.Column("analyzer", sa.Text, nullable=False),
        *integers("epoch", "generation", "documents", "terms", "postings", "tokens"),
        *integers("reference_documents", "changes", "next_document", "next_term", "next_segment"),
    )
    op.create_table(
        "documents",
        key("number"),
        sa.Column("id", NAME, nullable=False),
        sa.Column("source", sa.BigInteger),
        *packed("documents"),
        sa.Column("title", sa.Text),
        sa.Column("metadata", sa.Text),
        sa.Column("sections", sa.Text),
        sa.Column("text", sa.Text, nullable=False),
    )
    op.create_index("documents_by_id", "documents", ["id"], unique=True)
    has_source = sa.text("source IS NOT NULL")
    op.create_index(
        "documents_by_source",
        "documents",
        ["source"],
        sqlite_where=has_source,
        postgresql_where=has_source,
    )
    op.create_table(
        "sources",
        key("id"),
        sa.Column("path", NAME, nullable=False),
        sa.Column("modified", sa.BigInteger),
        sa.Column("stamp", sa.Text),
        sa.Column("documents", sa.BigInteger),
        sa.Column("skipped", sa.Text),
    )
    op.create_index("sources_by_path", "sources", ["path"], unique=True)
    op.create_table(
        "terms", key("id"), sa.Column("term", NAME, nullable=False), *integers("df", "reference_df")
    )
    op.create_index("terms_by_term", "terms", ["term"], unique=True)
    op.create_table("spellings", key("segment"), *packed("spellings"))
    op.create_table("postings", key("block"), *packed("postings"))
    op.create_table("segments", key("id"), *integers("start", "stop", "size"), *packed("segments"))
    op.create_table(
        "encoder",
        sa.Column("model", sa.Text, nullable=False),
        sa.Column("revision", sa.Text),
        sa.Column("fingerprint", sa.Text, nullable=False),
        *integers("dimensions"),
    )
    op.create_table("generations", key("generation"))
    op.create_table("embeddings", key("number"), *packed("embeddings"))
    if op.get_context().dialect.name == "postgresql":
        for table, columns in PACKED.items():
            for column in columns:
                op.execute(f"ALTER TABLE {table} ALTER {column} SET STORAGE EXTERNAL")


def downgrade() -> None:
    for table in (
        "embeddings",
        "encoder",
        "segments",
        "postings",
        "spellings",
        "terms",
        "sources",
        "documents",
        "generations",
        "collection",
    ):
        op.drop_table(table)
