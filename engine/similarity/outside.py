"""Reading the records that are to be matched, not indexed."""

from engine.documents import Document, storable
from engine.errors import InputError
from engine.sources.reading import is_readable, open_source, read_documents
from engine.sources.report import IndexReport, Problem
from engine.sources.walking import find_files


def read_records(paths: list[str]) -> tuple[list[Document], IndexReport]:
    records, report = [], IndexReport()
    for file in find_files(paths, report.failed):
        if not is_readable(file.path):
            report.skipped.append(Problem(file.path, "not a kind of file that termdex reads"))
            continue
        try:
            with open_source(file.path) as opened:
                for line, document in read_documents(opened, file.path):
                    try:
                        if isinstance(document, str):
                            raise InputError(document)
                        records.append(storable(document))
                    except InputError as error:
                        report.failed.append(Problem(f"{file.path}:{line}", str(error)))
        except (OSError, UnicodeError) as error:
            report.failed.append(Problem(file.path, str(error)))
    return records, report
