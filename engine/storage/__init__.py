"""The only code that knows SQL and the two dialects."""
