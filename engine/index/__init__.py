"""The public face of termdex: one class, written in a file for each kind of work."""

from engine.index.exploring import Exploring
from engine.index.files import Files
from engine.index.learning import Learning
from engine.index.searching import Searching
from engine.index.similarity import Similarity
from engine.index.upkeep import Upkeep
from engine.index.writing import Writing


class Index(Writing, Files, Searching, Similarity, Exploring, Learning, Upkeep):
    """A collection of documents in SQLite or PostgreSQL.

    `database` is a path, a URL or a SQLAlchemy Engine; by default $TERMDEX_DB, else ./termdex.db.
    The collection is created by the first write and reads as empty until then; with
    `create=False`, a missing one is an error. Other keywords are settings (`language`,
    `normalize`, `stop_words`, `ngrams`, `char_ngrams`, `split`, `tf`, `idf`):
    they are stored by the first write, and must agree with it later.

    An Index that is searched often loads the collection into memory, if that takes no more than
    `memory_limit` bytes, and searches batches on `threads` cores (by default, all). Given the
    address of a Dask scheduler as `cluster`, it runs bulk analysis and comparisons there.

    Threads may share an Index, and every call sees all that any process committed before it.
    """
