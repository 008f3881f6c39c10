"""classify, embed and baseline."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from engine.commands import output, sheets
from engine.commands.indexing import (
    Encoding,
    IdField,
    TextFields,
    TitleField,
    WholeFiles,
    note_problems,
)
from engine.commands.options import Csv, Db, Json, Schema, complete_field, open_index
from engine.commands.progress import ProgressBar
from engine.learning import MARGIN, Model

if TYPE_CHECKING:
    from engine.learning.results import Baseline, Classification

# A wider confusion table fits no terminal, and is listed by its mistakes instead.
_MOST_COLUMNS = 12
_MISTAKES_SHOWN = 20


def classify(
    label: Annotated[
        str,
        typer.Option(
            metavar="FIELD", help="The field that holds the label.", autocompletion=complete_field
        ),
    ],
    paths: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[PATH...]",
            help="Files or records to label; - reads JSON Lines. With no input, cross-validate.",
        ),
    ] = None,
    text: Annotated[
        list[str] | None, typer.Option(metavar="WORDS", help="Label this text.")
    ] = None,
    unlabelled: Annotated[
        bool, typer.Option("--unlabelled", help="Label the indexed documents that have no label.")
    ] = False,
    model: Annotated[
        Model,
        typer.Option(help="Linear SVM, naive Bayes, logistic regression, one tree or a forest."),
    ] = "svm",
    id_field: IdField = None,
    text_field: TextFields = None,
    title_field: TitleField = None,
    whole_files: WholeFiles = False,
    encoding: Encoding = None,
    as_json: Json = False,
    as_csv: Csv = False,
    db: Db = None,
    schema: Schema = None,
) -> None:
    """Learn from the indexed documents that have a label, and label others.

    Example: termdex classify inbox.csv --label category
    """
    output.require_one_format(as_json, as_csv)
    if bool(paths) + bool(text) + unlabelled > 1:
        raise typer.BadParameter("give only one of PATH, --text and --unlabelled")
    failed = False
    with open_index(db, schema) as index:
        classifier = index.classifier(label, model=model)
        if paths:
            records, report = index.read_records(
                paths,
                id_field=id_field,
                text_fields=text_field or (),
                title_field=title_field,
                whole_files=whole_files,
                encoding=encoding,
            )
            note_problems(report)
            failed = bool(report.failed) or not records
            found = classifier.classify(records)
        elif text or unlabelled:
            found = classifier.classify(text or index.unlabelled(label))
        else:
            found = classifier.cross_validate()
    if as_json:
        shown = {name: value for name, value in asdict(found).items() if value is not None}
        output.print_json({**shown, "model": model, "learned_from": len(classifier)})
    elif found.folds:
        _print_confusion(found, as_csv)
    else:
        _print_predictions(found, as_csv)
    _note_accuracy(found)
    if failed:
        raise typer.Exit(1)


def embed(
    model: Annotated[
        str | None,
        typer.Option(
            metavar="NAME_OR_FOLDER",
            help="An ONNX model on Hugging Face or on disk. Default: the collection's, or at "
            "first all-MiniLM-L6-v2. Another model replaces all vectors.",
        ),
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Delete all vectors.")] = False,
    as_json: Json = False,
    db: Db = None,
    schema: Schema = None,
) -> None:
    """Compute the vectors that --semantic needs, for the documents that have none.

    Example: termdex embed
    """
    if remove and model is not None:
        raise typer.BadParameter("choose either --model or --remove")
    with open_index(db, schema) as index, ProgressBar("Embedding") as bar:
        if remove:
            removed = index.remove_embeddings()
            result = {"removed": removed}
            summary = f"Removed {output.counted(removed, 'vector')}."
        else:
            report = index.embed(model, progress=bar)
            result = asdict(report)
            done = output.counted(
                report.embedded, "part" if index.settings.is_split else "document"
            )
            summary = f"Embedded {done} with {report.model}; {report.unchanged:,} had a vector."
    if as_json:
        output.print_json(result)
    else:
        output.say(summary)
    if long := result.get("truncated"):
        output.note(
            f"Only the beginning was read of {output.counted(long, 'long text')}. "
            "After `termdex configure --split passage`, embed reads every passage."
        )


def baseline(
    pairs: Annotated[
        str,
        typer.Argument(
            metavar="PAIRS", help="Records with two ids and a label: same or different, 1 or 0."
        ),
    ],
    encoder: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN", help="The scores on trial. Default: the collection's encoder's."
        ),
    ] = None,
    untrained: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="The scores of that encoder before any training."),
    ] = None,
    margin: Annotated[
        float,
        typer.Option(min=0, max=1, metavar="AUROC", help="The lead that validates the encoder."),
    ] = MARGIN,
    as_json: Json = False,
    as_csv: Csv = False,
    db: Db = None,
    schema: Schema = None,
) -> None:
    """Test whether an encoder beats the bag of words, on labelled pairs of ids.

    Example: termdex baseline pairs.csv --encoder tuned --untrained random
    """
    output.require_one_format(as_json, as_csv)
    with open_index(db, schema) as index:
        found = index.baseline(pairs, encoder=encoder, untrained=untrained, margin=margin)
    if as_json:
        output.print_json(asdict(found))
    elif as_csv:
        output.print_csv(("method", "auroc"), found.auroc.items())
    else:
        rows = [(method, f"{area:.4f}") for method, area in found.auroc.items()]
        output.print_table(("method", "auroc"), rows, numeric=1)
    (output.note if as_json or as_csv else output.say)(_verdict(found))


def _verdict(found: "Baseline") -> str:
    if found.lead is None:
        return "No encoder is on trial: name its column with --encoder, or run `termdex embed`."
    controls = f"the better of bag_of_words and {found.untrained}"
    return (
        f"{'Validated' if found.validated else 'Not validated'}: on {found.same:,} same and "
        f"{found.different:,} different pairs, {found.encoder} is {found.lead:+.4f} against "
        f"{controls if found.untrained else 'bag_of_words'}, and needs +{found.margin:g}."
    ) + ("" if found.untrained else "\nNo untrained control was given; --untrained names one.")


def _print_predictions(found: "Classification", as_csv: bool) -> None:
    header = ("id", "label", "confidence", "words", "actual")[: 5 if found.judged else 4]
    rows = (
        (each.id, each.label, each.confidence, ", ".join(each.words), each.actual)[: len(header)]
        for each in found.predictions
    )
    (output.print_csv if as_csv else sheets.print_table_rows)(header, rows)
    if not found.predictions:
        output.note("There was nothing to label.")
    if found.judged:
        header, cells = _confusion_cells(found)
        widths = [max(map(len, column)) for column in zip(header, *cells, strict=True)]
        for first, *rest in (header, *cells):
            output.note("  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]))


def _print_confusion(found: "Classification", as_csv: bool) -> None:
    if as_csv:
        return output.print_csv(("actual", "predicted", "documents"), _cells(found))
    header, cells = _confusion_cells(found)
    output.print_table(("",) * len(header), [header, *cells], numeric=len(header) - 1)


def _confusion_cells(found: "Classification") -> tuple[tuple[str, ...], list[tuple[str, ...]]]:
    confusion = found.confusion or {}
    predicted = next(iter(confusion.values()))
    if len(predicted) <= _MOST_COLUMNS:
        header = ("actual \\ predicted", *predicted)
        rows = [(actual, *map(str, row.values())) for actual, row in confusion.items()]
    else:
        header = ("actual", "mistaken for", "documents")
        mistakes = sorted((c for c in _cells(found) if c[0] != c[1]), key=lambda cell: -cell[2])
        rows = [tuple(map(str, cell)) for cell in mistakes[:_MISTAKES_SHOWN]]
    return tuple(map(output.one_line, header)), [tuple(map(output.one_line, row)) for row in rows]


def _cells(found: "Classification") -> list[tuple[str, str, int]]:
    rows = (found.confusion or {}).items()
    return [(actual, said, count) for actual, row in rows for said, count in row.items() if count]


def _note_accuracy(found: "Classification") -> None:
    if found.accuracy is None:
        return
    how = f", by {found.folds}-fold cross-validation" if found.folds else ""
    output.note(
        f"Accuracy {found.accuracy:.4f} on {output.counted(found.judged, 'document')}{how}; "
        f"the commonest label alone gives {found.majority:.4f}."
    )
    if found.seen:
        output.note(f"The model had learned from the same words as {found.seen:,} of them.")
