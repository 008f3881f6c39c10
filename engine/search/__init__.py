"""Reads: the best documents for a text or for another document."""
