"""The benchmarks of `fit_table`."""
