"""The tables of docs/quality.md: python -m benchmarks.quality DATA [TABLE...]

DATA has a folder for each set, laid out as that page says.
"""

import argparse
import csv
import random
import re
import tempfile
from contextlib import contextmanager
from pathlib import Path
from statistics import correlation, mean

from engine import Index

JUDGED = ("cranfield", "cacm", "med", "scifact")
RANKINGS = {
    "Default (cosine)": {},
    "`--scoring bm25`": {"scoring": "bm25"},
    "`--scoring bm25 --expand`": {"scoring": "bm25", "expand": True},
    "`--expand`": {"expand": True},
}
SEMANTIC_RANKINGS = {
    "`--semantic`": {"semantic": True},
    "`--scoring bm25 --semantic`": {"scoring": "bm25", "semantic": True},
    "`--scoring bm25 --expand --semantic`": {"scoring": "bm25", "expand": True, "semantic": True},
}
#: Thai and Chinese are given no language.
LANGUAGES = {code: {"language": code} for code in ("en", "de", "ar", "hi")} | {"th": {}, "zh": {}}
LABELLED = ("sms-spam", "sentence-polarity", "langid-xquad", "bbc-news")

_API_NAME = re.compile(r'<dt class="sig[^"]*" id="([^"]+)"')
_NAMES_ASKED = 1000


def ndcg_by_ranking(folder, rankings, **settings):
    qrels = next(filter(Path.exists, [folder / "qrels.tsv"]), folder / "qrels/test.tsv")
    semantic = any(options.get("semantic") for options in rankings.values())
    with _indexed([folder / "corpus.jsonl"], semantic, **settings) as index:
        return {
            name: index.evaluate(folder / "queries.jsonl", qrels, 100, **options).means["ndcg@10"]
            for name, options in rankings.items()
        }


def ndcg_in_language(folder, code):
    return ndcg_by_ranking(folder, {code: {}}, **LANGUAGES[code])[code]


def agreement_with_ratings(folder, semantic=False):
    """Pearson's correlation of `similar`'s scores with people's."""
    rated = _rows(folder / "similarities.tsv")
    with _indexed([folder / "corpus.jsonl", folder / "background.jsonl"], semantic) as index:
        firsts = {a for a, _, _ in rated}
        near = {a: dict(index.similar(a, len(index), semantic=semantic)) for a in firsts}
    return correlation([near[a].get(b, 0) for a, b, _ in rated], [float(row[2]) for row in rated])


def share_matched(folder, char_ngrams=0, one_to_one=False):
    """Of the records that have a partner, those whose first match is one."""
    right = set(map(tuple, _rows(folder / "matches.tsv")))
    with _indexed([folder / "right.jsonl"], char_ngrams=char_ngrams) as index:
        records, _ = index.read_records([folder / "left.jsonl"])
        found = {(match.a, match.b) for match in index.match(records, one_to_one=one_to_one)}
    return len(found & right) / len({left for left, _ in right})


def accuracy_and_confidence(folder):
    with _indexed([folder / "train.jsonl"]) as index:
        records, _ = index.read_records([folder / "test.jsonl"])
        found = index.classifier("label").classify(records)
    return found.accuracy, mean(each.confidence for each in found.predictions)


def share_of_names_found(folder, split):
    """Of API names drawn from a Sphinx manual, those whose first hit is the page defining them."""
    pages = sorted(page for page in folder.resolve().iterdir() if page.suffix == ".html")
    defined = [
        (name, str(page)) for page in pages for name in _API_NAME.findall(page.read_text("utf-8"))
    ]
    names, wanted = zip(*random.Random(0).sample(defined, _NAMES_ASKED), strict=True)
    with _indexed(pages, split=split) as index:
        found = index.search_many(names, 1)
    return mean(bool(hits) and hits[0].id == page for hits, page in zip(found, wanted, strict=True))


def ranking_table(data, rankings=RANKINGS):
    figures = [ndcg_by_ranking(data / name, rankings) for name in JUDGED]
    rows = {name: [each[name] for each in figures] for name in rankings}
    return ["Ranking", *JUDGED, "Mean"], {name: [*row, mean(row)] for name, row in rows.items()}


def languages_table(data):
    figures = [ndcg_in_language(data / f"xquad-{code}", code) for code in LANGUAGES]
    return ["", *LANGUAGES], {"nDCG@10": figures}


def manual_table(data):
    shares = [share_of_names_found(data / "python-library", split) for split in ("none", "passage")]
    return ["", "Whole pages", "`--split passage`"], {"Found first": shares}


def ratings_table(data):
    figures = [agreement_with_ratings(data / "lee", semantic) for semantic in (False, True)]
    return ["", "Default", "`--semantic`"], {"Correlation": figures}


def matching_table(data):
    ways = ((0, False), (3, False), (3, True))
    return ["Data", "Words", "`--char-ngrams 3`", "And `--one-to-one`"], {
        name: [share_matched(data / name, *way) for way in ways] for name in ("dblp-acm", "abt-buy")
    }


def classifying_table(data):
    accuracy, confidence = zip(*(accuracy_and_confidence(data / n) for n in LABELLED), strict=True)
    return ["", *LABELLED], {"Accuracy": accuracy, "Mean confidence": confidence}


TABLES = {
    "ranking": ranking_table,
    "semantic": lambda data: ranking_table(data, SEMANTIC_RANKINGS),
    "languages": languages_table,
    "manual": manual_table,
    "ratings": ratings_table,
    "matching": matching_table,
    "classifying": classifying_table,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"of {', '.join(TABLES)}")
    arguments = parser.parse_args()
    for unknown in set(arguments.tables) - set(TABLES):
        parser.error(f"no table is named {unknown}; there are {', '.join(TABLES)}")
    for name in arguments.tables or TABLES:
        try:
            header, rows = TABLES[name](arguments.data)
        except FileNotFoundError as error:
            print(f"\n{name}: not run, for want of {error.filename}")
            continue
        print(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
        for label, figures in rows.items():
            print(f"| {label} |", *(f"{figure:.3f} |" for figure in figures), flush=True)


@contextmanager
def _indexed(paths, semantic=False, **settings):
    with tempfile.TemporaryDirectory() as scratch, Index(f"{scratch}/db", **settings) as index:
        for path in paths:
            path.stat()  # a missing file would only be reported, and give figures of nothing
        index.add_paths(paths)
        if semantic:
            index.embed()
        yield index


def _rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.reader(file, delimiter="\t"))[1:]


if __name__ == "__main__":
    main()
