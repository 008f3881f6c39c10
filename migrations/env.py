"""Runs revisions under the collection's write lock, in one transaction."""

from contextlib import closing

from alembic import context
from alembic.util import CommandError

from engine.errors import TermdexError
from engine.storage.database import Database
from engine.storage.opening import open_database
from engine.storage.schema import metadata


def run(database: Database) -> None:
    with database.changing_schema() as transaction:
        # Alembic leaves the commit to us only if SQLAlchemy knows of a transaction.
        transaction.connection.begin()
        context.configure(connection=transaction.connection, target_metadata=metadata)
        context.run_migrations()


if context.is_offline_mode():
    raise CommandError("termdex's revisions need a connection; leave out --sql")
if "database" in context.config.attributes:
    run(context.config.attributes["database"])
else:
    arguments = context.get_x_argument(as_dictionary=True)
    target = arguments.get("db") or context.config.get_main_option("sqlalchemy.url")
    try:
        with closing(open_database(target, arguments.get("schema"))) as opened:
            run(opened)
    except TermdexError as error:
        raise CommandError(str(error)) from error
