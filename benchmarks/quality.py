"""nDCG@10 of each ranking on judged collections: python -m benchmarks.quality FOLDER...

A folder has BEIR's corpus.jsonl and queries.jsonl, and qrels.tsv or qrels/test.tsv.
"""

import sys
import tempfile
from pathlib import Path
from statistics import mean

from benchmarks.corpora import Corpus
from engine import Index

RANKINGS = {
    "Default (cosine)": {},
    "`--scoring bm25`": {"scoring": "bm25"},
    "`--scoring bm25 --expand`": {"scoring": "bm25", "expand": True},
    "`--expand`": {"expand": True},
}


def ndcg_by_ranking(folder, database):
    qrels = next(filter(Path.exists, [folder / "qrels.tsv"]), folder / "qrels/test.tsv")
    with Index(database) as index:
        index.add(Corpus(folder).documents)
        return {
            name: index.evaluate(folder / "queries.jsonl", qrels, 100, **options).means["ndcg@10"]
            for name, options in RANKINGS.items()
        }


def main(folders):
    with tempfile.TemporaryDirectory() as scratch:
        figures = [ndcg_by_ranking(each, f"{scratch}/{at}.db") for at, each in enumerate(folders)]
    print("| Ranking |", *(f"{folder.name} |" for folder in folders), "Mean |")
    print("|---" * (len(folders) + 2) + "|")
    for name in RANKINGS:
        row = [each[name] for each in figures]
        print(f"| {name} |", *(f"{figure:.3f} |" for figure in [*row, mean(row)]))


if __name__ == "__main__":
    main(list(map(Path, sys.argv[1:])) or sys.exit(__doc__))
