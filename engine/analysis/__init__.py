"""Text to terms. No I/O: documents, queries and snippets all go through the one Analyzer."""

from engine.analysis.analyzer import Analyzer

__all__ = ["Analyzer"]
