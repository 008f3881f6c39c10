"""Writes: from documents to counts, frequencies, postings and norms."""
