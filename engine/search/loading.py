"""Reading a whole collection into memory on a thread, while calls go on being answered."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from time import monotonic
from typing import Generic, TypeVar
from weakref import WeakSet

from engine.collection import Collection, Store

# A query waits this long for a load, or this share of all the waiting so far, before it takes the
# slow way. A loop of queries that never waited would hold the GIL, and starve the load.
PATIENCE_SECONDS = 0.1
_PATIENCE_SHARE = 1 / 6

Loaded = TypeVar("Loaded")
#: A load calls it often. It raises once the load is cancelled.
Checkpoint = Callable[[], None]

_THREADS: "WeakSet[threading.Thread]" = WeakSet()


class Loading(Generic[Loaded]):
    """It reads a snapshot of its own, which may be later than that of the call that began it."""

    def __init__(
        self, store: Store, load: Callable[[Collection, Checkpoint], Loaded], seen: Collection
    ) -> None:
        self._loaded: Loaded | None = None
        self._error: BaseException | None = None
        self._is_cancelled, self._waited = False, 0.0
        self._done = threading.Event()
        if store.database.has_spare_connections:
            thread = threading.Thread(target=self._run, args=(store, load), name="termdex-load")
            _THREADS.add(thread)
            thread.start()
        else:
            self._loaded = load(seen, self._checkpoint)
            self._done.set()

    @property
    def is_done(self) -> bool:
        return self._done.is_set()

    def wait(self, queries: float = 1) -> None:
        start, patience = monotonic(), max(PATIENCE_SECONDS, self._waited * _PATIENCE_SHARE)
        self._done.wait(min(queries * patience, threading.TIMEOUT_MAX))
        self._waited += monotonic() - start

    def result(self) -> Loaded | None:
        """Once it is done. Raises what the load raised; None if it found no collection."""
        if self._error:
            raise self._error
        return self._loaded

    def cancel(self) -> None:
        """Returns once the load has let go of the database."""
        self._is_cancelled = True
        self._done.wait()

    def _checkpoint(self) -> None:
        if self._is_cancelled:
            raise CancelledError

    def _run(self, store: Store, load: Callable[[Collection, Checkpoint], Loaded]) -> None:
        try:
            with store.reading() as collection:
                self._loaded = load(collection, self._checkpoint) if collection else None
        except CancelledError:
            pass
        except BaseException as error:
            self._error = error
        finally:
            self._done.set()


def _finish_before_fork() -> None:
    """A child would have the load's locks and connection, and no thread to end it."""
    for thread in list(_THREADS):
        if thread.is_alive() and thread is not threading.current_thread():
            thread.join()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_finish_before_fork)
