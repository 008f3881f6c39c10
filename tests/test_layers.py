"""Imports point down, and only storage knows SQL."""

import ast
from pathlib import Path

ENGINE = Path(__file__).parent.parent / "engine"

# A module may import from its own package and from the layers below its own.
LAYERS = [
    {"commands"},
    {"server"},
    {"__init__"},
    {"index"},
    {"ingest", "statistics", "exporting", "evaluation", "learning", "semantic"},
    {"similarity"},
    {"search"},
    {"sources", "indexing"},
    {"collection"},
    {"analysis", "weighting", "storage", "compiling", "cores", "cluster"},
    {"settings"},
    {"parts"},
    {"documents", "languages", "results", "counts"},
    {"errors"},
]
DEPTH = {name: depth for depth, layer in enumerate(LAYERS) for name in layer}


def imports():
    for path in ENGINE.rglob("*.py"):
        owner = path.relative_to(ENGINE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((owner, alias.name.split(".")) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((owner, [*node.module.split("."), alias.name]) for alias in node.names)


def test_imports_point_down():
    used = {(owner, name[1]) for owner, name in imports() if name[0] == "engine"}
    assert {(a, b) for a, b in used if a != b and DEPTH[a] >= DEPTH[b]} == set()


def test_only_storage_knows_sql():
    drivers = ("sqlalchemy", "sqlite3", "psycopg", "alembic")
    assert {owner for owner, name in imports() if name[0] in drivers} == {"storage"}
