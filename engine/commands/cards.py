"""Search results for reading: a card for each hit on a terminal, a line for each in a pipe."""

import os
import re
import shutil
import sys
import unicodedata
from collections.abc import Iterator, Sequence

import typer

from engine.commands import output
from engine.search.results import MEANING, DetailedHit, Results, TermShare

_MAX_WIDTH = 100
_LISTED_SHARES = 10
_LISTED_VALUES = 10


def print_results(results: Results, first_rank: int) -> None:
    if not results.hits:
        output.note("No documents match." if first_rank == 1 else "No more documents match.")
    if sys.stdout.isatty():
        width = max(min(shutil.get_terminal_size().columns, _MAX_WIDTH), 40)
        blocks = [_card(rank, hit, width) for rank, hit in enumerate(results.hits, first_rank)]
        blocks += [_facet(name, counts) for name, counts in results.facets.items() if counts]
        if blocks:
            text = "\n\n".join("\n".join(block) for block in blocks)
            typer.echo(output.encodable(text), color=not os.environ.get("NO_COLOR"))
    else:
        output.print_table((), list(_rows(results)))
    if results.suggestion:
        output.note(f"Did you mean: {output.one_line(results.suggestion)}")


def _rows(results: Results) -> Iterator[Sequence[str]]:
    for hit in results.hits:
        yield (
            f"{hit.score:.4f}",
            output.short_id(hit.id),
            hit.title,
            hit.snippet,
            hit.location or "",
        )
        for each in hit.explanation or ():
            yield "", f"{each.share:.4f}", each.word, *_statistics(each)
    for name, counts in results.facets.items():
        yield from ((name, value, str(count)) for value, count in counts.items())


def _card(rank: int, hit: DetailedHit, width: int) -> list[str]:
    lead = f"{rank:>2}. {hit.score:.4f} "
    name, location = output.one_line(output.short_id(hit.id)), output.one_line(hit.location or "")
    place = location if location.startswith("#") or not location else f", {location}"
    lines = [typer.style(lead, dim=True) + typer.style(name, fg="cyan") + place]
    indent = " " * 4
    for text, marks, bold in ((hit.title, hit.title_marks, True), (hit.snippet, hit.marks, False)):
        lines += [indent + line for line in _wrapped(text, marks, bold, width - len(indent))]
    shares = hit.explanation or []
    listed, rest = shares[:_LISTED_SHARES], shares[_LISTED_SHARES:]
    longest = max((_cells(each.word) for each in listed), default=0)
    for each in listed:
        word = output.printable(each.word) + " " * (longest - _cells(each.word))
        facts = typer.style(", ".join(filter(None, _statistics(each))), dim=True)
        lines.append(f"{indent}{each.share:.4f} {word}  {facts}")
    if rest:
        total = sum(each.share for each in rest)
        lines.append(f"{indent}{total:.4f} from {output.counted(len(rest), 'other term')}")
    return lines


def _statistics(share: TermShare) -> tuple[str, str, str]:
    if share.term == MEANING:
        return "", "", ""
    return f"count {share.count:,}", f"df {share.df:,}", f"idf {share.idf:.3f}"


def _facet(name: str, counts: dict[str, int]) -> list[str]:
    digits = len(f"{max(counts.values()):,}")
    lines = [typer.style(output.one_line(name), bold=True)]
    for value, count in list(counts.items())[:_LISTED_VALUES]:
        lines.append(f"  {count:>{digits},} {output.one_line(output.short_id(value))}")
    if len(counts) > _LISTED_VALUES:
        lines.append(typer.style(f"  and {len(counts) - _LISTED_VALUES:,} more", dim=True))
    return lines


def _wrapped(text: str, marks: Sequence[tuple[int, int]], bold: bool, width: int) -> Iterator[str]:
    """Lines that fit the width in terminal cells, which textwrap does not count."""
    text = re.sub(r"\s", " ", text)
    start = 0
    while (start := len(text) - len(text[start:].lstrip())) < len(text):
        stop, used = start, 0
        while stop < len(text) and (used := used + _cells(output.printable(text[stop]))) <= width:
            stop += 1
        if stop < len(text) and (space := text.rfind(" ", start, stop + 1)) > (start + stop) // 2:
            stop = space
        edges = [start, *(min(max(at, start), stop) for mark in marks for at in mark), stop]
        yield "".join(
            typer.style(piece, fg="yellow", bold=True) if at % 2 else typer.style(piece, bold=bold)
            for at in range(len(edges) - 1)
            if (piece := output.printable(text[edges[at] : edges[at + 1]]))
        )
        start = stop


def _cells(text: str) -> int:
    return sum(
        1 + (unicodedata.east_asian_width(character) in "WF")
        for character in text
        if unicodedata.category(character) not in ("Mn", "Me", "Cf")
    )
