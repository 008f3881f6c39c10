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
    """On bbc-news from $TERMDEX_DATA, whatever the run's corpus."""
    folder = Path(os.environ.get("TERMDEX_DATA", ""), "bbc-news")
    if not folder.is_dir():
        print("| `classify` | not run: $TERMDEX_DATA has no bbc-news | | |")
        return
    train, test = (_copies(folder / f"{name}.jsonl") for name in ("train", "test"))
    labels = [each.metadata["label"] for each in train]

    def from_raw_text():
        pipeline = make_pipeline(TfidfVectorizer(), LinearSVC())
        pipeline.fit([each.text for each in train], labels).predict([each.text for each in test])

    with Index(run.folder() / "labelled.db") as index:
        index.add(train)
        run.row(
            f"`classify`: learn from {len(train):,} articles, label {len(test):,}",
            run.seconds(lambda: index.classifier("label").classify(test)),
            {"scikit-learn": run.seconds(from_raw_text)},
        )


def _copies(path):
    records = list(map(json.loads, path.read_bytes().splitlines()))
    return [
        Document(f"{record['id']}/{copy}", record["text"], metadata={"label": record["label"]})
        for copy in range(_COPIES)
        for record in records
    ]
