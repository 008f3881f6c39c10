"""Writing to the database on a second thread while the next batch is analysed."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import ParamSpec

Arguments = ParamSpec("Arguments")


class Backlog:
    """Runs jobs in order: at once, or after start() in the background.

    The transaction belongs to the jobs from run() until wait() returns.
    """

    def __init__(self) -> None:
        self._pool: ThreadPoolExecutor | None = None
        self._last: Future[None] | None = None

    def start(self) -> None:
        self._pool = self._pool or ThreadPoolExecutor(1, "termdex-write")

    def run(
        self, job: Callable[Arguments, None], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> None:
        if self._pool is None:
            return job(*args, **kwargs)
        previous = self._last

        def after_previous() -> None:
            # A failure may have ended the transaction, and later statements would then autocommit.
            if previous is not None:
                previous.result()
            job(*args, **kwargs)

        self._last = self._pool.submit(after_previous)

    def wait(self) -> None:
        if self._last is not None:
            self._last.result()

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(cancel_futures=True)
