"""Learning from the index and labelling new documents, against a pipeline from raw text."""

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from benchmarks.corpora import data_folder, read_records
from benchmarks.results import Unavailable
from engine import Document, Index

_COPIES = 10


def classifying(run):
    """On bbc-news, whatever the run's corpus is."""
    if not (folder := data_folder("bbc-news")).is_dir():
        raise Unavailable("$TERMDEX_DATA has no bbc-news")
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
    records = read_records(path)
    return [
        Document(
            f"{record['id']}/{copy}",
            record["text"] + ending.format(copy),
            metadata={"label": record["label"]},
        )
        for copy in range(_COPIES)
        for record in records
    ]
