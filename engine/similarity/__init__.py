"""Comparing every document with every other, and describing one by its weights."""

# Copies with a changed date or footer score above this; two reports of one event score below.
NEAR_DUPLICATE = 0.9
