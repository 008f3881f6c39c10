"""The collection as a server holds it."""

import logging
import threading
from collections.abc import Callable
from functools import lru_cache

from engine.errors import TermdexError
from engine.index import Index

log = logging.getLogger("termdex")

_WAIT_FOR_DOCUMENTS_SECONDS = 0.5
# Asked as the page asks, to load its facets. No collection has the word, which loads the spellings.
_FIRST_QUERY = "qxzqxzq"


class Served:
    """A loading Index holds each call up a while, so a second one reads the tables meanwhile."""

    def __init__(self, open_index: Callable[..., Index]) -> None:
        self._cold = open_index(memory_limit=0)
        self._warm = open_index()
        self.index = self._cold
        self._closing = threading.Event()
        self._comparing = threading.Lock()
        self._duplicates = lru_cache(maxsize=4)(lambda at, version: self.index.duplicates(at))

    @property
    def is_warm(self) -> bool:
        return self.index is self._warm

    def begin_warming(self) -> None:
        threading.Thread(target=self._warm_up, name="termdex-warm", daemon=True).start()

    def duplicates(self, threshold: float) -> list[list[str]]:
        """One comparison runs at a time, and serves all its pages until the next write."""
        with self._comparing:
            return self._duplicates(threshold, self.index.version())

    def close(self) -> None:
        self._closing.set()
        self._cold.close()
        self._warm.close()

    def _warm_up(self) -> None:
        try:
            while not len(self._cold):
                if self._closing.wait(_WAIT_FOR_DOCUMENTS_SECONDS):
                    return
            self._warm.warm()
            if not self._closing.is_set():
                self._warm.search_results(_FIRST_QUERY, facet=self._warm.overview().facets)
        except TermdexError as error:
            log.warning("%s", error)
        self.index = self._warm
