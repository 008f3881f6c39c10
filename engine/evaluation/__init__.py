"""Scoring a ranking against relevance judgments, as trec_eval does."""

from engine.evaluation.formats import File, Judgments, read_qrels, read_queries, trec_lines
from engine.evaluation.measures import Evaluation, evaluate

__all__ = [
    "Evaluation",
    "File",
    "Judgments",
    "evaluate",
    "read_qrels",
    "read_queries",
    "trec_lines",
]
