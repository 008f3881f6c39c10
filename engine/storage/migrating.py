"""Running the Alembic revisions. Imported only to upgrade, because Alembic is slow to load."""

import threading
from pathlib import Path

from alembic import command
from alembic.config import Config

from engine.storage.database import Database

# Alembic keeps its context in module globals.
_ONE_UPGRADE_AT_A_TIME = threading.Lock()


def upgrade(database: Database) -> None:
    package = Path(__file__).parent.parent
    # A wheel carries the scripts inside the package; a checkout has them beside it.
    scripts = package / "migrations"
    if not scripts.is_dir():
        scripts = package.parent / "migrations"
    config = Config(attributes={"database": database})
    config.set_main_option("script_location", str(scripts).replace("%", "%%"))
    with _ONE_UPGRADE_AT_A_TIME:
        command.upgrade(config, "head")
