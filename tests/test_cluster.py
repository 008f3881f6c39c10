"""A real Dask scheduler and two worker processes on loopback give the local results."""

import os
import random
import signal
import socket

import pytest
from distributed import Client, LocalCluster

from engine import Document, Index, TermdexError, cluster
from engine.indexing import batch, segments
from tests.samples import Prose


@pytest.fixture(scope="module")
def dask():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "scheduler_port": 0}
    with (
        LocalCluster(**options, dashboard_address="127.0.0.1:0", silence_logs=50) as local,
        Client(local, set_as_default=False) as client,
    ):
        yield client


def kill_a_worker(dask):
    dask.wait_for_workers(2)
    os.kill(min(dask.run(os.getpid).values()), signal.SIGKILL)


@pytest.fixture
def collection():
    prose = Prose(random.Random(5), words=400)
    return [Document(f"d{number}", prose.text(30)) for number in range(600)]


@pytest.mark.parametrize("settings", [{}, {"split": "sentence", "ngrams": 2, "stop_words": "en"}])
def test_indexing_survives_the_loss_of_a_worker(place, dask, collection, monkeypatch, settings):
    monkeypatch.setattr(batch, "BATCH_CHARACTERS", 3000)
    monkeypatch.setattr(segments, "MAX_SEGMENT_SIZE", 3000)

    def interrupted():
        yield from collection[:300]
        if not settings:
            kill_a_worker(dask)
        yield from collection[250:]

    index = place.open(cluster=dask.scheduler.address, **settings)
    index.add(interrupted())
    assert index.check() == []
    with Index(":memory:", **settings) as local:
        local.add(collection)
        assert index.search(collection[1].text) == local.search(collection[1].text)


def test_comparisons_survive_the_loss_of_a_worker(place, dask, collection):
    local, remote = place.open(), place.open(cluster=dask.scheduler.address)
    local.add(collection)
    killed = []

    def kill_once(done, total):
        if not killed and done < total:
            killed.append(kill_a_worker(dask))

    dask.wait_for_workers(2)
    assert list(remote.neighbors(3, progress=kill_once)) == list(local.neighbors(3))
    assert killed
    assert remote.duplicates(0.6) == local.duplicates(0.6) != []
    assert list(remote.match(collection[:50], 2)) == list(local.match(collection[:50], 2))


def test_an_absent_scheduler_is_named(monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held, and not listening
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        with Index(":memory:", cluster=address) as index:
            with pytest.raises(TermdexError, match=f"no Dask scheduler answers at {address}"):
                index.add([Document("a", "tea")])
            assert len(index) == 0
