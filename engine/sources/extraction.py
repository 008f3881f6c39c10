"""Reading many files in order, on all cores where that repays starting the processes."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future

from engine.sources.chunk import Chunk
from engine.sources.kinds import is_gzip
from engine.sources.options import ReadOptions
from engine.sources.reading import read_file
from engine.sources.walking import SourceFile

#: Starting the processes takes about a quarter of this.
POOL_FROM_SECONDS = 1.0
# A task is large enough to hide the cost of sending it, and small enough to share out evenly.
_TASK_SECONDS = 0.1
_TASK_BYTES = 4_000_000
_TASKS_AHEAD_A_WORKER = 4

Task = list[SourceFile]


def extract(
    files: Sequence[SourceFile], options: ReadOptions, executor: Executor | None = None
) -> Generator[tuple[SourceFile, Iterable[Chunk]], None, None]:
    """Each file with what it holds. The workers of a given `executor` must see the same paths."""
    seconds = [_seconds(file) for file in files if not _is_streamed(file)]
    # The longest file takes as long in a pool as out of it.
    if executor is None and sum(seconds) - max(seconds, default=0) < POOL_FROM_SECONDS:
        yield from ((file, read_file(file.path, options)) for file in files)
        return
    pool, tasks = _Pool(executor, options), _tasks(files)
    ahead: deque[tuple[Task, Future[list[list[Chunk]]] | None]] = deque()
    try:
        while True:
            while len(ahead) < pool.workers * _TASKS_AHEAD_A_WORKER and (task := next(tasks, None)):
                ahead.append((task, None if _is_streamed(task[0]) else pool.submit(task)))
            if not ahead:
                return
            task, future = ahead.popleft()
            if future is None:
                yield task[0], read_file(task[0].path, options)
                continue
            try:
                results = future.result()
            except BrokenExecutor:
                # A parser took its process down, and with it all the tasks that were under way.
                pool.close()
                results = [pool.read_alone(file) for file in task]
                ahead = deque((later, sent and pool.submit(later)) for later, sent in ahead)
            yield from zip(task, results, strict=True)
    finally:
        pool.close()


def read_files(paths: list[str], options: ReadOptions) -> list[list[Chunk]]:
    return [list(read_file(path, options)) for path in paths]


class _Pool:
    """loky's processes neither fork this one, with its threads, nor run the user's script again."""

    def __init__(self, given: Executor | None, options: ReadOptions) -> None:
        import loky

        self.workers: int = loky.cpu_count()
        self._given, self._options = given, options
        self._own: loky.ProcessPoolExecutor | None = None

    def submit(self, task: Task) -> Future[list[list[Chunk]]]:
        import loky

        if self._given is None and self._own is None:
            self._own = loky.ProcessPoolExecutor(
                self.workers, initializer=_follow_parent, initargs=(os.getpid(),)
            )
        executor: Executor = self._given or self._own  # type: ignore[assignment]
        try:
            return executor.submit(read_files, [file.path for file in task], self._options)
        except BrokenExecutor as error:
            broken: Future[list[list[Chunk]]] = Future()
            broken.set_exception(error)
            return broken

    def read_alone(self, file: SourceFile) -> list[Chunk]:
        try:
            return self.submit([file]).result()[0]
        except BrokenExecutor:
            self.close()
            return [Chunk(failures=[(0, "the process that was reading it crashed")])]

    def close(self) -> None:
        if self._own is not None:
            self._own.shutdown(kill_workers=True)
            self._own = None


def _follow_parent(parent: int) -> None:
    """A worker leaves Ctrl-C to its parent, and ends when that is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


def _tasks(files: Iterable[SourceFile]) -> Iterator[Task]:
    task: Task = []
    load = 0.0
    for file in files:
        if task and (load >= 1 or _is_streamed(file) or _is_streamed(task[0])):
            yield task
            task, load = [], 0.0
        task.append(file)
        load += _seconds(file) / _TASK_SECONDS + file.size / _TASK_BYTES
    if task:
        yield task


def _seconds(file: SourceFile) -> float:
    return file.kind.cost * file.size / 1e8


def _is_streamed(file: SourceFile) -> bool:
    """Whether it is read here, a chunk at a time, because all of it might not fit in memory."""
    may_be_large = file.size > _TASK_BYTES or is_gzip(file.path)
    return file.is_pipe or (file.kind.gives != "document" and may_be_large)
