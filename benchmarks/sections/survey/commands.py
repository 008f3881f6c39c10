"""Each command, as a whole process. Its plain cost includes importing what any command needs."""

from benchmarks.sections.survey.subject import COMMIT, ENCODING, READING, TEN_ROWS, WRITING
from benchmarks.timing import IMPORTING, TERMDEX, run_process, seconds_of

# Each is a command line, whose capitals are filled in, and the collection that it is run on.
COMMANDS = [
    ("search QUERY", "surveyed", TEN_ROWS),
    ("search QUERY --where year<50 --facet label", "surveyed", TEN_ROWS),
    ("search --queries queries.jsonl --trec", "surveyed", READING),
    ("similar ID", "surveyed", TEN_ROWS),
    ("show ID", "surveyed", TEN_ROWS),
    ("keywords ID", "surveyed", TEN_ROWS),
    ("vector ID", "surveyed", TEN_ROWS),
    ("terms", "surveyed", TEN_ROWS),
    ("stats", "surveyed", TEN_ROWS),
    ("migrate", "surveyed", TEN_ROWS),
    ("duplicates", "surveyed", READING),
    ("neighbors --csv", "surveyed", READING),
    ("match records.jsonl", "surveyed", READING),
    ("classify records.jsonl --label label", "surveyed", READING),
    ("baseline pairs.jsonl", "surveyed", READING),
    ("eval queries.jsonl qrels.txt", "surveyed", READING),
    ("export", "surveyed", READING),
    ("check", "surveyed", READING),
    ("embed", "few", ENCODING),
    ("remove ID", "surveyed", COMMIT),
    ("optimize", "surveyed", WRITING),
    ("configure --normalize none", "surveyed", WRITING),
    ("index corpus.jsonl", "new", WRITING),
]


def survey(subject):
    with subject.open("few") as few:
        few.add(subject.few)
    driver = ", psycopg" * (subject.database == "PostgreSQL")
    importing = min(
        seconds_of(run_process, [*IMPORTING[:-1], IMPORTING[-1] + driver]) for _ in "abc"
    )
    for line, collection, plain in COMMANDS:

        def run(number, line=line, collection=collection):
            filled = {"QUERY": subject.query(number), "ID": subject.document(number).id}
            words = [filled.get(word, word) for word in line.split()]
            run_process([*TERMDEX, *words, *subject.arguments(collection)], cwd=subject.folder)

        # The brief ones are the noisiest, and most of the others cannot be repeated.
        seconds = min(seconds_of(run, number) for number in range(2 if plain == TEN_ROWS else 1))
        cost = importing + subject.plain_cost(plain)
        subject.row(f"`termdex {line}`", seconds, f"importing, {plain}", cost)
