"""Writing to the database on a second thread while the next batch is analysed."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import ParamSpec

Arguments = ParamSpec("Arguments")

# Jobs: enough to ride out a slow spell on either side.
_LEAD = 8


class Backlog:
    """Runs jobs in order: at once, or after start() in the background.

    From run() or release() until a wait returns, the transaction and all else they use is theirs.
    """

    def __init__(self) -> None:
        self._pool: ThreadPoolExecutor | None = None
        self._released: deque[Future[None]] = deque(maxlen=_LEAD)
        self._held: list[Callable[[], None]] = []

    def start(self) -> None:
        self._pool = self._pool or ThreadPoolExecutor(1, "termdex-write")

    def run(
        self, job: Callable[Arguments, None], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> None:
        self.hold(job, *args, **kwargs)
        self.release()

    def hold(
        self, job: Callable[Arguments, None], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> None:
        """In the background, the job does not start until release(), run() or wait()."""
        if self._pool is None:
            job(*args, **kwargs)
        else:
            self._held.append(partial(job, *args, **kwargs))

    def release(self) -> None:
        while self._pool and self._held:
            last = self._released[-1] if self._released else None
            self._released.append(self._pool.submit(_run_after, last, self._held.pop(0)))

    def limit_lead(self) -> None:
        """Wait for all but the latest jobs, which bounds the memory that they hold."""
        if len(self._released) == _LEAD:
            self._released[0].result()

    def wait(self) -> None:
        self.release()
        self.wait_for_released()

    def wait_for_released(self) -> None:
        if self._released:
            self._released[-1].result()

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(cancel_futures=True)


def _run_after(previous: Future[None] | None, job: Callable[[], None]) -> None:
    # A failure may have ended the transaction, and later statements would then autocommit.
    if previous is not None:
        previous.result()
    job()
