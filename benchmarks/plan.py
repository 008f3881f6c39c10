"""The sections, and which of them each corpus gets."""

from benchmarks.built_in import BUILT_IN
from benchmarks.corpora import data_folder
from benchmarks.sections import (
    all_pairs,
    classifying,
    command,
    core,
    folders,
    growth,
    operators,
    postgres,
    serving,
    survey,
)

SECTIONS = {
    "index": core.bulk_indexing,
    "search": core.searching,
    "similar": core.similar,
    "first": core.first_calls,
    "write": core.single_writes,
    "pairs": all_pairs.whole_collection,
    "command": command.whole_processes,
    "postgres": postgres.against_its_own_search,
    "operators": operators.operators,
    "filters": operators.filters,
    "serve": serving.against_datasette,
    "writes": core.many_single_writes,
    "scale": growth.ten_times,
    "churn": growth.churn,
    "folder": folders.against_recoll,
    "classify": classifying.classifying,
    "methods": survey.of_methods,
    "commands": survey.of_commands,
    "endpoints": survey.of_endpoints,
}
_ANY_TERMS = ["index", "search", "similar", "first"]
_USUAL = [*_ANY_TERMS, "write", "pairs", "postgres"]
_SURVEY = ["methods", "commands", "endpoints"]
# The goals come first, in case the time runs out.
_STAGES = [
    ("passages", [*_USUAL, "command", "operators", "serve", "writes", "scale"]),
    ("manuals", _USUAL),
    ("scifact", [*_USUAL, "serve"]),
    ("headwords", _ANY_TERMS),
    ("cjk", _ANY_TERMS),
    ("passages", [*_SURVEY, "filters", "churn"]),
    ("scifact", _SURVEY),
    ("manuals", ["command", "folder", "classify"]),
]


def stages(corpora, only):
    """Each corpus to read, and the sections to run on it."""
    usual = [each for each in _STAGES if each[0] in BUILT_IN or data_folder(each[0]).is_dir()]
    if not (corpora or only):
        return usual
    return [(name, only or _sections_for(name)) for name in corpora or dict(usual)]


def _sections_for(corpus):
    planned = [each for name, sections in _STAGES if name == corpus for each in sections]
    return planned or [*_USUAL, "command"]
