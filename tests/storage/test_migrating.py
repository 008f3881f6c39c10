import os
import re
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from alembic.script import ScriptDirectory
from sqlalchemy import inspect

from engine.storage import schema
from engine.storage.migrating import upgrade
from engine.storage.opening import open_database
from tests.samples import documents, ids

ROOT = Path(__file__).parents[2]


def described(target, schema_name):
    with closing(open_database(target, schema_name)) as database, database.reading() as transaction:
        inspector = inspect(transaction.connection)
        tables = {
            table: repr(
                [
                    look(table, schema_name)
                    for look in (
                        inspector.get_columns,
                        inspector.get_pk_constraint,
                        inspector.get_indexes,
                    )
                ]
            )
            for table in transaction.table_names()
        }
    return {table: re.sub(r" at 0x\w+", "", shown) for table, shown in tables.items()}


def test_the_listed_revisions_are_the_scripts():
    scripts = ScriptDirectory(str(ROOT / "migrations")).walk_revisions()
    assert tuple(script.revision for script in scripts)[::-1] == schema.REVISIONS


def test_the_revisions_build_the_tables_that_a_first_write_does(place):
    place.open().add([])
    other = (place.target, f"{place.schema}_b") if place.schema else (f"{place.target}b", None)
    with closing(open_database(*other)) as database:
        upgrade(database)
    assert described(*other) == described(place.target, place.schema)


def test_alembic_from_the_checkout_leaves_the_settings_to_the_first_write(place):
    options = ["-x", f"schema={place.schema}"] if place.schema else []
    command = [sys.executable, "-m", "alembic", *options, "upgrade", "head"]
    for _ in range(2):
        subprocess.run(command, cwd=ROOT, env=os.environ | {"TERMDEX_DB": place.target}, check=True)
    assert len(place.open(create=False)) == 0
    place.open(language="german").add(documents(a="Zeitungen"))
    assert ids(place.open().search("Zeitung")) == ["a"]
