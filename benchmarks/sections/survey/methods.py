"""Each public method of Index. Its first call is made on a warm Index."""

from dataclasses import replace
from functools import partial

from benchmarks.sections.survey.subject import (
    COMMIT,
    ENCODING,
    ONE_ROW,
    READING,
    SURVEYED,
    TEN_ROWS,
    WRITING,
)
from benchmarks.timing import seconds_of
from engine import Index


def survey(subject):
    with subject.open() as index, subject.open("few") as few:
        subject.row("`warm`", seconds_of(index.warm), READING)
        subject.row("`embed`, 50 documents", seconds_of(few.embed), ENCODING)
        groups = _reading(subject, index, few), _comparing(subject, index), _writing(subject, index)
        for group in groups:
            for plain, calls in group.items():
                for work, call in calls.items():
                    subject.row(work, subject.timed(call), plain)
        subject.row("`remove_embeddings`", seconds_of(few.remove_embeddings), COMMIT)
    # Apart, since these begin a load in the background, which would slow the calls after them.
    with subject.open() as index:
        index.warm()
        phrases = subject.timed(lambda n: index.search(f'"{subject.query(n)}"'))
        subject.row("`search`, the first phrases", phrases, TEN_ROWS)


def _reading(subject, index, few):
    query, document = subject.query, subject.document
    target, schema = subject.place(SURVEYED)

    def search(number, form="{}", **options):
        return index.search(form.format(query(number)), **options)

    def opened(call, number):
        with subject.open() as fresh:
            call(fresh, number)

    return {
        ONE_ROW: {
            "`Index`, `close`": partial(opened, lambda fresh, _: None),
            "`len`": lambda _: len(index),
            "`version`": lambda _: index.version(),
            "`settings`": lambda _: index.settings,
            "`analyze`": lambda n: index.analyze(document(n).text),
            "`get`": lambda n: index.get(document(n).id),
            "`find_id`": lambda n: index.find_id(document(n).id),
            "`parent_of`": lambda n: index.parent_of(document(n).id),
            "`vector`": lambda n: index.vector(document(n).id),
            "`keywords`": lambda n: index.keywords(document(n).id),
            "`reading`": lambda n: index.reading(document(n)),
            "`text_of_upload`": lambda n: index.text_of_upload("a.md", document(n).text.encode()),
            "`stats`": lambda _: index.stats(),
            "`embeddings`, 50 documents": lambda _: few.embeddings(),
            "`fields`": lambda _: index.fields(),
            "`migrate`": lambda _: Index.migrate(target, schema=schema),
        },
        TEN_ROWS: {
            "`Index`, one `search`": partial(opened, lambda fresh, n: fresh.search(query(n))),
            "`search`": search,
            "`search`, `-word` and `word*`": partial(search, form="-{}*"),
            "`search`, `word~`": partial(search, form="{}~"),
            "`search`, `where`": partial(search, where="year<50"),
            "`search`, BM25": partial(search, scoring="bm25"),
            "`search`, `expand`": partial(search, expand=True),
            "`search`, `semantic`, 50 documents": lambda n: few.search(query(n), semantic=True),
            "`search_results`": lambda n: index.search_results(query(n)),
            "`search_results`, `facet`": lambda n: index.search_results(query(n), facet="label"),
            "`search_results`, `explain`": lambda n: index.search_results(query(n), explain=True),
            "`similar`": lambda n: index.similar(document(n).id),
            "`similar_results`": lambda n: index.similar_results(document(n).id),
            "`complete`": lambda n: index.complete(query(n)[:2]),
            "`terms` of words": lambda n: index.terms([query(n)]),
            "`terms`, the commonest": lambda _: index.terms(),
            "`overview`": lambda _: index.overview(),
        },
    }


def _comparing(subject, index):
    folder, records = subject.folder, subject.sample
    pairs = [(a.id, b.id, 1.0) for a, b in zip(records, records[::-1], strict=True)]
    return {
        READING: {
            "`search_many`, 1,000": lambda _: index.search_many(subject.queries[:1000]),
            "`evaluate`, 100 queries": lambda _: index.evaluate(
                folder / "queries.jsonl", folder / "qrels.txt"
            ),
            "`pairs`": lambda _: list(index.pairs()),
            "`duplicates`": lambda _: index.duplicates(),
            "`unique_ids`": lambda _: index.unique_ids(),
            "`neighbors`": lambda _: list(index.neighbors()),
            "`match`, 1,000": lambda _: list(index.match(records)),
            "`review`, 1,000 pairs": lambda _: list(index.review().pairs(pairs)[1]),
            "`read_records`": lambda _: index.read_records([folder / "corpus.jsonl"]),
            "`documents`": lambda _: list(index.documents()),
            "`matrix`": lambda _: index.matrix(),
            "`unlabelled`": lambda _: index.unlabelled("label"),
            "`classifier`, and 1,000 labels": lambda _: index.classifier("label").classify(records),
            "`baseline`, 1,000 pairs": lambda _: index.baseline(folder / "pairs.jsonl"),
            "`export`": lambda _: index.export(folder / "exported.jsonl"),
            "`save_matrix`": lambda _: index.save_matrix(folder / "matrix.npz"),
            "`check`": lambda _: index.check(),
        }
    }


def _writing(subject, index):
    document, corpus = subject.document, subject.folder / "corpus.jsonl"

    def into(name, write):
        with subject.open(name) as fresh:
            write(fresh)

    return {
        COMMIT: {
            "`add`, one": lambda n: index.add([replace(document(n), id=f"new{n}")]),
            "`add_upload`": lambda n: index.add_upload(f"{n}.md", document(n).text.encode()),
            "`remove`, one": lambda n: index.remove([document(n).id]),
        },
        WRITING: {
            "`add`, all": lambda n: into(f"added{n}", lambda new: new.add(subject.documents)),
            "`add_paths`": lambda n: into(f"read{n}", lambda new: new.add_paths([corpus])),
            "`optimize`": lambda _: index.optimize(),
            "`configure`": lambda n: index.configure(normalize="stem" if n % 2 else "none"),
        },
        READING: {
            "`add`, all unchanged": lambda _: into("added0", lambda i: i.add(subject.documents)),
            "`add_paths`, unchanged": lambda _: into("read0", lambda i: i.add_paths([corpus])),
        },
    }
