"""A Dask cluster, as a standard Executor. Workers only compute; the caller reads and commits."""

import pickle
import threading
import warnings
from concurrent.futures import Executor
from typing import Any, TypeVar

from engine.errors import InputError, MissingExtraError, TermdexError

_CONNECT_SECONDS = 10

Value = TypeVar("Value")


class Cluster:
    """Connects on first use. Tasks must be pure, because Dask reruns those of a lost worker."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._client: Any = None
        self._lock = threading.Lock()

    def executor(self) -> Executor:
        executor: Executor = self._connected().get_executor(pure=False)
        return executor

    def threads(self) -> int:
        return sum(self._connected().nthreads().values()) or 1

    def share(self, value: Value) -> Value:
        """Send a large value to the cluster once. As a task's argument, the result stands in."""
        # Unlike scattered data, a task's result can be had again when its workers are lost.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            packed = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
            shared: Value = self._connected().submit(pickle.loads, packed, pure=False)
        return shared

    def close(self) -> None:
        with self._lock:
            if self._client is not None:
                self._client.close()
                self._client = None

    def _connected(self) -> Any:
        with self._lock:
            self._client = self._client or self._connect()
            return self._client

    def _connect(self) -> Any:
        try:
            from distributed import Client
        except ImportError:
            raise MissingExtraError("A cluster", "cluster") from None
        try:
            client: Any = Client(self._address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
        except ValueError as error:
            raise InputError(f"{self._address!r} is not like tcp://host:8786: {error}") from None
        except OSError:
            raise TermdexError(f"no Dask scheduler answers at {self._address}") from None
        try:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError:
            client.close()
            raise TermdexError(
                f"the scheduler has no workers; start one with `dask worker {self._address}`"
            ) from None
        return client
