"""Scripts that measure, each beside a baseline. Run one with `python -m tests.benchmarks.NAME --help`."""
