"""Timings of every path that a user waits for: `python -m benchmarks`."""
