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
_GROWTH = ["writes", "scale", "churn"]
_SURVEY = ["methods", "commands", "endpoints"]
_PLAN = {
    "passages": [*_USUAL, "command", "operators", "filters", "serve", *_GROWTH, *_SURVEY],
    "manuals": [*_USUAL, "command", "folder", "classify"],
    "headwords": _ANY_TERMS,
    "cjk": _ANY_TERMS,
    "scifact": [*_USUAL, "serve", *_SURVEY],
}


def default_corpora():
    return [name for name in _PLAN if name in BUILT_IN or data_folder(name).is_dir()]


def sections_for(corpus):
    return _PLAN.get(corpus, [*_USUAL, "command"])
