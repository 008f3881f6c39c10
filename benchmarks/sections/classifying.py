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
    train, test = (_copies(folder / f"{name}.jsonl") for name in ("train", "test"))
    labels = [each.metadata["label"] for each in train]

    def from_raw_text():
        pipeline = make_pipeline(TfidfVectorizer(), LinearSVC())
        pipeline.fit([each.text for each in train], labels).predict([each.text for each in test])

    with Index(run.folder() / "labelled.db") as index:
        index.add(train)
        run.row(
            f"`classify`: bbc-news in {_COPIES} copies",
            run.seconds(lambda: index.classifier("label").classify(test)),
            {"scikit-learn": run.seconds(from_raw_text)},
        )


def _copies(path):
    """Each differs by a word, since termdex would fit exact copies as one row."""
    records = read_records(path)
    return [
        Document(
            f"{record['id']}/{copy}",
            f"{record['text']} copy{copy}",
            metadata={"label": record["label"]},
        )
        for copy in range(_COPIES)
        for record in records
    ]
