"""Each command, as a whole process. Its plain cost includes importing what any command needs."""

from benchmarks.sections.survey.subject import (
    COMMIT,
    ENCODING,
    READING,
    SURVEYED,
    TEN_ROWS,
    WRITING,
)
from benchmarks.timing import TERMDEX, importing, process_seconds

#: By plain cost. QUERY and ID are filled in. `serve` is timed with the endpoints.
COMMANDS = {
    TEN_ROWS: [
        "search QUERY",
        "search QUERY --where year<50 --facet label",
        "similar ID",
        "show ID",
        "keywords ID",
        "vector ID",
        "terms",
        "stats",
        "migrate",
    ],
    READING: [
        "search --queries queries.jsonl --trec",
        "duplicates",
        "neighbors --csv",
        "match records.jsonl",
        "classify records.jsonl --label label",
        "baseline pairs.jsonl",
        "eval queries.jsonl qrels.txt",
        "export",
        "check",
    ],
    ENCODING: ["embed"],
    COMMIT: ["remove ID"],
    WRITING: ["optimize", "configure --normalize none", "index corpus.jsonl"],
}
# The others are run on the surveyed collection.
_COLLECTIONS = {"embed": "few", "index": "new"}


def survey(subject):
    imports = min(process_seconds(importing(subject.driver)) for _ in range(3))
    for plain, lines in COMMANDS.items():
        # The brief ones are the noisiest, and most of the others cannot be repeated.
        rounds = range(2 if plain == TEN_ROWS else 1)
        for line in lines:
            seconds = min(_seconds(subject, line.split(), number) for number in rounds)
            cost = imports + subject.plain_cost(plain)
            subject.row(f"`termdex {line}`", seconds, f"importing, {plain}", cost)


def _seconds(subject, words, number):
    filled = {"QUERY": subject.query(number), "ID": subject.document(number).id}
    arguments = [filled.get(word, word) for word in words]
    collection = subject.arguments(_COLLECTIONS.get(words[0], SURVEYED))
    return process_seconds([*TERMDEX, *arguments, *collection], cwd=subject.folder)
