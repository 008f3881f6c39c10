"""Learning from the index and labelling new documents, against a pipeline from raw text."""

import json
import os
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from engine import Document, Index

_COPIES = 10


def classifying(run):
    """On bbc-news from $TERMDEX_DATA. It goes with `manuals`, so that a whole run has it once."""
    folder = Path(os.environ.get("TERMDEX_DATA", ""), "bbc-news")
    if run.corpus.name != "manuals":
        return
    if not folder.is_dir():
        return print("| `classify` | not run: $TERMDEX_DATA has no bbc-news | | |")
    # termdex fits exact copies as one weighted row, so distinct ones are timed too.
    for kind, ending in (("exact", ""), ("distinct", " copy{}")):
        _compare(
            run, kind, *(_copies(folder / f"{name}.jsonl", ending) for name in ("train", "test"))
        )


def _compare(run, kind, train, test):
    labels = [each.metadata["label"] for each in train]

    def from_raw_text():
        pipeline = make_pipeline(TfidfVectorizer(), LinearSVC())
        pipeline.fit([each.text for each in train], labels).predict([each.text for each in test])

    with Index(run.folder() / "labelled.db") as index:
        index.add(train)
        run.row(
            f"`classify`: bbc-news in {_COPIES} {kind} copies",
            run.seconds(lambda: index.classifier("label").classify(test)),
            {"scikit-learn": run.seconds(from_raw_text)},
        )


def _copies(path, ending):
    records = list(map(json.loads, path.read_bytes().splitlines()))
    return [
        Document(
            f"{record['id']}/{copy}",
            record["text"] + ending.format(copy),
            metadata={"label": record["label"]},
        )
        for copy in range(_COPIES)
        for record in records
    ]
