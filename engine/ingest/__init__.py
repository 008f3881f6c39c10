"""Indexing files: compare what is on disk with what is stored, then read and write the rest."""

from collections.abc import Sequence
from concurrent.futures import Executor

from engine.collection import Store
from engine.ingest.plan import Plan, Progress, Request
from engine.sources.report import IndexReport
from engine.sources.walking import Walk

__all__ = ["Request", "ingest"]


def ingest(
    store: Store,
    paths: Sequence[str],
    request: Request,
    executor: Executor | None,
    progress: Progress | None,
) -> IndexReport:
    report = IndexReport()
    walk = Walk(report, request.include, request.exclude, store.database.owns)
    walk.visit(paths)
    with store.reading() as collection:
        plan = Plan(collection, walk, request, report)
    # A mistyped path leaves no empty collection behind.
    if plan.to_read or plan.gone or not (collection or report.failed):
        from engine.ingest.run import Run  # a run with nothing to do spares its imports

        Run(store, plan, request, report).complete(executor, progress)
    return report
