"""The parts of the benchmark. Each takes a Run, and adds rows to it."""
