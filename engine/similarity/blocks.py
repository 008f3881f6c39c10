"""Running a join over blocks of rows on an executor, in order and in bounded memory."""

import operator
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np

from engine.cores import available_cores
from engine.counts import Ints, Mask
from engine.similarity.joins import Join, Pairs, Wanted

#: Called with the rows done and the rows in all.
Progress = Callable[[int, int], None]

# Enough for an even load and a moving bar; few enough that sending one a join costs little.
_BLOCKS = 32
# An interrupt waits for the blocks that are running, so none may be long.
_MOST_ROWS = 4096
FEWEST_ROWS = 256


@dataclass(frozen=True, slots=True)
class Workers:
    """Without an executor, `threads` local threads do the work; by default, one a core."""

    executor: Executor | None = None
    threads: int | None = None
    progress: Progress | None = None
    #: Where workers are other processes: sends them the join once, not with every block.
    share: Callable[[Join], Join] | None = None

    def run(
        self, join: Join, height: int, wanted: Wanted, skipped: Mask | None = None
    ) -> Iterator[Pairs]:
        """The ranked pairs of range(height), with all of one query's in one item.

        The caller may mark rows as `skipped` meanwhile; those not yet handed out are left out.
        """
        threads = self.threads or available_cores()
        size = min(max(height // _BLOCKS, FEWEST_ROWS), _MOST_ROWS)
        waiting = deque(np.arange(at, min(at + size, height)) for at in range(0, height, size))
        running: deque[tuple[Ints, Future[tuple[int, Pairs]]]] = deque()
        shared = self.share(join) if self.share else join
        with ExitStack() as stack:
            executor = self.executor or stack.enter_context(ThreadPoolExecutor(threads))
            stack.callback(lambda: [future.cancel() for _, future in running])

            def start(rows: Ints, place: int) -> None:
                if len(rows := rows if skipped is None else rows[~skipped[rows]]):
                    running.insert(
                        place, (rows, executor.submit(operator.call, shared, rows, wanted))
                    )

            while waiting or running:
                if waiting and len(running) < 2 * threads:
                    start(waiting.popleft(), len(running))
                    continue
                rows, future = running.popleft()
                done, pairs = future.result()
                if self.progress:
                    self.progress(int(rows[done - 1]) + 1, height)
                yield pairs
                start(rows[done:], 0)
        if self.progress:
            self.progress(height, height)
