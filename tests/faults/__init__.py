"""Killing writers and racing them. `python -m tests.faults` runs the long form."""
