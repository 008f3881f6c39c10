"""keywords and vector."""

import os
import sys
from typing import Annotated

import typer

from engine.commands import output
from engine.commands.options import Csv, Db, Json, K, Schema, open_index
from engine.errors import InputError
from engine.settings import Idf, Tf

_BAR_WIDTH = 30


def keywords(
    id_or_path: Annotated[
        str | None, typer.Argument(metavar="ID_OR_PATH", help="A document's id, or any file.")
    ] = None,
    text: Annotated[
        str | None, typer.Option(metavar="WORDS", help="Describe this text instead.")
    ] = None,
    k: K = 10,
    as_json: Json = False,
    as_csv: Csv = False,
    db: Db = None,
    schema: Schema = None,
) -> None:
    """List the words that set a document, a file or a text apart from the collection.

    Example: termdex keywords notes/tea.md -k 5
    """
    output.require_one_format(as_json, as_csv)
    if (id_or_path is None) == (text is None):
        raise typer.BadParameter("give either ID_OR_PATH or --text")
    with open_index(db, schema) as index:
        stored = None if id_or_path is None else index.find_id(id_or_path)
        if id_or_path is not None and stored is None:
            text = _text_of_file(id_or_path)
        found = index.keywords(stored, k, text=text)
    if as_json:
        output.print_json({"keywords": [keyword._asdict() for keyword in found]})
    elif as_csv:
        output.print_csv(("word", "score"), found)
    elif not found:
        output.note("No word stands out.")
    elif sys.stdout.isatty():
        block = "█" if sys.stdout.encoding.lower().startswith("utf") else "#"
        bars = [block * max(round(_BAR_WIDTH * score / found[0].score), 1) for _, score in found]
        rows = [(word, bar, f"{score:.4f}") for (word, score), bar in zip(found, bars, strict=True)]
        output.print_table(("word", "", "score"), rows, numeric=1)
    else:
        output.print_table(("word", "score"), [(word, f"{score:.4f}") for word, score in found])


def vector(
    id_or_path: Annotated[str, typer.Argument(metavar="ID", help="An id, or a file's path.")],
    tf: Annotated[Tf | None, typer.Option(help="Default: the collection's.")] = None,
    idf: Annotated[Idf | None, typer.Option(help="Default: the collection's.")] = None,
    vocabulary: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="Give a weight for each word here, one a line, in order."
        ),
    ] = None,
    as_json: Json = False,
    as_csv: Csv = False,
    db: Db = None,
    schema: Schema = None,
) -> None:
    """Print a document's term weights, not normalised.

    Example, for a bag of words: termdex vector notes/tea.md --tf raw --idf none
    """
    from engine.similarity.vocabularies import read_vocabulary

    output.require_one_format(as_json, as_csv)
    with open_index(db, schema) as index:
        words = None if vocabulary is None else read_vocabulary(vocabulary)
        stored = index.find_id(id_or_path) or id_or_path
        found = index.vector(stored, tf=tf, idf=idf, vocabulary=words)
    if as_json:
        ordered = {} if found.vector is None else {"vector": found.vector}
        return output.print_json({"weights": found.weights, **ordered})
    if words is None or found.vector is None:
        rows = sorted(found.weights.items(), key=lambda row: (-row[1], row[0]))
    else:
        rows = list(zip(words, found.vector, strict=True))
    if as_csv:
        output.print_csv(("term", "weight"), rows)
    else:
        output.print_table(("term", "weight"), [(t, f"{w:.4f}") for t, w in rows], numeric=1)


def _text_of_file(path: str) -> str:
    from engine.sources.reading import read_text

    if not os.path.exists(path):  # noqa: PTH110
        raise InputError(f"{path!r} is neither an id nor a file; for text, use --text")
    return read_text(path)
